#include "tables/row_writing.h"

#include "base/containers/arena.h"
#include "base/utf8.h"

#include <stdlib.h>

// A task must be worth waking a thread for; without one, a buffer should stay in the cache.
enum {
    VALUES_FOR_A_TASK = 100 * 1024,
    VALUES_IN_PLACE = 8 * 1024,
};

static bool check_width(enum table table, size_t count, struct error *err)
{
    const struct table_description *described = table_describe(table);
    return count == described->column_count ||
           FAIL(err, ERROR_OUTPUT,
                "internal error: table %s has %zu columns, but was given a row of %zu",
                described->name, described->column_count, count);
}

static bool repair_text(struct cell *cell, struct arena *copies)
{
    struct text valid = {0};
    text_append_utf8(&valid, cell->bytes, cell->length);
    cell->bytes = valid.failed ? NULL : arena_copy_text(copies, valid.bytes, valid.length);
    cell->length = valid.length;
    text_deinit(&valid);
    return cell->bytes;
}

bool write_cells(struct row_sink *sink, enum table table, struct cell *cells, size_t count,
                 struct error *err)
{
    struct arena copies = {0};
    bool ok = check_width(table, count, err);
    for (size_t i = 0; ok && i < count; i++)
        if (cells[i].type == CELL_TEXT && !utf8_is_valid(cells[i].bytes, cells[i].length))
            ok = repair_text(&cells[i], &copies) || fail_no_memory(err);
    ok = ok && sink->write_row(sink, table, cells, count, err);
    arena_deinit(&copies);
    return ok;
}

static void write_spelled_out(struct row_batch *batch)
{
    size_t count = batch->column_count;
    struct cell *cells = calloc(count, sizeof *cells);
    bool ok = cells || fail_no_memory(&batch->error);
    for (size_t start = 0; ok && start < batch->written; start += count) {
        // In place: a cell built on the stack and then copied stalls on its narrow stores.
        for (size_t i = 0; i < count; i++) {
            cells[i].type = CELL_INTEGER;
            cells[i].integer = batch->writing[start + i];
        }
        batch->spell_out(cells);
        ok = batch->sink->write_row(batch->sink, batch->table, cells, count, &batch->error);
    }
    free(cells);
}

static void write_buffer(void *argument)
{
    struct row_batch *batch = argument;
    if (batch->spell_out)
        write_spelled_out(batch);
    else
        batch->sink->write_integer_rows(batch->sink, batch->table, batch->writing,
                                        batch->column_count, batch->written / batch->column_count,
                                        &batch->error);
}

static bool wait_for_write(struct row_batch *batch, struct error *err)
{
    return task_succeeds(&batch->task, &batch->error, err);
}

static bool hand_over(struct row_batch *batch, struct error *err)
{
    if (!wait_for_write(batch, err))
        return false;
    if (!batch->filled)
        return true;
    int64_t *spare = batch->writing;
    batch->writing = batch->filling;
    batch->written = batch->filled;
    batch->filling = spare;
    batch->filled = 0;
    task_start(&batch->task, batch->workers, write_buffer, batch);
    return true;
}

bool row_batch_make_room(struct row_batch *batch, size_t column_count, struct error *err)
{
    if (!check_width(batch->table, column_count, err))
        return false;
    // Set once only, since a running task reads it.
    if (!batch->column_count)
        batch->column_count = column_count;
    if (!hand_over(batch, err))
        return false;
    size_t values = batch->workers ? VALUES_FOR_A_TASK : VALUES_IN_PLACE;
    values -= values % column_count;
    if (!batch->filling)
        batch->filling = malloc(values * sizeof *batch->filling);
    batch->capacity = batch->filling ? values : 0;
    return batch->filling || fail_no_memory(err);
}

bool row_batch_flush(struct row_batch *batch, struct error *err)
{
    return hand_over(batch, err) && wait_for_write(batch, err);
}

bool row_batch_finish(struct row_batch *batch, struct error *err)
{
    return row_batch_flush(batch, err) && batch->sink->end_table(batch->sink, batch->table, err);
}

void row_batch_deinit(struct row_batch *batch)
{
    task_abandon(&batch->task);
    free(batch->filling);
    free(batch->writing);
}
