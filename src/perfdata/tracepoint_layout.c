// libtraceevent parses the formats. It was written for text that comes from the kernel, so it gets
// no more of a recording's than it needs: one well-formed field line at a time, and never the print
// format, which is a C expression.
#include "base/line_cursor.h"
#include "perfdata/tracepoint.h"

#include <event-parse.h>
#include <pthread.h>
#include <stdio.h>

enum {
    MAX_FIELDS = 1024,
    MAX_LINE = 512,
};

#define WORD_CHARACTERS "0-9A-Za-z_"

// Its tokenizer keeps its place in static variables.
static pthread_mutex_t parser_lock = PTHREAD_MUTEX_INITIALIZER;

// Copies the declaration of a line like
//     field:__data_loc char[] name;	offset:8;	size:4;	signed:1;
// into a format of its own. False if the line is anything else.
static bool isolate_field(struct cursor line, char *format, size_t size)
{
    char text[MAX_LINE] = "", declaration[256], offset[6], field_size[6], sign[2] = "0";
    memcpy(text, line.at, min_u64(cursor_left(&line), sizeof text - 1));
    // The sign is absent before Linux 2.6.32.
    if (sscanf(text,
               "field:%255[][" WORD_CHARACTERS " *()+<>/.,-]; offset:%5[0-9]; size:%5[0-9]; "
               "signed:%1[01]",
               declaration, offset, field_size, sign) < 3)
        return false;
    snprintf(format, size,
             "name: event\nID: 1\nformat:\n\n\tfield:%s;\toffset:%s;\tsize:%s;\tsigned:%s;\n\n"
             "print fmt: \"\"\n",
             declaration, offset, field_size, sign);
    return true;
}

static bool is_number_size(uint32_t size)
{
    return size == 1 || size == 2 || size == 4 || size == 8;
}

static struct trace_field translate(const struct tep_format_field *parsed)
{
    bool is_array = parsed->flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_DYNAMIC);
    struct trace_field field = {
        .offset = parsed->offset,
        .size = parsed->size,
        .number_size = is_array ? parsed->elementsize : (uint32_t)parsed->size,
    };
    if (parsed->flags & TEP_FIELD_IS_DYNAMIC)
        field.placement = parsed->flags & TEP_FIELD_IS_RELATIVE ? PLACED_RELATIVE : PLACED_DYNAMIC;
    else if (!field.size)
        field.placement = PLACED_TO_END;
    if (parsed->flags & TEP_FIELD_IS_SIGNED && is_number_size(field.number_size))
        field.sign_bit = UINT64_C(1) << (8 * field.number_size - 1);

    // The library takes every array of bytes for a string, also a u8[4] that is an IP address.
    bool is_char = strstr(parsed->type, "char") && !strstr(parsed->type, "unsigned") &&
                   !(parsed->flags & TEP_FIELD_IS_POINTER);
    if (is_char && (is_array || !field.size))
        field.contents = CONTAINS_STRING;
    else if (!is_number_size(field.number_size))
        field.contents = CONTAINS_BYTES;
    else
        field.contents = is_array ? CONTAINS_NUMBERS : CONTAINS_NUMBER;
    return field;
}

static bool add_parsed(struct trace_layout *layout, const struct tep_format_field *parsed,
                       struct arena *names)
{
    if (!parsed || !parsed->name || !parsed->type) {
        layout->unreadable++;
        return true;
    }
    if (strncmp(parsed->name, "common_", strlen("common_")) == 0)
        return true;
    struct trace_field field = translate(parsed);
    field.name = arena_copy_string(names, parsed->name);
    return field.name && vector_push(&layout->fields, field);
}

static bool add_field(struct trace_layout *layout, struct cursor line, unsigned long_size,
                      struct arena *names)
{
    char format[MAX_LINE];
    if (!isolate_field(line, format, sizeof format))
        return add_parsed(layout, NULL, names);
    struct tep_handle *parser = tep_alloc();
    if (!parser)
        return false;
    tep_set_long_size(parser, (int)long_size);
    struct tep_event *event = NULL;
    pthread_mutex_lock(&parser_lock);
    enum tep_errno result = tep_parse_format(parser, &event, format, strlen(format), "system");
    pthread_mutex_unlock(&parser_lock);
    bool ok = result != TEP_ERRNO__MEM_ALLOC_FAILED &&
              add_parsed(layout, !result && event ? event->format.fields : NULL, names);
    tep_free(parser);
    return ok;
}

static bool starts_with(struct cursor line, const char *prefix)
{
    const unsigned char *start = cursor_take(&line, strlen(prefix));
    return start && memcmp(start, prefix, strlen(prefix)) == 0;
}

bool trace_layout_parse(struct trace_layout *layout, const struct trace_format *format,
                        unsigned long_size, struct arena *names)
{
    struct cursor text = format->text, line;
    for (size_t count = 0; cursor_next_line(&text, &line) && !starts_with(line, "print fmt:");) {
        if (!starts_with(line, "field:"))
            continue;
        if (++count > MAX_FIELDS)
            layout->unreadable++;
        else if (!add_field(layout, line, long_size, names))
            return false;
    }
    return true;
}
