// libtraceevent parses the formats. It trusts its input, and leaks on a malformed line, so it gets
// no more of a recording's than it needs: one well-formed field line at a time, and never the print
// format, which is a C expression.
#include "base/line_cursor.h"
#include "perfdata/tracepoint/tracepoint.h"

#include <event-parse.h>
#include <pthread.h>
#include <regex.h>

enum {
    MAX_FIELDS = 1024,
    MAX_LINE = 512,
};

// Its tokenizer keeps its place in static variables.
static pthread_mutex_t parser_lock = PTHREAD_MUTEX_INITIALIZER;

#define WORD "[A-Za-z_][A-Za-z0-9_]*"
#define NUMBER "([0-9]{1,5})"

// For lines like "field:__data_loc char[] name; offset:8; size:4; signed:1;". An attribute, and an
// array's length that is no plain number, are matched only to be left out.
static const char FIELD_PATTERN[] =
    "^field:(" WORD "([ *]+" WORD ")*)(\\[])?( __attribute__[(][^;]*[)])?([ *]+" WORD ")"
    "(\\[([^;]*)])?;[ \t]*offset:" NUMBER ";[ \t]*size:" NUMBER ";[ \t]*(signed:1)?";

enum {
    PART_TYPE = 1,
    PART_TYPE_BRACKETS = 3,
    PART_NAME = 5, // with the stars before it
    PART_BRACKETS,
    PART_LENGTH,
    PART_OFFSET,
    PART_SIZE,
    PART_SIGNED,
    PART_COUNT,
};

static void append_part(struct text *format, const char *before, const char *line, regmatch_t part)
{
    text_format(format, "%s%.*s", before, (int)(part.rm_eo - part.rm_so), line + part.rm_so);
}

// Writes a format that holds this one field, with any brackets after its name.
static void isolate_field(struct text *format, const char *line, const regmatch_t *parts)
{
    append_part(format, "name: event\nID: 1\nformat:\n\n\tfield:", line, parts[PART_TYPE]);
    append_part(format, "", line, parts[PART_NAME]);
    if (parts[PART_BRACKETS].rm_so >= 0) {
        regmatch_t length = parts[PART_LENGTH];
        if ((regoff_t)strspn(line + length.rm_so, "0123456789") < length.rm_eo - length.rm_so)
            length.rm_eo = length.rm_so;
        append_part(format, "[", line, length);
        text_append_string(format, "]");
    } else if (parts[PART_TYPE_BRACKETS].rm_so >= 0) {
        text_append_string(format, "[]");
    }
    append_part(format, ";\toffset:", line, parts[PART_OFFSET]);
    append_part(format, ";\tsize:", line, parts[PART_SIZE]);
    text_format(format, ";\tsigned:%d;\n\nprint fmt: \"\"\n", parts[PART_SIGNED].rm_so >= 0);
}

// Without the array's length, the library seldom knows this. 0 if it is unknown.
static uint32_t element_size(const struct tep_format_field *parsed)
{
    static const struct {
        const char *ending;
        uint32_t size;
    } types[] = {
        {"u8[]", 1},  {"char[]", 1}, {"s8[]", 1},   {"u16[]", 2}, {"s16[]", 2}, {"short[]", 2},
        {"u32[]", 4}, {"s32[]", 4},  {" int[]", 4}, {"u64[]", 8}, {"s64[]", 8},
    };
    for (size_t i = 0; !parsed->elementsize && i < COUNT_OF(types); i++)
        if (strstr(parsed->type, types[i].ending))
            return types[i].size;
    return parsed->elementsize;
}

// 0 for a size that no number has.
static uint64_t top_bit(uint32_t size)
{
    static const uint64_t bits[] = {
        [1] = 1U << 7, [2] = 1U << 15, [4] = 1U << 31, [8] = 1ULL << 63};
    return size < COUNT_OF(bits) ? bits[size] : 0;
}

static struct trace_field translate(const struct tep_format_field *parsed)
{
    bool is_array = parsed->flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_DYNAMIC);
    struct trace_field field = {
        .offset = parsed->offset,
        .size = parsed->size,
        .number_size = is_array ? element_size(parsed) : (uint32_t)parsed->size,
    };
    if (parsed->flags & TEP_FIELD_IS_DYNAMIC)
        field.placement = parsed->flags & TEP_FIELD_IS_RELATIVE ? PLACED_RELATIVE : PLACED_DYNAMIC;
    else if (!field.size)
        field.placement = PLACED_TO_END;
    if (parsed->flags & TEP_FIELD_IS_SIGNED)
        field.sign_bit = top_bit(field.number_size);

    // The library takes every array of bytes for a string, also a u8[4] that is an IP address.
    bool is_char = strstr(parsed->type, "char") && !strstr(parsed->type, "unsigned") &&
                   !(parsed->flags & TEP_FIELD_IS_POINTER);
    if (is_char && (is_array || !field.size))
        field.contents = CONTAINS_STRING;
    else if (!top_bit(field.number_size))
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

static bool add_isolated(struct trace_layout *layout, const struct text *format, unsigned long_size,
                         struct arena *names)
{
    struct tep_handle *parser = format->failed ? NULL : tep_alloc();
    if (!parser)
        return false;
    tep_set_long_size(parser, (int)long_size);
    struct tep_event *event = NULL;
    pthread_mutex_lock(&parser_lock);
    enum tep_errno result =
        tep_parse_format(parser, &event, format->bytes, format->length, "system");
    pthread_mutex_unlock(&parser_lock);
    bool ok = result != TEP_ERRNO__MEM_ALLOC_FAILED &&
              add_parsed(layout, !result && event ? event->format.fields : NULL, names);
    tep_free(parser);
    return ok;
}

static bool add_field(struct trace_layout *layout, const regex_t *pattern, struct cursor line,
                      unsigned long_size, struct arena *names)
{
    char text[MAX_LINE] = "";
    cursor_copy(&line, text, min_u64(cursor_left(&line), sizeof text - 1));
    regmatch_t parts[PART_COUNT];
    int result = regexec(pattern, text, PART_COUNT, parts, 0);
    if (result != 0)
        return result == REG_NOMATCH && add_parsed(layout, NULL, names);
    struct text format = {0};
    isolate_field(&format, text, parts);
    bool ok = add_isolated(layout, &format, long_size, names);
    text_deinit(&format);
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
    regex_t pattern;
    if (regcomp(&pattern, FIELD_PATTERN, REG_EXTENDED) != 0)
        return false;
    struct cursor text = format->text, line;
    bool ok = true;
    for (size_t count = 0; ok && cursor_next_line(&text, &line);) {
        if (!starts_with(line, "field:"))
            continue;
        if (++count > MAX_FIELDS)
            layout->unreadable++;
        else
            ok = add_field(layout, &pattern, line, long_size, names);
    }
    regfree(&pattern);
    return ok;
}
