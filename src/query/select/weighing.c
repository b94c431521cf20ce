#include "query/select/weighing.h"

#include "base/embed.h"

EMBED_FILE(sample_items_sql, "sql/reports/parts/sample_items.sql");

void weigh_items(const struct selection *selection, struct text *sql)
{
    selection_expand(selection, sample_items_sql, sql);
}
