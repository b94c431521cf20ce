#include "query/select/stable_functions.h"

#include "store/sql_text.h"

// A pulled database does not tell a DSO's recording, but generated code is one recording's own.
static bool add_names(struct stable_names *names, const struct store *store, uint32_t side,
                      struct error *err)
{
    struct rows rows =
        rows_start(store,
                   "SELECT name, coalesce(recording_id, -dso_id) FROM symbols CROSS JOIN dsos ON "
                   "dsos.id = dso_id "
                   "LEFT JOIN machine_info ON machine_info.id = machine_id AND machine_id > 0 "
                   "WHERE name <> 'unknown'",
                   err);
    while (rows_next(&rows))
        rows.failed = !stable_names_add(names, pack_u32(side, (uint32_t)rows_integer(&rows, 1)),
                                        rows_text(&rows, 0)) &&
                      !fail_no_memory(err);
    return rows_finish(&rows);
}

bool stable_functions_load(struct stable_names *names, const struct store *first,
                           const struct store *second, struct error *err)
{
    return add_names(names, first, 0, err) && (!second || add_names(names, second, 1, err)) &&
           (stable_names_settle(names) || fail_no_memory(err));
}

struct key stable_function_key(const struct stable_names *names)
{
    struct key key = *key_named("function");
    key.stable = names->by_name.count ? names : NULL;
    return key;
}

void keys_append_stable_names(const struct key_list *keys, struct text *sql)
{
    int position = keys_find(keys, "function");
    const struct stable_names *names = position < 0 ? NULL : keys->items[position].stable;
    if (!names)
        return;
    text_append_string(sql, ",\nstable_names (name, stable) AS MATERIALIZED (\n"
                            "    SELECT DISTINCT * FROM (VALUES (NULL, NULL)");
    vector_each (seen, &names->seen) {
        const char *stable = stable_name(names, seen->name);
        if (stable == seen->name)
            continue;
        text_append_string(sql, ",\n        (");
        sql_quote(sql, seen->name, strlen(seen->name));
        text_append_string(sql, ", ");
        sql_quote(sql, stable, strlen(stable));
        text_append_string(sql, ")");
    }
    text_append_string(sql, "))");
}

void key_append_sql(const struct key *key, struct text *sql)
{
    if (key->stable)
        text_format(sql, "coalesce((SELECT stable FROM stable_names WHERE name = %s), %s)",
                    key->sql, key->sql);
    else
        text_append_string(sql, key->sql);
}
