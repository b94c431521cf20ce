#include "query/group/key_values.h"

#include "store/sql_text.h"

// `source` takes the input as its parameters, of which the last is text.
static bool evaluate(struct key_values *values, const char *source, const uint64_t *input,
                     size_t width, struct error *err)
{
    struct rows *query = &values->query;
    if (!query->statement) {
        struct text sql = {0};
        text_format(&sql, "SELECT %s FROM %s", values->key->sql, source);
        *query = rows_start(&values->selection->store, sql_string(&sql), err);
        text_deinit(&sql);
    }
    int last = (int)width - 1;
    if (query->failed)
        return false;
    sqlite3_reset(query->statement);
    for (int i = 0; i < last; i++)
        sqlite3_bind_int64(query->statement, i + 1, (int64_t)input[i]);
    sqlite3_bind_text(query->statement, last + 1, text_of_word(input[last]), -1, SQLITE_STATIC);
    if (!rows_next(query))
        return false;
    bool is_null = sqlite3_column_type(query->statement, 0) == SQLITE_NULL;
    const char *value = is_null ? NULL : string_pool_intern(values->texts, rows_text(query, 0));
    return ((is_null || value) && sqlite3_errcode(query->store->db) != SQLITE_NOMEM &&
            vector_push(&values->values, value)) ||
           fail_no_memory(err);
}

static bool look_up(struct key_values *values, const char *source, const uint64_t *input,
                    size_t width, const char **value, struct error *err)
{
    values->inputs.width = width;
    uint32_t number = tuple_number(&values->inputs, input);
    if (!number)
        return fail_no_memory(err);
    if (number > values->values.count && !evaluate(values, source, input, width, err))
        return false;
    *value = values->values.items[number - 1];
    return true;
}

bool key_value_of_item(struct key_values *values, const uint64_t *fields, const char **value,
                       struct error *err)
{
    uint64_t input[ITEM_FIELD_COUNT];
    for (enum item_field field = 0; field < ITEM_FIELD_COUNT; field++)
        input[field] = values->key->reads >> field & 1 ? fields[field] : 0;
    return look_up(values,
                   "(SELECT ? AS machine_id, ? AS thread_id, ? AS comm_id, ? AS cpu, ? AS time, ? "
                   "AS state) AS item",
                   input, COUNT_OF(input), value, err);
}

bool key_value_of_frame(struct key_values *values, int64_t symbol_id, const char *file,
                        const char **value, struct error *err)
{
    uint64_t input[] = {symbol_id, word_of_text(file)};
    return look_up(values, "(SELECT ? AS symbol_id, ? AS file) AS frame", input, COUNT_OF(input),
                   value, err);
}

void key_values_deinit(struct key_values *values)
{
    sqlite3_finalize(values->query.statement);
    tuple_table_deinit(&values->inputs);
    vector_free(&values->values);
}

void give_key_value(const struct key *key, const char *value, sqlite3_context *result)
{
    if (value && key->is_number)
        sqlite3_result_int64(result, strtoll(value, NULL, 10));
    else
        sqlite3_result_text(result, value, -1, SQLITE_STATIC);
}
