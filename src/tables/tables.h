// The tables of the database. sql/schema is their one description: from it the build makes
// `enum table`, with TABLE_CALL_PATHS for `call_paths` and so on, up to TABLE_COUNT.
#pragma once

#include "schema_tables.h"

#include <stdbool.h>
#include <stddef.h>

struct table_description {
    const char *name;
    size_t column_count;
    const char *const *columns;
    const enum table *targets; // by column: the table of its foreign key, or TABLE_COUNT
};

const struct table_description *table_describe(enum table table);

// The position of a column, or -1.
int table_find_column(enum table table, const char *name);
