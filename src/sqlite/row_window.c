#include "sqlite/row_window.h"

#include "base/containers/memory.h"
#include "sqlite/btree/table_rows.h"

#include <stdlib.h>
#include <string.h>

enum {
    WINDOW_ROWS = 1 << 17, // a stack of 30 new calls in each of 4,000 threads that take turns
    STEP_ROWS = 1 << 10,   // the window moves by this many, so a step never wraps round the ring
};

static int64_t *place_of(const struct row_window *window, uint64_t id)
{
    return window->rows + id % WINDOW_ROWS * window->shape->column_count;
}

static bool write_step(struct row_window *window, struct error *err)
{
    size_t width = window->shape->column_count;
    int64_t *run = place_of(window, window->first_id), *end = run + STEP_ROWS * width;
    window->first_id += STEP_ROWS;
    while (run < end) {
        size_t count = 0;
        while (run + count * width < end && run[count * width])
            count++;
        if (!bulk_table_write_integer_rows(window->table, run, width, count, err))
            return false;
        for (count = max_u64(count, 1); count--; run += width)
            *run = 0;
    }
    return true;
}

// `first_id` is a multiple of STEP_ROWS, and may lie any distance ahead.
static bool move_to(struct row_window *window, uint64_t first_id, struct error *err)
{
    for (uint64_t end = min_u64(first_id, window->first_id + WINDOW_ROWS); window->first_id < end;)
        if (!write_step(window, err))
            return false;
    window->first_id = first_id;
    return true;
}

static bool keep_late(struct row_window *window, const int64_t *row, struct error *err)
{
    struct connection *connection = window->connection;
    int width = (int)window->shape->column_count;
    if (!window->keep_late) {
        char marks[2 * MAX_TABLE_COLUMNS];
        for (size_t i = 0; i < sizeof marks; i++)
            marks[i] = "?,"[i % 2];
        if (!connection_run_format(connection, err,
                                   "CREATE TEMP TABLE late AS SELECT * FROM %s WHERE 0",
                                   window->shape->name) ||
            !(window->keep_late = connection_prepare(
                  connection, err, "INSERT INTO late VALUES (%.*s)", 2 * width - 1, marks)))
            return false;
    }
    for (int i = 0; i < width; i++)
        sqlite3_bind_int64(window->keep_late, i + 1, row[i]);
    sqlite3_step(window->keep_late);
    int result = sqlite3_reset(window->keep_late); // repeats the step's failure
    return result == SQLITE_OK || connection_fail(connection, result, err);
}

// A row whose id is taken counts as late, and so is refused in the end.
static bool add_row(struct row_window *window, const int64_t *row, struct error *err)
{
    uint64_t id = (uint64_t)row[0];
    if (row[0] <= 0 || id < window->first_id)
        return keep_late(window, row, err);
    if (id - window->first_id >= WINDOW_ROWS &&
        !move_to(window, id - id % STEP_ROWS + STEP_ROWS - WINDOW_ROWS, err))
        return false;
    int64_t *place = place_of(window, id);
    if (*place)
        return keep_late(window, row, err);
    memcpy(place, row, window->shape->column_count * sizeof *row);
    return true;
}

bool row_window_add(struct row_window *window, const int64_t *rows, size_t count, struct error *err)
{
    size_t width = window->shape->column_count, size = WINDOW_ROWS * width * sizeof *rows;
    bool ok = window->rows || (window->rows = prefer_huge_pages(calloc(size, 1), size)) ||
              fail_no_memory(err);
    for (; ok && count--; rows += width)
        ok = add_row(window, rows, err);
    return ok;
}

bool row_window_finish(struct row_window *window, struct error *err)
{
    bool ok = !window->rows || move_to(window, window->first_id + WINDOW_ROWS, err);
    free(window->rows);
    window->rows = NULL;
    return ok;
}

bool row_window_insert_late(struct row_window *window, struct error *err)
{
    return !window->keep_late ||
           connection_run_format(window->connection, err,
                                 "INSERT INTO %s SELECT * FROM late ORDER BY 1",
                                 window->shape->name);
}

void row_window_deinit(struct row_window *window)
{
    free(window->rows);
    sqlite3_finalize(window->keep_late);
    *window = (struct row_window){0};
}
