// Reads the field lines of a format. Only the kernel's words for a type tell what a field holds.
#include "base/line_cursor.h"
#include "perfdata/tracepoint/tracepoint.h"

#include <regex.h>
#include <stdlib.h>

enum {
    MAX_FIELDS = 1024,
    MAX_LINE = 512,
};

#define WORD "[A-Za-z_][A-Za-z0-9_]*"
#define NUMBER "([0-9]{1,5})"

// For lines like "field:__data_loc char[] name; offset:8; size:4; signed:1;". An attribute is
// matched only to be left out.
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

struct declaration {
    const char *type, *name; // the type lacks any stars that stand just before the name
    const char *length;      // between the brackets; NULL if there are none
    bool is_pointer, is_signed;
    uint32_t offset, size;
};

// Ends the part's text in `line`, which may cut off the start of the part after it.
static const char *cut_part(char *line, regmatch_t part)
{
    line[part.rm_eo] = '\0';
    return line + part.rm_so;
}

static struct declaration cut_declaration(char *line, const regmatch_t *parts)
{
    struct declaration declared = {
        .offset = (uint32_t)strtoul(line + parts[PART_OFFSET].rm_so, NULL, 10),
        .size = (uint32_t)strtoul(line + parts[PART_SIZE].rm_so, NULL, 10),
        .is_signed = parts[PART_SIGNED].rm_so >= 0,
    };
    if (parts[PART_BRACKETS].rm_so >= 0)
        declared.length = cut_part(line, parts[PART_LENGTH]);
    else if (parts[PART_TYPE_BRACKETS].rm_so >= 0)
        declared.length = "";
    const char *name = cut_part(line, parts[PART_NAME]);
    declared.name = name + strspn(name, " *");
    declared.is_pointer = strchr(line, '*') != NULL;
    declared.type = cut_part(line, parts[PART_TYPE]);
    return declared;
}

static bool ends_with(const char *string, const char *ending)
{
    size_t length = strlen(string);
    return length >= strlen(ending) && strcmp(string + length - strlen(ending), ending) == 0;
}

// 0 if it is unknown.
static uint32_t element_size(const struct declaration *declared, bool is_dynamic,
                             unsigned long_size)
{
    static const struct {
        const char *ending;
        uint32_t size;
    } types[] = {
        {"u8", 1},  {"char", 1}, {"s8", 1},   {"u16", 2}, {"s16", 2}, {"short", 2},
        {"u32", 4}, {"s32", 4},  {" int", 4}, {"u64", 8}, {"s64", 8},
    };
    if (!declared->length)
        return 0;
    char *end;
    unsigned long length = strtoul(declared->length, &end, 10);
    if (length && !*end) // and not a macro or an expression
        return (uint32_t)(declared->size / length);
    const char *type = declared->type;
    if (!is_dynamic && (strstr(type, "char") || strstr(type, "u8") || strstr(type, "s8")))
        return 1;
    if (!is_dynamic && strstr(type, "long"))
        return long_size;
    for (size_t i = 0; !declared->is_pointer && i < COUNT_OF(types); i++)
        if (ends_with(type, types[i].ending))
            return types[i].size;
    return 0;
}

// 0 for a size that no number has.
static uint64_t top_bit(uint32_t size)
{
    static const uint64_t bits[] = {
        [1] = 1U << 7, [2] = 1U << 15, [4] = 1U << 31, [8] = 1ULL << 63};
    return size < COUNT_OF(bits) ? bits[size] : 0;
}

static struct trace_field describe(const struct declaration *declared, unsigned long_size)
{
    struct trace_field field = {
        .offset = declared->offset,
        .size = declared->size,
        .is_common = has_prefix(declared->name, "common_"),
    };
    if (has_prefix(declared->type, "__data_loc"))
        field.placement = PLACED_DYNAMIC;
    else if (has_prefix(declared->type, "__rel_loc"))
        field.placement = PLACED_RELATIVE;
    else if (!field.size)
        field.placement = PLACED_TO_END;

    bool is_dynamic = field.placement == PLACED_DYNAMIC || field.placement == PLACED_RELATIVE;
    bool is_array = declared->length || is_dynamic;
    field.number_size = is_array ? element_size(declared, is_dynamic, long_size) : field.size;
    if (declared->is_signed)
        field.sign_bit = top_bit(field.number_size);

    // Other arrays of bytes are no text: a u8[4] may be an IP address.
    bool is_char = strstr(declared->type, "char") && !strstr(declared->type, "unsigned") &&
                   !declared->is_pointer;
    if (is_char && (is_array || !field.size))
        field.contents = CONTAINS_STRING;
    else if (!top_bit(field.number_size))
        field.contents = CONTAINS_BYTES;
    else
        field.contents = is_array ? CONTAINS_NUMBERS : CONTAINS_NUMBER;
    return field;
}

static bool add_field(struct trace_layout *layout, const regex_t *pattern, struct cursor line,
                      unsigned long_size, struct arena *names)
{
    char text[MAX_LINE] = "";
    cursor_copy(&line, text, min_u64(cursor_left(&line), sizeof text - 1));
    regmatch_t parts[PART_COUNT];
    int result = regexec(pattern, text, PART_COUNT, parts, 0);
    if (result != 0) {
        layout->unreadable++;
        return result == REG_NOMATCH;
    }
    struct declaration declared = cut_declaration(text, parts);
    struct trace_field field = describe(&declared, long_size);
    field.name = arena_copy_string(names, declared.name);
    layout->common_count += field.is_common;
    return field.name && vector_push(&layout->fields, field);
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
