#include "fleet/statement.h"

#include "query/select/typed.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

void statements_deinit(struct statements *statements)
{
    arena_deinit(&statements->strings);
}

const char *part_keep(struct statements *statements, struct text *text)
{
    const char *kept =
        text->failed ? NULL : arena_copy_string(&statements->strings, text_string(text));
    text_deinit(text);
    statements->failed |= !kept;
    return kept ? kept : "";
}

const char *part_format(struct statements *statements, const char *format, ...)
{
    struct text part = {0};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&part, format, arguments);
    va_end(arguments);
    return part_keep(statements, &part);
}

// SQL's strings and regular expressions have this escape in common. In the latter it would stand
// for a character, so there the bytes past ASCII stay.
static void append_escaped(struct text *text, unsigned char byte, bool is_regex)
{
    if (byte < 0x80 ? isalnum(byte) : is_regex)
        text_append(text, &byte, 1);
    else
        text_format(text, "\\x%02x", byte);
}

const char *part_bytes(struct statements *statements, const void *bytes, size_t length)
{
    struct text literal = {0};
    text_append_string(&literal, "'");
    for (size_t i = 0; i < length; i++)
        append_escaped(&literal, ((const unsigned char *)bytes)[i], false);
    text_append_string(&literal, "'");
    return part_keep(statements, &literal);
}

const char *part_string(struct statements *statements, const char *string)
{
    return part_bytes(statements, string, strlen(string));
}

const char *part_day(struct statements *statements, uint64_t day)
{
    struct tm date;
    char literal[32];
    strftime(literal, sizeof literal, "toDate('%F')",
             gmtime_r(&(time_t){(time_t)(day * SECONDS_A_DAY)}, &date));
    return part_format(statements, "%s", literal);
}

// Appends the class that starts at `at`, and gives its last character; NULL if it is none.
static const char *append_class(struct text *regex, const char *at)
{
    const char *first = at + 1 + (at[1] == '^'), *end = *first ? strchr(first + 1, ']') : NULL;
    if (!end)
        return NULL;
    text_append(regex, at, first - at);
    for (at = first; at < end; at++) {
        if (*at == '-' && at > first && at + 1 < end && (uint8_t)at[-1] <= (uint8_t)at[1])
            text_append_string(regex, "-");
        else
            append_escaped(regex, *at, true);
    }
    text_append_string(regex, "]");
    return end;
}

const char *part_glob(struct statements *statements, const char *expression, const char *glob)
{
    // The group keeps an old server from seeking a required substring, which misreads escapes.
    struct text regex = {0};
    text_append_string(&regex, "^(?:");
    for (const char *at = glob, *end; *at; at++) {
        if (*at == '*' || *at == '?')
            text_append_string(&regex, *at == '*' ? ".*" : ".");
        else if (*at == '[' && (end = append_class(&regex, at)))
            at = end;
        else
            append_escaped(&regex, *at, true);
    }
    text_append_string(&regex, ")$");
    return part_format(statements, "match(%s, %s)", expression,
                       part_string(statements, part_keep(statements, &regex)));
}

const char *part_in_list(struct statements *statements, const char *expression, const char *list)
{
    struct text names = {0}, globs = {0};
    text_append_string(&names, part_string(statements, list));
    for (struct list_entry entry = {.rest = list}; take_list_entry(&entry);) {
        const char *forms[] = {
            part_format(statements, "%.*s", (int)entry.whole_length, entry.whole),
            part_format(statements, "%.*s", (int)entry.word_length, entry.word)};
        for (size_t i = 0; i < 1U + (entry.word_length < entry.whole_length); i++) {
            if (strcmp(forms[i], list) != 0)
                text_format(&names, ", %s", part_string(statements, forms[i]));
            if (strpbrk(forms[i], "*?["))
                text_format(&globs, " OR %s", part_glob(statements, expression, forms[i]));
        }
    }
    return part_format(statements, "(%s IN (%s)%s)", expression, part_keep(statements, &names),
                       part_keep(statements, &globs));
}

const char *statement_expand(struct statements *statements, const char *pattern,
                             const struct sql_value *values)
{
    struct text sql = {0};
    sql_expand(&sql, pattern, values);
    const char *kept = part_keep(statements, &sql);
    return statements->failed ? NULL : kept;
}

struct single_reading {
    const char *layout;
    struct single_row *row;
    size_t count;
};

static bool read_single_row(void *context, struct reply_row *reply, struct error *err)
{
    (void)err;
    struct single_reading *reading = context;
    struct single_row *row = reading->row;
    uint64_t *number = row->numbers;
    for (const char *type = reading->layout; *type; type++) {
        if (*type == 's')
            snprintf(row->string, sizeof row->string, "%s", take_string(reply));
        else
            *number++ = cursor_u64(&reply->bytes);
    }
    reading->count++;
    return true;
}

bool select_single_row(struct server *server, const char *sql, const char *layout,
                       struct single_row *row, struct error *err)
{
    struct single_reading reading = {layout, row, 0};
    *row = (struct single_row){0};
    return server_select(server, sql, NULL, ROW_READER(layout, read_single_row, &reading), err) &&
           (reading.count == 1 ||
            server_fail_incomplete(server, "the one row that was asked", err));
}
