#include "query/select/stable_functions.h"

#include "naming/packages.h"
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

static void append_pair(const char *name, const char *value, struct text *sql)
{
    text_append_string(sql, ",\n        (");
    sql_quote(sql, name, strlen(name));
    text_append_string(sql, ", ");
    sql_quote(sql, value, strlen(value));
    text_append_string(sql, ")");
}

static void append_stable_names(const struct key_list *keys, struct text *sql)
{
    int position = keys_find(keys, "function");
    const struct stable_names *names = position < 0 ? NULL : keys->items[position].stable;
    if (!names)
        return;
    text_append_string(sql, ",\nstable_names (name, stable) AS MATERIALIZED (\n"
                            "    SELECT DISTINCT * FROM (VALUES (NULL, NULL)");
    vector_each (seen, &names->seen) {
        const char *stable = stable_name(names, seen->name);
        if (stable != seen->name)
            append_pair(seen->name, stable, sql);
    }
    text_append_string(sql, "))");
}

// The selection has read the symbols before, so only memory can fail.
static void append_packages(const struct store *store, struct text *sql)
{
    struct error err;
    struct text package = {0};
    text_append_string(sql,
                       ",\npackages (name, package) AS MATERIALIZED (\n    VALUES (NULL, NULL)");
    struct rows rows = rows_start(store, "SELECT DISTINCT name FROM symbols", &err);
    while (rows_next(&rows)) {
        text_clear(&package);
        append_package(&package, rows_text(&rows, 0));
        if (package.length)
            append_pair(rows_text(&rows, 0), text_string(&package), sql);
    }
    text_append_string(sql, ")");
    sql->failed |= !rows_finish(&rows) || package.failed;
    text_deinit(&package);
}

void keys_append_tables(const struct key_list *keys, const struct store *store, struct text *sql)
{
    append_stable_names(keys, sql);
    if (keys_find(keys, "package") >= 0)
        append_packages(store, sql);
}

void key_append_sql(const struct key *key, struct text *sql)
{
    if (key->stable)
        text_format(sql, "coalesce((SELECT stable FROM stable_names WHERE name = %s), %s)",
                    key->sql, key->sql);
    else if (key_is_package(key))
        text_format(sql, "(SELECT package FROM packages WHERE name = %s)", key->sql);
    else
        text_append_string(sql, key->sql);
}
