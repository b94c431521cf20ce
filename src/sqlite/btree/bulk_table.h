// The bulk loader: fills a table and its indexes by writing finished pages, at a small part of the
// cost of INSERT. It learns their shape from the schema, and knows nothing of what they hold.
//
// The table's first column is its INTEGER PRIMARY KEY, and ids ascend. Each index is on one column,
// in ascending order, and that column holds only integers. Values are stored as they are given:
// there is no type affinity and no constraint. Different tables may be filled from different
// threads at once.
#pragma once

#include "sqlite/btree/page_file.h"
#include "sqlite/connection.h"
#include "tables/row_sink.h"

struct bulk_table;

enum key_order {
    KEYS_UNORDERED, // sorted when the table ends; those of a large one wait on disk
    KEYS_ORDERED,   // no indexed column ever decreases, so memory does not grow
};

// Rows that the table has already are kept. They must all lie in its root page. `name` is borrowed.
struct bulk_table *bulk_table_create(struct connection *connection, struct page_file *file,
                                     const char *name, enum key_order order, struct error *err);
void bulk_table_destroy(struct bulk_table *table);

bool bulk_table_write_row(struct bulk_table *table, const struct cell *cells, size_t column_count,
                          struct error *err);
bool bulk_table_write_integer_rows(struct bulk_table *table, const int64_t *values,
                                   size_t column_count, size_t row_count, struct error *err);

// Writes what is left and frees the buffers. A second call does nothing.
bool bulk_table_finish(struct bulk_table *table, struct error *err);

uint64_t bulk_table_row_count(const struct bulk_table *table);
