// A database's symbols in memory, by id, for patterns to choose from.
#pragma once

#include "base/containers/string_pool.h"
#include "naming/patterns.h"
#include "store/store.h"

// All zeros is an empty one, and it needs a deinit even after a failure.
struct symbol_list {
    struct named_symbol *items; // the name is NULL for an id that has no row
    size_t count;
    struct arena names;
    struct string_pool dsos;
};

bool symbol_list_load(struct symbol_list *list, const struct store *store, struct error *err);
void symbol_list_deinit(struct symbol_list *list);

static inline bool symbol_list_has(const struct symbol_list *list, int64_t id)
{
    return (uint64_t)id < list->count && list->items[id].function.name;
}

// A mark for each id, which is 1 for the functions that both patterns mean; NULL on failure. A NULL
// pattern means all. The caller frees the marks.
uint8_t *symbol_list_match(const struct symbol_list *list, const char *function, const char *dso,
                           struct error *err);
