#include "query/reports/places.h"

#include "base/embed.h"
#include "query/select/function_names.h"
#include "query/select/stable_functions.h"

EMBED_FILE(places_sql, "sql/reports/parts/places.sql");
EMBED_FILE(stack_text_sql, "sql/reports/parts/stack_text.sql");

static bool is_among(const char *name, const char *const *names)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names;
}

static size_t define_keys(struct query *query, const char *const *own, struct text_column *columns)
{
    const struct key_list *keys = &query->selection->keys;
    struct text of_items = {0}, of_frames = {0}, item_names = {0}, names = {0}, named = {0};
    size_t count = 0;
    for (size_t i = 0; i < keys->count; i++) {
        const struct key *key = &keys->items[i];
        struct text *values = key->reads ? &of_items : &of_frames;
        text_append_string(values, ", ");
        key_append_sql(key, values);
        text_format(values, " AS key_%zu", i);
        text_format(&names, ", key_%zu", i);
        if (key->reads)
            text_format(&item_names, ", key_%zu", i);
        if (!is_among(key->name, own)) {
            text_append_string(&named, ", ");
            columns[count++] = query_name_key(query, i, &named);
        }
    }
    query_define(query, "item_keys", query_keep(query, &of_items));
    query_define(query, "frame_keys", query_keep(query, &of_frames));
    query_define(query, "item_key_names", query_keep(query, &item_names));
    query_define(query, "key_names", query_keep(query, &names));
    query_define(query, "key_columns", query_keep(query, &named));
    return count;
}

size_t query_define_places(struct query *query, const char *const *own, struct text_column *columns)
{
    const struct selection *selection = query->selection;
    struct text hidden = {0}, tables = {0};
    symbol_ids_append(&hidden, &selection->hidden);
    query_define(query, "hidden", query_keep(query, &hidden));
    query_define(query, "hides_kernel", selection->options.hides_kernel ? "TRUE" : "FALSE");
    query_define(query, "wakers", query->request->shows_wakers ? "TRUE" : "FALSE");
    keys_append_tables(&selection->keys, query->store, &tables);
    query_define(query, "key_tables", query_keep(query, &tables));
    query_define(query, "places", query_expand(query, places_sql));
    return define_keys(query, own, columns);
}

const char *query_stack_text(struct query *query, const char *path)
{
    query_define(query, "path", path);
    const char *sql = query_expand(query, stack_text_sql);
    return sql ? sql : "";
}
