// The one list of folders that may hold debug files, in the order of the search. Programs, dwz's
// shared files and kernels each have their own file names within them.
#pragma once

#include "symbols/find/search.h"

#define SYSTEM_DEBUG_TREE "/usr/lib/debug"

enum debug_place_kind {
    DEBUG_PLACE_CACHE, // perf's build-id cache
    DEBUG_PLACE_SYMFS_CACHE,
    DEBUG_PLACE_FOLDER, // a --debug-dir
    DEBUG_PLACE_GUEST_ROOT,
    DEBUG_PLACE_SYMFS,
    DEBUG_PLACE_OWN_ROOT,
};

// `root` and `tree` together name the folder that has a .build-id. All zeros is before the first.
struct debug_place {
    enum debug_place_kind kind;
    const char *root, *tree;
    size_t next;
};

// Steps to the next place, or gives false. `guest_root` may be NULL.
bool debug_place_next(struct debug_place *place, const struct symbol_search *search,
                      const char *guest_root);

// As in perf, another machine's root takes the place of this one's, so that the result is the same
// wherever its recording is exported.
static inline bool may_use_own_root(const struct symbol_search *search)
{
    return !search->symfs || !search->recorded_elsewhere;
}
