// For SQL that a user wrote, which must run as it is.
#pragma once

#include "store/store.h"

// Makes today's views, and those of today's tables that the file has in another form, as temporary
// views. Whatever the file's own views of those names say is not run. Only once for a store, and
// not for a borrowed one.
bool store_create_views(const struct store *store, struct error *err);

// Appends a WITH clause of today's views that `query` needs, or nothing. Inside another query they
// hide its tables of the same names, and need no view in the file.
void store_append_views(const char *query, struct text *sql);
