// Rows that refer to samples whose deferred chain has not come yet.
//
// Waits and spans need their events in the order of time, so they take such a sample when it is
// announced, with its negated ticket for an id. A row that holds one queues here until the sample
// has its id and its path, and so do the rows after it.
#pragma once

#include "base/containers/vector.h"
#include "tables/row_writing.h"

struct late_sample {
    int64_t id; // 0 until it has come
    uint32_t path;
};

// All zeros is an empty list.
struct late_samples {
    VECTOR(struct late_sample) by_ticket;
};

bool late_samples_add(struct late_samples *late, uint32_t ticket, struct late_sample sample,
                      struct error *err);

// Turns a ticket into the sample's id, and sets its path unless `path` is NULL. False if the sample
// is still to come.
static inline bool late_samples_settle(const struct late_samples *late, int64_t *id, int64_t *path)
{
    if (LIKELY(*id >= 0))
        return true;
    if ((size_t)(-*id) >= late->by_ticket.count || !late->by_ticket.items[-*id].id)
        return false;
    if (path)
        *path = late->by_ticket.items[-*id].path;
    *id = late->by_ticket.items[-*id].id;
    return true;
}

// Set the first four fields, and leave the rest zero.
struct late_rows {
    struct row_batch batch;
    size_t width;
    bool (*settle)(void *context, int64_t *row); // false while the row must wait
    void *context;

    VECTOR(int64_t) queue;
    size_t written; // values of the queue
};

bool late_rows_add(struct late_rows *rows, int64_t *row, struct error *err);
// Writes the rows that need wait no longer.
bool late_rows_flush(struct late_rows *rows, struct error *err);
void late_rows_deinit(struct late_rows *rows);

// For a batch's spell_out.
static inline void make_null_if(struct cell *cell, int64_t absent)
{
    if (cell->integer == absent)
        cell->type = CELL_NULL;
}
