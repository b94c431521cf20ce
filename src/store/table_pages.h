// Reads a table of integers straight from the file's pages, in the order of its ids. That is
// several times faster than stepping through a query, which costs a call for every cell.
//
// It is only a short cut. It stops at the first thing that an export would not have written, be
// that text, damage, a write-ahead log or an open edit, and leaves the rest to SQL, which reads or
// refuses it.
#pragma once

#include "base/containers/string_pool.h"
#include "store/store.h"

enum {
    MOST_PAGE_COLUMNS = 12,
};

// `cells` has the columns that were asked for, in that order; NULL reads as 0.
typedef bool page_row_visitor(void *context, int64_t id, const int64_t *cells, struct error *err);

// `columns` ends with a NULL. *last_id becomes that of the last row visited, or 0: the caller goes
// on with `WHERE id > *last_id`. Row 0 is left out.
bool table_pages_read(const struct store *store, const char *table, const char *const *columns,
                      page_row_visitor *visit, void *context, int64_t *last_id, struct error *err);
// The same, and then the rest by SQL.
bool table_read(const struct store *store, const char *table, const char *const *columns,
                page_row_visitor *visit, void *context, struct error *err);
// The same, but the first `text_count` columns are short texts, of which there are few. Their cells
// are the addresses of strings in `texts`; NULL reads as an empty one.
bool table_read_texts(const struct store *store, const char *table, const char *const *columns,
                      size_t text_count, struct string_pool *texts, page_row_visitor *visit,
                      void *context, struct error *err);
