#include "query/group/sql_costs.h"

#include "base/embed.h"
#include "query/group/reshape.h"
#include "query/select/function_names.h"
#include "query/select/stable_functions.h"
#include "store/sql_text.h"

EMBED_FILE(stored_costs_sql, "sql/reports/parts/stored_costs.sql");
EMBED_FILE(recounted_costs_sql, "sql/reports/parts/recounted_costs.sql");
EMBED_FILE(visible_frames_sql, "sql/reports/parts/visible_frames.sql");
EMBED_FILE(reshaped_costs_sql, "sql/reports/parts/reshaped_costs.sql");
EMBED_FILE(keyed_costs_sql, "sql/reports/parts/keyed_costs.sql");
EMBED_FILE(shown_symbols_sql, "sql/reports/parts/shown_symbols.sql");

enum part {
    ITEM_KEYS,
    ITEM_KEY_NAMES,
    KEY_NAMES,
    ALL_KEYS,
    KEY_FRAMES,
    HIDDEN,
    IS_START,
    PART_COUNT,
};

void append_key_names(const struct key_list *keys, struct text *sql)
{
    for (size_t i = 0; i < keys->count; i++)
        text_format(sql, "%skey_%zu", i ? ", " : "", i);
}

static void append_keys(const struct key_list *keys, struct text *parts)
{
    append_key_names(keys, &parts[KEY_NAMES]);
    for (size_t i = 0; i < keys->count; i++) {
        const struct key *key = &keys->items[i];
        text_append_string(&parts[ALL_KEYS], i ? ", " : "");
        text_format(&parts[KEY_FRAMES], "\n          UNION ALL SELECT stack, %zu, ", i);
        if (key->reads) {
            text_format(&parts[ITEM_KEYS], ",\n                 %s AS key_%zu", key->sql, i);
            text_format(&parts[ITEM_KEY_NAMES], ", key_%zu", i);
            text_format(&parts[ALL_KEYS], "key_%zu", i);
            text_format(&parts[KEY_FRAMES], "key_%zu FROM stacks", i);
        } else {
            key_append_sql(key, &parts[ALL_KEYS]);
            text_format(&parts[ALL_KEYS], " AS key_%zu", i);
            key_append_sql(key, &parts[KEY_FRAMES]);
            text_append_string(&parts[KEY_FRAMES], " FROM frames AS frame WHERE is_own");
        }
    }
}

// Appends the frames of the selected stacks, and then `costs`, which are made from them.
static void append_from_frames(const struct selection *selection, const struct key_list *keys,
                               const char *columns, const char *costs, struct text *sql)
{
    const struct selection_options *options = &selection->options;
    struct text parts[PART_COUNT] = {0};
    append_keys(keys, parts);
    text_append_string(&parts[ITEM_KEYS], columns);
    text_append_string(&parts[ITEM_KEY_NAMES], columns);
    symbol_ids_append(&parts[HIDDEN], &selection->hidden);
    text_append_string(&parts[IS_START], options->start ? "symbol_id IN " : "1");
    if (options->start)
        symbol_ids_append(&parts[IS_START], &selection->start);
    const struct sql_value values[] = {
        {"item_keys", text_string(&parts[ITEM_KEYS])},
        {"item_key_names", text_string(&parts[ITEM_KEY_NAMES])},
        {"key_names", text_string(&parts[KEY_NAMES])},
        {"all_keys", text_string(&parts[ALL_KEYS])},
        {"comma", keys && keys->count ? ", " : ""},
        {"function", key_named("function")->sql},
        {"weight", options->by_samples ? "samples" : "period"},
        {"key_frames", text_string(&parts[KEY_FRAMES])},
        {"hidden", text_string(&parts[HIDDEN])},
        {"is_start", text_string(&parts[IS_START])},
        {"hides_kernel", options->hides_kernel ? "1" : "0"},
        {"direction", options->is_inverted ? "" : "-"},
        {0},
    };
    keys_append_tables(keys, &selection->store, sql);
    text_append_string(sql, ",\n");
    sql_expand(sql, visible_frames_sql, values);
    text_append_string(sql, ",\n");
    sql_expand(sql, costs, values);
    for (enum part part = 0; part < PART_COUNT; part++) {
        sql->failed |= parts[part].failed;
        text_deinit(&parts[part]);
    }
}

void append_shown_symbols(struct text *sql)
{
    text_format(sql, ",\n%s", shown_symbols_sql);
}

void sql_costs_by_stack(const struct selection *selection, struct text *sql)
{
    if (selection_is_reshaped(selection)) {
        text_append_string(sql, text_string(&selection->summed_items));
        append_from_frames(selection,
                           selection->options.keys_are_frames ? &selection->keys
                                                              : &(struct key_list){0},
                           "", reshaped_costs_sql, sql);
        text_format(sql, ",\n%s", jit_copies_sql);
        append_shown_symbols(sql);
        return;
    }
    bool is_stored = selection_is_stored(selection);
    if (!is_stored)
        text_format(sql, "%s,\n", text_string(&selection->summed_items));
    selection_expand(selection, is_stored ? stored_costs_sql : recounted_costs_sql, sql);
    text_append_string(sql, ",\nshown_symbols AS NOT MATERIALIZED (SELECT * FROM symbol_facts)");
}

void sql_costs_by_keys(const struct selection *selection, const struct key_list *keys,
                       struct text *sql)
{
    text_append_string(sql, text_string(&selection->summed_items));
    append_from_frames(selection, keys, "", keyed_costs_sql, sql);
}

void sql_costs_of_own_frames(const struct selection *selection, const char *columns,
                             const char *costs, struct text *sql)
{
    append_from_frames(selection, &selection->keys, columns, costs, sql);
}
