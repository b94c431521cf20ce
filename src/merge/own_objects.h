// What a user has added to a database, which an append must not lose.
#pragma once

#include "store/store.h"

// Copies the tables, views, indexes and triggers that `to`, a finished database, does not have.
// Fails if one cannot be kept, or if one of our tables has been given a column.
bool copy_own_objects(const struct store *from, sqlite3 *to, struct error *err);
