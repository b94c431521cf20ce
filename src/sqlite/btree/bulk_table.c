#include "sqlite/btree/bulk_table.h"

#include "sqlite/btree/id_keys.h"
#include "sqlite/btree/key_runs.h"
#include "sqlite/btree/table_rows.h"

enum {
    KEYS_IN_A_RUN = 1 << 20, // 16 MiB, and as much again while they are sorted
};

struct bulk_index {
    size_t column;
    struct btree tree;
    struct id_keys ids; // hold the keys until one does not fit; then `unsorted` takes over
    VECTOR(struct sort_pair) unsorted;
    struct key_runs runs;
};

struct bulk_table {
    const char *name;
    struct page_file *file;
    enum key_order order;
    size_t column_count;
    uint64_t row_count;
    bool finished;
    struct btree tree;
    struct text scratch;
    VECTOR(struct bulk_index) indexes;
};

// A broken rule is the program's fault, but would make a damaged file if it were let through.
static bool fail_misuse(const struct bulk_table *table, const char *fault, struct error *err)
{
    return FAIL(err, ERROR_OUTPUT, "%s: internal error: table %s %s",
                table->file->output->destination.path, table->name, fault);
}

static bool check_shape(const struct bulk_table *table, size_t column_count, struct error *err)
{
    if (table->finished)
        return fail_misuse(table, "got a row after its end", err);
    return column_count == table->column_count ||
           fail_misuse(table, "got a row with the wrong number of columns", err);
}

static bool check_ids(const struct bulk_table *table, const int64_t *rows, size_t row_count,
                      struct error *err)
{
    bool ascend = !table->row_count || rows[0] > table->tree.last_key.rowid;
    for (size_t i = 1, width = table->column_count; i < row_count; i++)
        ascend &= rows[i * width] > rows[(i - 1) * width];
    return ascend || fail_misuse(table, "got ids that do not ascend", err);
}

static bool spill_keys(struct bulk_index *index, struct error *err)
{
    size_t count = index->unsorted.count;
    index->unsorted.count = 0;
    return key_runs_add(&index->runs, index->tree.file->output, index->unsorted.items, count, err);
}

static inline bool add_unsorted(struct bulk_index *index, struct btree_key key, struct error *err)
{
    return (index->unsorted.count < KEYS_IN_A_RUN || spill_keys(index, err)) &&
           (vector_push(&index->unsorted, pair_of_key(key)) || fail_no_memory(err));
}

static struct btree_key key_in(struct integer_rows rows, size_t index, size_t column)
{
    const int64_t *row = rows.values + index * rows.column_count;
    return (struct btree_key){row[column], row[0]};
}

static bool add_unordered(struct bulk_index *index, struct integer_rows rows, size_t column,
                          struct error *err)
{
    size_t taken = index->unsorted.count ? 0 : id_keys_take(&index->ids, rows, column);
    if (taken == rows.count)
        return true;
    for (size_t i = 0; i < index->ids.values.count; i++)
        if (!add_unsorted(index, id_keys_at(&index->ids, i), err))
            return false;
    vector_free(&index->ids.values);
    for (; taken < rows.count; taken++)
        if (!add_unsorted(index, key_in(rows, taken, column), err))
            return false;
    return true;
}

static bool index_rows(const struct bulk_table *table, struct bulk_index *index,
                       struct integer_rows rows, size_t column, struct error *err)
{
    if (table->order == KEYS_UNORDERED)
        return add_unordered(index, rows, column, err);
    for (size_t i = 0; i < rows.count; i++) {
        struct btree_key key = key_in(rows, i, column);
        if (UNLIKELY(key.value < index->tree.last_key.value) && index->tree.cells.count)
            return fail_misuse(table, "got index keys out of order", err);
        if (!btree_add_index_entry(&index->tree, key, err))
            return false;
    }
    return true;
}

bool bulk_table_write_integer_rows(struct bulk_table *table, const int64_t *values,
                                   size_t column_count, size_t row_count, struct error *err)
{
    if (!row_count)
        return true;
    if (!check_shape(table, column_count, err) || !check_ids(table, values, row_count, err))
        return false;
    struct integer_rows rows = {values, column_count, row_count};
    vector_each (index, &table->indexes)
        if (!index_rows(table, index, rows, index->column, err))
            return false;
    table->row_count += row_count;
    return table_rows_add_integers(&table->tree, values, column_count, row_count, err);
}

bool bulk_table_write_row(struct bulk_table *table, const struct cell *cells, size_t column_count,
                          struct error *err)
{
    if (!check_shape(table, column_count, err))
        return false;
    if (cells[0].type != CELL_INTEGER)
        return fail_misuse(table, "got an id that is not an integer", err);
    if (!check_ids(table, &cells[0].integer, 1, err))
        return false;
    vector_each (index, &table->indexes) {
        const struct cell *key = &cells[index->column];
        if (key->type != CELL_INTEGER)
            return fail_misuse(table, "got an index key that is not an integer", err);
        int64_t row[] = {cells[0].integer, key->integer};
        if (!index_rows(table, index, (struct integer_rows){row, COUNT_OF(row), 1}, 1, err))
            return false;
    }
    table->row_count++;
    return table_rows_add(&table->tree, cells, column_count, &table->scratch, err);
}

