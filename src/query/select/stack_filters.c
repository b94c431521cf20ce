// The filters that look at an item's stack.
#include "query/select/filter.h"

#include "base/embed.h"
#include "query/select/function_names.h"
#include "store/sql_text.h"

EMBED_FILE(under_functions_sql, "sql/reports/parts/under_functions.sql");

static bool add_functions(struct selection *selection, const char *option, const char *pattern,
                          struct text *condition, struct error *err)
{
    struct symbol_ids found = {0};
    struct text ids = {0};
    bool ok = match_function_pattern(selection, option, pattern, &found, err);
    symbol_ids_append(&ids, &found);
    sql_expand(condition, under_functions_sql,
               (struct sql_value[]){{"functions", text_string(&ids)}, {0}});
    condition->failed |= ids.failed;
    text_deinit(&ids);
    vector_free(&found.ids);
    return ok;
}

bool add_focus_filter(struct selection *selection, const char *pattern, struct text *condition,
                      struct error *err)
{
    return add_functions(selection, "--focus", pattern, condition, err);
}

bool add_ignore_filter(struct selection *selection, const char *pattern, struct text *condition,
                       struct error *err)
{
    text_append_string(condition, "NOT ");
    return add_functions(selection, "--ignore", pattern, condition, err);
}

bool add_dso_filter(struct selection *selection, const char *pattern, struct text *condition,
                    struct error *err)
{
    struct symbol_ids found = {0};
    struct text ids = {0};
    bool ok = match_dso_pattern(selection, "--dso", pattern, &found, err);
    symbol_ids_append(&ids, &found);
    text_format(condition,
                "iif(call_path_id = 0, symbol_id,\n          (SELECT symbol_id FROM call_paths "
                "WHERE id = call_path_id)) IN %s",
                text_string(&ids));
    condition->failed |= ids.failed;
    text_deinit(&ids);
    vector_free(&found.ids);
    return ok;
}
