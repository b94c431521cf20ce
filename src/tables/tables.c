#include "tables/tables.h"

const struct table_description *table_describe(enum table table)
{
    static const struct table_description tables[TABLE_COUNT] = TABLE_DESCRIPTIONS;
    return &tables[table];
}
