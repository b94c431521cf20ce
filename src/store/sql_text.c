#include "store/sql_text.h"

#include <ctype.h>
#include <string.h>

static const struct sql_value *value_at(const char *brace, const struct sql_value *values)
{
    for (; values->name; values++) {
        size_t length = strlen(values->name);
        if (strncmp(brace + 1, values->name, length) == 0 && brace[1 + length] == '}')
            return values;
    }
    return NULL;
}

void sql_expand(struct text *sql, const char *pattern, const struct sql_value *values)
{
    for (const char *brace; (brace = strchr(pattern, '{'));) {
        const struct sql_value *value = value_at(brace, values);
        text_append(sql, pattern, (size_t)(brace - pattern));
        text_append_string(sql, value ? value->sql : "{");
        pattern = brace + (value ? strlen(value->name) + 2 : 1);
    }
    text_append_string(sql, pattern);
}

// Past blanks and comments.
static const char *next_word(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\r\n");
        const char *end = has_prefix(at, "/*") ? strstr(at + 2, "*/") : NULL;
        if (!end && !has_prefix(at, "--"))
            return at;
        at = end ? end + 2 : strchrnul(at, '\n');
    }
}

// What follows the keyword, or NULL if it is not at `at`.
static const char *after_keyword(const char *at, const char *keyword)
{
    size_t length = strlen(keyword);
    return strncasecmp(at, keyword, length) || isalnum((unsigned char)at[length]) ||
                   at[length] == '_'
               ? NULL
               : at + length;
}

void sql_add_tables(struct text *sql, const char *tables, const char *query)
{
    const char *start = next_word(query), *own = after_keyword(start, "WITH");
    if (!tables || !(own || after_keyword(start, "SELECT") || after_keyword(start, "VALUES"))) {
        text_append_string(sql, query);
        return;
    }
    const char *rest = own ? after_keyword(next_word(own), "RECURSIVE") : start;
    text_format(sql, "%.*sWITH RECURSIVE\n%s%s%s", (int)(start - query), query, tables,
                own ? "," : "\n", rest ? rest : own);
}

void sql_quote(struct text *sql, const char *bytes, size_t length)
{
    text_append_string(sql, "'");
    for (size_t i = 0; i < length; i++) {
        // The sqlite3 shell reads by lines, and a terminal would obey the other controls.
        if ((unsigned char)bytes[i] < ' ')
            text_format(sql, "' || char(%d) || '", bytes[i]);
        else if (bytes[i] == '\'')
            text_append_string(sql, "''");
        else
            text_append(sql, &bytes[i], 1);
    }
    text_append_string(sql, "'");
}
