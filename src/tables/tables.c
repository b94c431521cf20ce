#include "tables/tables.h"

#include <string.h>

static const struct table_description tables[TABLE_COUNT] = TABLE_DESCRIPTIONS;

const struct table_description *table_describe(enum table table)
{
    return &tables[table];
}

int table_find_column(enum table table, const char *name)
{
    for (size_t i = 0; i < tables[table].column_count; i++)
        if (strcmp(tables[table].columns[i], name) == 0)
            return (int)i;
    return -1;
}
