#include "sqlite/row_window.h"

#include "base/containers/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    WINDOW_ROWS = 1 << 17, // a stack of 30 new calls in each of 4,000 threads that take turns
    STEP_ROWS = 1 << 10,   // the window moves by this many, so a step never wraps round the ring
};

static int64_t *place_of(const struct row_window *window, uint64_t id)
{
    return window->rows + id % WINDOW_ROWS * window->column_count;
}

static bool write_step(struct row_window *window, struct error *err)
{
    size_t width = window->column_count;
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

bool row_window_add(struct row_window *window, const int64_t *row, bool *late, struct error *err)
{
    uint64_t id = (uint64_t)row[0];
    size_t row_size = window->column_count * sizeof *row;
    *late = row[0] <= 0 || id < window->first_id;
    if (*late)
        return true;
    size_t size = WINDOW_ROWS * row_size;
    if (!window->rows && !(window->rows = prefer_huge_pages(calloc(size, 1), size)))
        return fail_no_memory(err);
    if (id - window->first_id >= WINDOW_ROWS &&
        !move_to(window, id - id % STEP_ROWS + STEP_ROWS - WINDOW_ROWS, err))
        return false;
    int64_t *place = place_of(window, id);
    *late = *place;
    if (!*late)
        memcpy(place, row, row_size);
    return true;
}

bool row_window_finish(struct row_window *window, struct error *err)
{
    bool ok = !window->rows || move_to(window, window->first_id + WINDOW_ROWS, err);
    row_window_deinit(window);
    return ok;
}

void row_window_deinit(struct row_window *window)
{
    free(window->rows);
    window->rows = NULL;
}
