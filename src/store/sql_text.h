// Puts queries together from the files of sql/reports. Values are written into the text, not bound,
// so that the query that runs is also one that a person can run.
#pragma once

#include "base/text.h"

// A list of these ends with a NULL name.
struct sql_value {
    const char *name;
    const char *sql; // quote what comes from outside
};

// Appends `pattern` with each {name} replaced. Other braces stay, and values are not searched.
void sql_expand(struct text *sql, const char *pattern, const struct sql_value *values);

// Appends `query` with `tables`, which may be NULL, at the head of its WITH clause. A statement
// that is no query stays as it is.
void sql_add_tables(struct text *sql, const char *tables, const char *query);

// Past a word, a quoted string or name, a comment, or else one character. NULL if it has no end.
const char *sql_token_end(const char *at);
// Past blanks and comments.
const char *sql_skip_blanks(const char *at);
// Whether the token is that name, in any case, and bare or quoted as a name.
bool sql_token_is(const char *start, const char *end, const char *name);
// Whether some token is, other than before a dot.
bool sql_names(const char *sql, const char *name);

// Appends a string literal.
void sql_quote(struct text *sql, const char *bytes, size_t length);

// The string, or NULL if memory ran out: what rows_start takes.
static inline const char *sql_string(const struct text *sql)
{
    return sql->failed ? NULL : text_string(sql);
}
