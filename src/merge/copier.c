// SQLite hands each row to an aggregate function of ours, which costs half as much as stepping to
// it and asking for its columns.
#include "merge/copier.h"

#include "base/containers/hash.h"

enum {
    MOST_COLUMNS = 32,
};

const struct copied_table copied_tables[] = {
    {TABLE_MACHINE_INFO, .names_machines = true},
    {TABLE_MACHINES, .names_machines = true},
    {.table = TABLE_DIAGNOSTICS},
    {TABLE_THREADS, .only_integers = true},
    {.table = TABLE_COMMS},
    {TABLE_COMM_THREADS, .only_integers = true},
    {TABLE_SAMPLES, .only_integers = true},
    {.table = TABLE_SAMPLE_FIELDS},
    {.table = TABLE_BRANCH_ENTRIES},
    {TABLE_CALLS, .only_integers = true},
    {TABLE_CONTEXT_SWITCHES, .only_integers = true},
    {.table = TABLE_WAITS},
    {.table = TABLE_SPANS},
    {.table = TABLE_PROCESSES},
    {TABLE_INSTRUCTIONS, .is_shared = true},
    {TABLE_SOURCE_FILES, .is_shared = true, .shared_by = "path"},
};
const size_t copied_table_count = COUNT_OF(copied_tables);

struct copy {
    struct copier *copier;
    struct merge_input *input;
    struct error *err;
    bool failed;
    struct reference {
        size_t column;
        enum table table;
    } references[MOST_COLUMNS];
    size_t reference_count, shared_by;
    int64_t previous_id; // in the input
};

// Gives the row its new ids, and returns its own, or ID_LEFT_OUT or ID_UNKNOWN.
static int64_t renumber(const struct copy *copy, int64_t *row)
{
    int64_t id = copy->copier->last_id + 1;
    uint64_t shift = (uint64_t)id - (uint64_t)row[0];
    for (size_t i = 0; i < copy->reference_count; i++) {
        int64_t *value = &row[copy->references[i].column];
        enum table table = copy->references[i].table;
        // The other row may be yet to come. It is of the same recording, and so moves as far.
        if (table == copy->copier->described->table)
            *value = *value ? (int64_t)(*value + shift) : 0;
        else if ((*value = id_mapping_find(&copy->input->ids[table], *value)) < 0)
            return *value;
    }
    return row[0] = id;
}

// For a shared table: whether another input, or another row of this one's, stood for the same.
static bool find_giver(struct copy *copy, const int64_t *row, sqlite3_value **values,
                       bool *is_other)
{
    size_t column = copy->references[0].column;
    uint64_t key = row[column];
    if (copy->shared_by) {
        struct cell text = cell_of(values[copy->shared_by]);
        key = hash_bytes(text.bytes, text.length, key);
    }
    uint64_t own = pack_u32(copy->input->number, (uint32_t)sqlite3_value_int64(values[column]));
    uint64_t giver = hash_table_number(&copy->copier->givers, key);
    *is_other = giver && giver != own;
    return giver || hash_table_add_number(&copy->copier->givers, key, own) ||
           fail_no_memory(copy->err);
}

static bool write_row(struct copy *copy, const int64_t *row, sqlite3_value **values, size_t count)
{
    struct copier *copier = copy->copier;
    copier->last_id++;
    if (copier->described->only_integers)
        return row_batch_add(&copier->batch, row, count, copy->err);

    struct cell cells[MOST_COLUMNS];
    for (size_t i = 0; i < count; i++) {
        cells[i] = cell_of(values[i]);
        cells[i].integer = row[i];
    }
    for (size_t i = 0; i < copy->reference_count; i++)
        if (cells[copy->references[i].column].type > CELL_INTEGER)
            return store_fail_damaged(copy->input->store, "an id is no number", copy->err);
    return write_cells(copier->batch.sink, copier->batch.table, cells, count, copy->err);
}

static bool copy_row(struct copy *copy, sqlite3_value **values, size_t count)
{
    int64_t row[MOST_COLUMNS] = {0};
    for (size_t i = 0; i < count; i++)
        row[i] = sqlite3_value_int64(values[i]);
    int64_t id = row[0], new_id = renumber(copy, row);
    if (id <= copy->previous_id)
        return store_fail_damaged(copy->input->store, "its rows are out of order", copy->err);
    copy->previous_id = id;
    if (new_id == ID_UNKNOWN)
        return store_fail_damaged(copy->input->store, "a row refers to one that is missing",
                                  copy->err);
    const struct copied_table *described = copy->copier->described;
    bool is_left_out = new_id == ID_LEFT_OUT;
    if (described->is_shared) {
        if (!is_left_out && !find_giver(copy, row, values, &is_left_out))
            return false;
    } else if (!id_mapping_add(&copy->input->ids[described->table], id, new_id)) {
        return fail_no_memory(copy->err);
    }
    return is_left_out || write_row(copy, row, values, count);
}

static void take_row(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct copy *copy = sqlite3_user_data(context);
    copy->failed = !copy_row(copy, values, (size_t)count);
    if (copy->failed)
        sqlite3_result_error_code(context, SQLITE_ABORT);
}

static void take_nothing(sqlite3_context *context)
{
    (void)context;
}

static bool copy_rows(struct copy *copy, const char *from, const char *columns)
{
    if (sqlite3_create_function(copy->input->store->db, "take_row", -1,
                                SQLITE_UTF8 | SQLITE_DIRECTONLY, copy, NULL, take_row,
                                take_nothing) != SQLITE_OK)
        return fail_no_memory(copy->err);
    // A failure of ours is told in `copy`, and SQLite's word for it is of no use.
    struct error of_sqlite;
    struct rows rows = rows_format(copy->input->store, &of_sqlite,
                                   "SELECT take_row(%s) FROM %s WHERE id > 0", columns, from);
    rows_next(&rows);
    if (rows_finish(&rows))
        return true;
    if (!copy->failed)
        *copy->err = of_sqlite;
    return false;
}

bool copier_copy(struct copier *copier, struct merge_input *input, struct error *err)
{
    const struct copied_table *described = copier->described;
    const struct table_description *table = table_describe(described->table);
    struct copy copy = {.copier = copier, .input = input, .err = err};
    // A machine goes where its machine_info went. Branch types have the same ids everywhere.
    if (described->table == TABLE_MACHINES)
        copy.references[copy.reference_count++] = (struct reference){0, TABLE_MACHINE_INFO};
    for (size_t i = 1; i < table->column_count; i++)
        if (table->targets[i] != TABLE_COUNT && table->targets[i] != TABLE_BRANCH_TYPES)
            copy.references[copy.reference_count++] = (struct reference){i, table->targets[i]};
    if (described->shared_by)
        copy.shared_by = table_find_column(described->table, described->shared_by);
    struct text columns = {0};
    for (size_t i = 0; i < table->column_count; i++)
        text_format(&columns, "%s%s", i ? ", " : "", table->columns[i]);
    bool ok = columns.failed ? fail_no_memory(err) : copy_rows(&copy, table->name, columns.bytes);
    text_deinit(&columns);
    return ok;
}
