#include "symbols/find/debug_places.h"

bool debug_place_next(struct debug_place *place, const struct symbol_search *search,
                      const char *guest_root)
{
    const char *own_root = may_use_own_root(search) ? search->system_root : NULL;
    const struct {
        const char *const *roots;
        size_t count;
        const char *tree;
    } kinds[] = {
        [DEBUG_PLACE_CACHE] = {&search->buildid_dir, 1, ""},
        [DEBUG_PLACE_SYMFS_CACHE] = {&search->symfs, 1, "/.debug"},
        [DEBUG_PLACE_FOLDER] = {search->debug_dirs, search->debug_dir_count, ""},
        [DEBUG_PLACE_GUEST_ROOT] = {&guest_root, 1, SYSTEM_DEBUG_TREE},
        [DEBUG_PLACE_SYMFS] = {&search->symfs, 1, SYSTEM_DEBUG_TREE},
        [DEBUG_PLACE_OWN_ROOT] = {&own_root, 1, SYSTEM_DEBUG_TREE},
    };
    for (; place->kind < COUNT_OF(kinds); place->kind++, place->next = 0) {
        place->tree = kinds[place->kind].tree;
        while (place->next < kinds[place->kind].count)
            if ((place->root = kinds[place->kind].roots[place->next++]))
                return true;
    }
    return false;
}
