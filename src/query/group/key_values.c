#include "query/group/key_values.h"

#include "naming/packages.h"
#include "naming/stable_names.h"
#include "store/sql_text.h"

static const struct item_column frame_columns[] = {{.name = "symbol_id"},
                                                   {.name = "file", .is_text = true}};

// *value is NULL if the name has none.
static bool find_package(struct key_values *values, const char *name, const char **value)
{
    struct text package = {0};
    append_package(&package, name);
    *value = package.length ? string_pool_intern(values->texts, text_string(&package)) : NULL;
    bool ok = !package.failed && (*value || !package.length);
    text_deinit(&package);
    return ok;
}

static bool evaluate(struct key_values *values, const uint64_t *input, size_t width,
                     const char **value, struct error *err)
{
    const struct item_column *columns = values->key->reads ? item_columns : frame_columns;
    struct rows *query = &values->query;
    if (!query->statement) {
        struct text sql = {0};
        text_format(&sql, "SELECT %s FROM (SELECT ", values->key->sql);
        for (size_t i = 0; i < width; i++)
            text_format(&sql, "%s? AS %s", i ? ", " : "", columns[i].name);
        text_append_string(&sql, values->key->reads ? ") AS item" : ") AS frame");
        *query = rows_start(&values->selection->store, sql_string(&sql), err);
        text_deinit(&sql);
    }
    if (query->failed)
        return false;
    sqlite3_reset(query->statement);
    for (int i = 0; i < (int)width; i++) {
        if (columns[i].is_text)
            sqlite3_bind_text(query->statement, i + 1, text_of_word(input[i]), -1, SQLITE_STATIC);
        else
            sqlite3_bind_int64(query->statement, i + 1, (int64_t)input[i]);
    }
    if (!rows_next(query))
        return false;
    bool is_null = sqlite3_column_type(query->statement, 0) == SQLITE_NULL;
    const char *text = rows_text(query, 0);
    if (values->key->stable)
        text = stable_name(values->key->stable, text);
    *value = NULL;
    bool ok = key_is_package(values->key)
                  ? find_package(values, text, value)
                  : is_null || (*value = string_pool_intern(values->texts, text));
    return (ok && sqlite3_errcode(query->store->db) != SQLITE_NOMEM) || fail_no_memory(err);
}

// A key of recordings may compare each with all the others, which one query for all does once.
static bool evaluate_for_all_machines(struct key_values *values, struct error *err)
{
    struct rows rows = rows_format(
        &values->selection->store, err,
        "SELECT machine_id, %s FROM (SELECT DISTINCT id AS machine_id FROM machine_info) AS item",
        values->key->sql);
    while (rows_next(&rows)) {
        const uint64_t input[KEYED_FIELD_COUNT] = {[ITEM_MACHINE] = rows_integer(&rows, 0)};
        const char *text = rows_optional_text(&rows, 1),
                   *value = text ? string_pool_intern(values->texts, text) : NULL;
        if ((text && !value) || !tuple_number(&values->inputs, input) ||
            !vector_push(&values->values, value))
            rows.failed = !fail_no_memory(err);
    }
    return rows_finish(&rows);
}

static bool look_up(struct key_values *values, const uint64_t *input, size_t width,
                    const char **value, struct error *err)
{
    values->inputs.width = width;
    if (values->key->reads & READS(ITEM_ID)) // which never recurs
        return evaluate(values, input, width, value, err);
    if (values->key->reads == READS(ITEM_MACHINE) && !values->values.count &&
        !evaluate_for_all_machines(values, err))
        return false;
    uint32_t number = tuple_number(&values->inputs, input);
    if (!number)
        return fail_no_memory(err);
    if (number > values->values.count)
        return evaluate(values, input, width, value, err) &&
               (vector_push(&values->values, *value) || fail_no_memory(err));
    *value = values->values.items[number - 1];
    return true;
}

bool key_value_of_item(struct key_values *values, const uint64_t *fields, const char **value,
                       struct error *err)
{
    uint64_t input[KEYED_FIELD_COUNT] = {0};
    for (enum item_field field = 0; field < KEYED_FIELD_COUNT; field++)
        if (values->key->reads & READS(field))
            input[field] = fields[field];
    return look_up(values, input, COUNT_OF(input), value, err);
}

bool key_value_of_frame(struct key_values *values, int64_t symbol_id, const char *file,
                        const char **value, struct error *err)
{
    uint64_t input[] = {symbol_id, word_of_text(file)};
    return look_up(values, input, COUNT_OF(input), value, err);
}

void key_values_deinit(struct key_values *values)
{
    sqlite3_finalize(values->query.statement);
    tuple_table_deinit(&values->inputs);
    vector_free(&values->values);
}
