// Encodes rows as the cells of a table's b-tree. A row's first column is its rowid, which is the
// cell's key and is stored as NULL in the record.
#pragma once

#include "base/text.h"
#include "sqlite/btree/btree.h"
#include "tables/row_sink.h"

enum {
    // A row of this many integers has a one-byte header size, and fits in the smallest page.
    MAX_TABLE_COLUMNS = 50
};

bool table_rows_add_integers(struct btree *tree, const int64_t *values, size_t column_count,
                             size_t row_count, struct error *err);

// `scratch` is working memory, kept between calls.
bool table_rows_add(struct btree *tree, const struct cell *cells, size_t column_count,
                    struct text *scratch, struct error *err);
