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

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c > 127;
}

const char *sql_token_end(const char *at)
{
    if (has_prefix(at, "--"))
        return strchrnul(at, '\n');
    if (has_prefix(at, "/*"))
        return (at = strstr(at + 2, "*/")) ? at + 2 : NULL;
    if (*at == '[')
        return (at = strchr(at, ']')) ? at + 1 : NULL;
    if (*at == '\'' || *at == '"' || *at == '`') {
        for (char quote = *at; *at == quote; at++) // two in a row stand for one
            if (!(at = strchr(at + 1, quote)))
                return NULL;
        return at;
    }
    const char *end = at;
    while (is_in_word(*end))
        end++;
    return end > at || !*at ? end : at + 1;
}

const char *sql_skip_blanks(const char *at)
{
    for (const char *end;; at = end) {
        at += strspn(at, " \t\r\n\f");
        if (!(has_prefix(at, "--") || has_prefix(at, "/*")) || !(end = sql_token_end(at)))
            return at;
    }
}

bool sql_token_is(const char *start, const char *end, const char *name)
{
    size_t quotes = *start == '"' || *start == '`' || *start == '[', length = strlen(name);
    return (size_t)(end - start) == length + 2 * quotes &&
           strncasecmp(start + quotes, name, length) == 0;
}

bool sql_names(const char *sql, const char *name)
{
    for (const char *end; *sql && (end = sql_token_end(sql)); sql = end)
        if (*end != '.' && sql_token_is(sql, end, name))
            return true;
    return false;
}

// What follows the keyword, or NULL if it is not at `at`.
static const char *after_keyword(const char *at, const char *keyword)
{
    const char *end = sql_token_end(at);
    return end && sql_token_is(at, end, keyword) ? end : NULL;
}

void sql_add_tables(struct text *sql, const char *tables, const char *query)
{
    const char *start = sql_skip_blanks(query), *own = after_keyword(start, "WITH");
    if (!tables || !(own || after_keyword(start, "SELECT") || after_keyword(start, "VALUES"))) {
        text_append_string(sql, query);
        return;
    }
    const char *rest = own ? after_keyword(sql_skip_blanks(own), "RECURSIVE") : start;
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
