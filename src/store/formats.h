// Presents a database of any released format as today's tables, by a WITH clause that shadows those
// that differ. Nothing is created in the connection, and a printed query runs in any SQLite.
//
// A new table or column needs nothing here: in older files it is empty or NULL, unless
// sql/store/inferred.txt says better. A column that a user has added is left out.
#pragma once

#include "base/text.h"
#include "store/store.h"
#include "tables/tables.h"

// Appends, for a WITH clause, the tables that differ and `symbol_facts`. With a `schema`, under
// which the database is attached to another, it is all of them.
bool store_present(const struct store *store, const char *schema, struct text *tables,
                   struct error *err);

// Checks and presents the main database of `store->db`, under `schema` as above.
bool store_begin(struct store *store, const char *schema, struct error *err);

// Whether the store's own clause has the table.
bool store_shadows(const struct store *store, enum table table);

// Refuses a view or a virtual table under a table's name, since reading that might never end.
bool store_check_tables(const struct store *store, struct error *err);

// The latest format whose tables the database has, whatever its header says; 0 for none.
bool store_guess_format(const struct store *store, int64_t *format, struct error *err);
