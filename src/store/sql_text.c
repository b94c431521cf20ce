#include "store/sql_text.h"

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
