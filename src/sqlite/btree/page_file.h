// Adds pages to a database that libsqlite3 has created, and leaves alone meanwhile. This is all
// that the bulk loader's tables share: each takes a run of page numbers, with one atomic addition,
// when it has the pages to fill it. So every page is in use, and no thread waits for another.
#pragma once

#include "sqlite/output_file.h"

struct page_file {
    const struct output_file *output;
    size_t page_size;
    uint64_t lock_slot;
    // Slots are the pages that can hold data, counted from 0. They pass over the page at 1 GiB,
    // which SQLite keeps for its locks.
    atomic_uint_least64_t slot_count;
};

// No transaction may be writing to the database, from now until page_file_finish.
bool page_file_init(struct page_file *file, const struct output_file *output, struct error *err);

// Returns the first of `count` slots, all of which must then be written.
static inline uint64_t page_file_reserve(struct page_file *file, size_t count)
{
    return atomic_fetch_add(&file->slot_count, count);
}

static inline uint32_t page_file_number(const struct page_file *file, uint64_t slot)
{
    return (uint32_t)(slot + 1 + (slot >= file->lock_slot));
}

bool page_file_write(const struct page_file *file, uint64_t slot, const uint8_t *pages,
                     size_t count, struct error *err);

// Overwrites a page that libsqlite3 made.
bool page_file_replace(const struct page_file *file, uint32_t number, const uint8_t *page,
                       struct error *err);

// Updates the header. libsqlite3 then sees the change, as it would see another process's, when it
// next begins a transaction.
bool page_file_finish(const struct page_file *file, struct error *err);
