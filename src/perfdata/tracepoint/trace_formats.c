#include "perfdata/tracepoint/trace_formats.h"

#include <stdio.h>
#include <stdlib.h>

static const char MAGIC[] = "\027\010\104tracing";

static struct cursor take_blob(struct cursor *data)
{
    uint64_t size = cursor_u64(data);
    return cursor_split(data, size);
}

// A format starts "name: sched_switch\nID: 316\n". One that does not is left out.
static bool add_format(struct trace_formats *formats, const char *system, struct cursor text)
{
    char head[512] = "", name[256], digits[20];
    memcpy(head, text.at, min_u64(cursor_left(&text), sizeof head - 1));
    if (sscanf(head, "name: %255s ID: %19[0-9]", name, digits) != 2)
        return true;
    uint64_t id = strtoull(digits, NULL, 10);
    if (trace_formats_find(formats, id))
        return true;

    struct trace_format *format = arena_allocate(&formats->memory, sizeof *format);
    const char *copy = arena_copy_text(&formats->memory, (const char *)text.at, cursor_left(&text));
    if (!format || !copy)
        return false;
    format->text = cursor_over(copy, cursor_left(&text), false);
    format->name = arena_format(&formats->memory, "%.255s:%s", system, name);
    return format->name && hash_table_add_pointer(&formats->by_id, id, format);
}

static bool add_system(struct trace_formats *formats, const char *system, struct cursor *data)
{
    for (uint32_t count = cursor_u32(data); count && !data->overrun; count--)
        if (!add_format(formats, system, take_blob(data)))
            return false;
    return true;
}

bool trace_formats_load(struct trace_formats *formats, struct cursor *data)
{
    const unsigned char *magic = cursor_take(data, strlen(MAGIC));
    if (!magic || memcmp(magic, MAGIC, strlen(MAGIC)) != 0) {
        data->overrun = true;
        return true;
    }
    cursor_string(data); // the version
    data->swap = (cursor_u8(data) != 0) != HOST_IS_BIG_ENDIAN;
    formats->long_size = cursor_u8(data);
    cursor_u32(data); // the page size
    // The layouts of ftrace's own buffer, header_page and header_event, which perf does not use.
    for (int i = 0; i < 2; i++) {
        cursor_string(data);
        take_blob(data);
    }

    if (!add_system(formats, "ftrace", data))
        return false;
    for (uint32_t count = cursor_u32(data); count && !data->overrun; count--)
        if (!add_system(formats, cursor_string(data), data))
            return false;
    return true;
}

void trace_formats_deinit(struct trace_formats *formats)
{
    hash_table_deinit(&formats->by_id);
    arena_deinit(&formats->memory);
}
