#include "query/formats/pasted_time.h"

#include "base/embed.h"
#include "store/sql_text.h"

EMBED_FILE(pasted_time_sql, "sql/reports/parts/pasted_time.sql");

void append_pasted_time(struct text *sql, const char *time, const char *recording, bool for_people)
{
    sql_expand(sql, pasted_time_sql,
               (struct sql_value[]){{"time", time},
                                    {"recording", recording},
                                    {"for_people", for_people ? "TRUE" : "FALSE"},
                                    {0}});
}
