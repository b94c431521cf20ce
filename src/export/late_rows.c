#include "export/late_rows.h"

bool late_samples_add(struct late_samples *late, uint32_t ticket, struct late_sample sample,
                      struct error *err)
{
    while (late->by_ticket.count <= ticket)
        if (!vector_push(&late->by_ticket, (struct late_sample){0}))
            return fail_no_memory(err);
    late->by_ticket.items[ticket] = sample;
    return true;
}

bool late_rows_add(struct late_rows *rows, int64_t *row, struct error *err)
{
    if (LIKELY(!rows->queue.count && rows->settle(rows->context, row)))
        return row_batch_add(&rows->batch, row, rows->width, err);
    return vector_append(&rows->queue, row, rows->width) || fail_no_memory(err);
}

bool late_rows_flush(struct late_rows *rows, struct error *err)
{
    for (; rows->written < rows->queue.count; rows->written += rows->width) {
        int64_t *row = rows->queue.items + rows->written;
        if (!rows->settle(rows->context, row))
            break;
        if (!row_batch_add(&rows->batch, row, rows->width, err))
            return false;
    }
    if (rows->written > rows->queue.count / 2) {
        rows->queue.count -= rows->written;
        memmove(rows->queue.items, rows->queue.items + rows->written,
                rows->queue.count * sizeof *rows->queue.items);
        rows->written = 0;
    }
    return true;
}

void late_rows_deinit(struct late_rows *rows)
{
    row_batch_deinit(&rows->batch);
    vector_free(&rows->queue);
}
