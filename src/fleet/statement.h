// Puts ClickHouse's statements together. Whatever comes from outside goes in as a literal in which
// all but letters and digits is written in hex, so that no byte of it has a meaning in SQL.
#pragma once

#include "base/containers/string_pool.h"
#include "fleet/server.h"
#include "store/sql_text.h"

enum {
    SECONDS_A_DAY = 86400,
};

#define LATEST_DATE 4102444800U // 2100; the dates of an old server end soon after

// Holds the parts until the deinit; all zeros to begin with. Once memory has run out, a part is
// empty and a statement is NULL, which the server's functions report.
struct statements {
    struct arena strings;
    bool failed;
};

void statements_deinit(struct statements *statements);

// Takes the text over.
const char *part_keep(struct statements *statements, struct text *text);
PRINTF_LIKE(2, 3) const char *part_format(struct statements *statements, const char *format, ...);
const char *part_bytes(struct statements *statements, const void *bytes, size_t length);
const char *part_string(struct statements *statements, const char *string);
const char *part_day(struct statements *statements, uint64_t day);

// A condition: `expression` matches a glob as in SQLite.
const char *part_glob(struct statements *statements, const char *expression, const char *glob);
// A condition: `expression` is the list, or one of the names between its commas, or matches one.
const char *part_in_list(struct statements *statements, const char *expression, const char *list);

const char *statement_expand(struct statements *statements, const char *pattern,
                             const struct sql_value *values);
#define STATEMENT(statements, pattern, ...) \
    statement_expand(statements, pattern, (struct sql_value[]){__VA_ARGS__, {0}})

// The reply to a query that has exactly one row, of numbers of 8 bytes and at most one string.
struct single_row {
    uint64_t numbers[8];
    char string[256];
};
bool select_single_row(struct server *server, const char *sql, const char *layout,
                       struct single_row *row, struct error *err);
