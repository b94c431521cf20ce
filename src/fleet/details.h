// The table `details`: named values for the rows of other tables, which keep the columns that they
// were released with.
#pragma once

#include "base/containers/string_pool.h"
#include "fleet/server.h"

#define THINNED_DETAIL "thinned " // and the event's name

// Appends a row. There is none for NULL.
void put_detail(struct text *rows, struct content_key key, uint64_t day, const char *name,
                const char *value);

// All zeros has none.
struct details {
    struct hash_table values; // by the numbers of the key and of the name
    struct hash_table names;  // their numbers, by the pooled name
    struct string_pool strings;
};

// Fails unless all that these keys have come.
bool details_fetch(struct details *details, struct server *server, const struct tuple_table *keys,
                   struct error *err);
void details_deinit(struct details *details);

// By the key's number. NULL if there is none.
struct cell detail_text(const struct details *details, uint32_t number, const char *name);
struct cell detail_number(const struct details *details, uint32_t number, const char *name);