// The sort is stable, which leaves equal values in the order of their rowids.
static bool finish_index(struct bulk_index *index, struct error *err)
{
    if (!id_keys_write(&index->ids, &index->tree, err))
        return false;
    vector_free(&index->ids.values);
    if (index->runs.has_file &&
        !(spill_keys(index, err) && key_runs_merge(&index->runs, &index->tree, err)))
        return false;
    key_runs_deinit(&index->runs);
    if (!sort_pairs(index->unsorted.items, index->unsorted.count))
        return fail_no_memory(err);
    vector_each (pair, &index->unsorted)
        if (!btree_add_index_entry(&index->tree, key_of_pair(*pair), err))
            return false;
    vector_free(&index->unsorted);
    return btree_finish(&index->tree, err);
}

static void free_buffers(struct bulk_table *table)
{
    vector_each (index, &table->indexes) {
        btree_deinit(&index->tree);
        vector_free(&index->ids.values);
        vector_free(&index->unsorted);
        key_runs_deinit(&index->runs);
    }
    vector_free(&table->indexes);
    btree_deinit(&table->tree);
    text_deinit(&table->scratch);
}

bool bulk_table_finish(struct bulk_table *table, struct error *err)
{
    if (!table->finished && table->row_count) {
        vector_each (index, &table->indexes)
            if (!finish_index(index, err))
                return false;
        if (!btree_finish(&table->tree, err))
            return false;
    }
    table->finished = true;
    free_buffers(table);
    return true;
}

uint64_t bulk_table_row_count(const struct bulk_table *table)
{
    return table->row_count;
}

static bool add_index(struct bulk_table *table, int column, uint32_t root, struct error *err)
{
    if (column < 0)
        return fail_misuse(table, "has an index that is not on one column", err);
    if (!vector_push(&table->indexes, (struct bulk_index){.column = (size_t)column}))
        return fail_no_memory(err);
    struct bulk_index *index = &table->indexes.items[table->indexes.count - 1];
    return btree_init(&index->tree, table->file, BTREE_INDEX, root, err);
}

static bool open_trees(struct bulk_table *table, struct connection *connection, struct error *err)
{
    sqlite3_stmt *trees = connection_prepare(
        connection, err,
        "SELECT type = 'table', rootpage, (SELECT iif(count(*) = 1, cid, -1) FROM "
        "pragma_index_info(own.name)) FROM sqlite_master AS own WHERE tbl_name = %Q",
        table->name);
    bool ok = trees;
    int result = SQLITE_DONE;
    while (ok && (result = sqlite3_step(trees)) == SQLITE_ROW) {
        uint32_t root = (uint32_t)sqlite3_column_int64(trees, 1);
        if (sqlite3_column_int(trees, 0))
            ok = btree_init(&table->tree, table->file, BTREE_TABLE, root, err);
        else
            ok = add_index(table, sqlite3_column_int(trees, 2), root, err);
    }
    ok = ok && (result == SQLITE_DONE || connection_fail(connection, result, err));
    sqlite3_finalize(trees);
    return ok;
}

static bool keep_row(struct bulk_table *table, sqlite3_stmt *row, struct error *err)
{
    struct cell cells[MAX_TABLE_COLUMNS] = {0};
    for (int i = 0; i < (int)table->column_count; i++)
        cells[i] = cell_of(sqlite3_column_value(row, i));
    return bulk_table_write_row(table, cells, table->column_count, err);
}

// The roots will be overwritten, so what they hold becomes the start of the new trees.
static bool keep_rows(struct bulk_table *table, struct connection *connection, struct error *err)
{
    sqlite3_stmt *rows =
        connection_prepare(connection, err, "SELECT * FROM \"%w\" ORDER BY rowid", table->name);
    if (!rows)
        return false;
    table->column_count = (size_t)sqlite3_column_count(rows);
    bool ok =
        table->column_count <= MAX_TABLE_COLUMNS || fail_misuse(table, "has too many columns", err);
    int result = SQLITE_DONE;
    while (ok && (result = sqlite3_step(rows)) == SQLITE_ROW)
        ok = keep_row(table, rows, err);
    ok = ok && (result == SQLITE_DONE || connection_fail(connection, result, err));
    sqlite3_finalize(rows);
    return ok;
}

struct bulk_table *bulk_table_create(struct connection *connection, struct page_file *file,
                                     const char *name, enum key_order order, struct error *err)
{
    struct bulk_table *table = malloc(sizeof *table);
    if (!table)
        return null_for_no_memory(err);
    *table = (struct bulk_table){.name = name, .file = file, .order = order};
    if (open_trees(table, connection, err) && keep_rows(table, connection, err))
        return table;
    bulk_table_destroy(table);
    return NULL;
}

void bulk_table_destroy(struct bulk_table *table)
{
    if (table)
        free_buffers(table);
    free(table);
}
