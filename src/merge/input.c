#include "merge/input.h"

void merge_input_deinit(struct merge_input *input)
{
    for (size_t i = 0; i < TABLE_COUNT; i++)
        id_mapping_deinit(&input->ids[i]);
    vector_free(&input->recordings);
}

struct rows merge_input_rows(const struct merge_input *input, struct error *err, const char *format,
                             ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *query = sqlite3_vmprintf(format, arguments);
    va_end(arguments);

    struct rows rows = rows_start(input->store, query, err);
    sqlite3_free(query);
    return rows;
}

bool merge_input_fail_damaged(struct rows *rows, const char *cause)
{
    rows->failed = true;
    return store_fail_damaged(rows->store, cause, rows->err);
}

int64_t merge_input_refer(const struct merge_input *input, struct rows *rows, int column,
                          enum table table)
{
    int64_t id = id_mapping_find(&input->ids[table], rows_integer(rows, column));
    return id != ID_UNKNOWN ? id
                            : merge_input_fail_damaged(rows, "a row refers to one that is missing");
}

void merge_input_share(struct merge_input *input, struct rows *rows, enum table table,
                       uint32_t new_id)
{
    struct id_mapping *map = &input->ids[table];
    if (!new_id)
        rows->failed = true;
    else if ((uint64_t)rows_integer(rows, 0) != map->shared.count + 1)
        merge_input_fail_damaged(rows, "a table lacks some of its rows");
    else if (!vector_push(&map->shared, new_id))
        rows->failed = !fail_no_memory(rows->err);
}
