#include "merge/source.h"

void source_deinit(struct source *source)
{
    for (size_t i = 0; i < TABLE_COUNT; i++)
        id_mapping_deinit(&source->ids[i]);
    vector_free(&source->recordings);
}

struct rows source_rows(const struct source *source, struct error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *query = sqlite3_vmprintf(format, arguments);
    va_end(arguments);

    struct rows rows = rows_start(source->store, query, err);
    sqlite3_free(query);
    return rows;
}

bool source_fail_damaged(struct rows *rows, const char *cause)
{
    rows->failed = true;
    return store_fail_damaged(rows->store, cause, rows->err);
}

int64_t source_refer(const struct source *source, struct rows *rows, int column, enum table table)
{
    int64_t id = id_mapping_find(&source->ids[table], rows_integer(rows, column));
    return id != ID_UNKNOWN ? id : source_fail_damaged(rows, "a row refers to one that is missing");
}

void source_share(struct source *source, struct rows *rows, enum table table, uint32_t new_id)
{
    struct id_mapping *map = &source->ids[table];
    if (!new_id)
        rows->failed = true;
    else if ((uint64_t)rows_integer(rows, 0) != map->shared.count + 1)
        source_fail_damaged(rows, "a table lacks some of its rows");
    else if (!vector_push(&map->shared, new_id))
        rows->failed = !fail_no_memory(rows->err);
}

struct cell cell_of(sqlite3_value *value)
{
    int type = sqlite3_value_type(value);
    if (type == SQLITE_NULL || type == SQLITE_INTEGER)
        return optional_integer_cell(type == SQLITE_INTEGER, sqlite3_value_int64(value));
    const char *bytes = sqlite3_value_blob(value); // NULL if it is empty
    return (struct cell){.type = type == SQLITE_BLOB ? CELL_BLOB : CELL_TEXT,
                         .bytes = bytes ? bytes : "",
                         .length = bytes ? (size_t)sqlite3_value_bytes(value) : 0};
}
