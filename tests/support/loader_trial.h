// Gives the same rows to the bulk loader and to libsqlite3, and compares the results.
#pragma once

#include "sqlite/btree/bulk_table.h"
#include "support/scratch.h"

// A file that is being loaded, and a reference in memory with the same schema.
struct trial {
    const char *path;
    struct output_file output;
    struct connection connection;
    struct page_file pages;
    sqlite3 *reference, *loaded;
};

// One table of both.
struct twin {
    struct bulk_table *bulk;
    sqlite3_stmt *insert;
};

void trial_begin(struct trial *trial, struct scratch *scratch, unsigned page_size,
                 const char *schema);
// Checks the file's integrity. From here on it is `loaded`, opened as any user would open it.
void trial_publish(struct trial *trial);
void trial_end(struct trial *trial);

struct twin twin_open(struct trial *trial, const char *name, size_t column_count,
                      enum key_order order);
void twin_add_row(const struct twin *twin, const struct cell *cells, size_t column_count);
void twin_add_integer_rows(const struct twin *twin, const int64_t *values, size_t column_count,
                           size_t row_count);
void twin_close(const struct twin *twin);

void run_sql(sqlite3 *db, const char *sql);
int64_t select_number(sqlite3 *db, const char *sql);
void assert_sound(sqlite3 *db);
void assert_same_answer(const struct trial *trial, const char *sql);
