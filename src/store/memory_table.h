// Lets a query read what cpquery holds in memory as a table, with no copy. Such a table has no
// index: a query should scan it once, or materialise it.
#pragma once

#include "base/containers/vector.h"
#include "store/store.h"

struct memory_table {
    const char *name;    // in the schema `temp`; needed only until it is created
    const char *columns; // with commas between them
    void *source;
    // A scan asks for row 0, then 1 and so on, and reads the cells of each row before the next.
    bool (*has_row)(void *source, size_t row);
    void (*give_cell)(void *source, size_t row, int column, sqlite3_context *result);
};

// `table` must stay in place for as long as queries read it.
bool memory_table_create(const struct store *store, struct memory_table *table, struct error *err);

// For give_cell. The text, which may be NULL, must outlast the query.
void give_text_or_number(sqlite3_context *result, const char *text, bool is_number);

// The usual kind, which keeps its rows: a word for each column. That is an integer, unless the
// column is declared TEXT, or DIGITS for an integer in text. Then it is a string, or NULL.
// All zeros is an empty one.
struct word_table {
    VECTOR(uint64_t) words; // row after row
    VECTOR(char) types;     // by column: the first letter of TEXT or DIGITS, or else I
    struct text columns;
    struct memory_table table;
};

bool word_table_add(struct word_table *table, const uint64_t *row, size_t width, struct error *err);
#define WORD_TABLE_ADD(table, err, ...) \
    word_table_add(table, (uint64_t[]){__VA_ARGS__}, COUNT_OF(((uint64_t[]){__VA_ARGS__})), err)
// `columns` has ", " between them, and is copied; NULL is a failure. The table and its strings must
// stay in place for as long as queries read them.
bool word_table_create(const struct store *store, struct word_table *table, const char *name,
                       const char *columns, struct error *err);
void word_table_deinit(struct word_table *table);

// A string as a word of a row or a tuple, and back.
static inline uint64_t word_of_text(const char *text)
{
    return (uintptr_t)text;
}

static inline const char *text_of_word(uint64_t word)
{
    return (const char *)(uintptr_t)word; // NOLINT(performance-no-int-to-ptr)
}
