// An inlined call lies within its caller and comes after it in the tree, so laying each scope's
// ranges over the earlier ones leaves the innermost on top. dwarf_getscopes would scan the unit
// again for every address.
#include "symbols/dwarf/source_scopes.h"

#include <dwarf.h>

struct scope_walk {
    struct source_scopes *index;
    uint64_t code_start, missing_base;
    Dwarf_Off last_entry; // damaged links between siblings could make the walk repeat itself
};

// *scope is left NULL for an entry without code: a declaration, or a discarded function.
static bool add_scope(struct scope_walk *walk, Dwarf_Die *entry, const struct source_scope *caller,
                      struct source_scope **scope)
{
    Dwarf_Addr base = 0, start, end;
    ptrdiff_t next = 0;
    while ((next = dwarf_ranges(entry, next, &base, &start, &end)) > 0) {
        if (walk->missing_base && dwarf_hasattr(entry, DW_AT_ranges) && !base) {
            start += walk->missing_base;
            end += walk->missing_base;
        }
        if (start < walk->code_start || start >= end)
            continue;
        if (!*scope && !(*scope = arena_allocate(&walk->index->scopes, sizeof **scope)))
            return false;
        **scope = (struct source_scope){*entry, caller};
        if (!range_map_overlay(&walk->index->innermost, (struct range){start, end, 0, *scope}))
            return false;
    }
    walk->index->damaged |= next < 0;
    return true;
}

static bool walk_children(struct scope_walk *walk, Dwarf_Die *parent,
                          const struct source_scope *function, int depth);

// Even an entry without code may hold the definition of a lambda, a method or a nested function.
static bool walk_entry(struct scope_walk *walk, Dwarf_Die *entry,
                       const struct source_scope *function, int depth)
{
    struct source_scope *scope = NULL;
    switch (dwarf_tag(entry)) {
    case DW_TAG_subprogram:
        return add_scope(walk, entry, NULL, &scope) && walk_children(walk, entry, scope, depth);
    case DW_TAG_inlined_subroutine:
        return !function || (add_scope(walk, entry, function, &scope) &&
                             walk_children(walk, entry, scope, depth));
    case DW_TAG_lexical_block:
    case DW_TAG_try_block:
    case DW_TAG_catch_block:
    case DW_TAG_namespace:
    case DW_TAG_module:
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
    case DW_TAG_enumeration_type:
    case DW_TAG_interface_type:
        return walk_children(walk, entry, function, depth);
    default:
        return true;
    }
}

static bool walk_children(struct scope_walk *walk, Dwarf_Die *parent,
                          const struct source_scope *function, int depth)
{
    Dwarf_Die child;
    int status = dwarf_child(parent, &child);
    for (; status == 0; status = dwarf_siblingof(&child, &child)) {
        if (depth == SOURCE_MAX_NESTING || dwarf_dieoffset(&child) <= walk->last_entry)
            break;
        walk->last_entry = dwarf_dieoffset(&child);
        if (!walk_entry(walk, &child, function, depth + 1))
            return false;
    }
    walk->index->damaged |= status <= 0;
    return true;
}

bool source_scopes_read(struct source_scopes *scopes, Dwarf_Die *unit, uint64_t code_start,
                        uint64_t missing_base)
{
    return walk_children(&(struct scope_walk){.index = scopes,
                                              .code_start = code_start,
                                              .missing_base = missing_base},
                         unit, NULL, 0);
}

const struct source_scope *source_scopes_find(const struct source_scopes *scopes, uint64_t address)
{
    const struct range *range = range_map_find(&scopes->innermost, address);
    return range ? range->owner : NULL;
}

void source_scopes_deinit(struct source_scopes *scopes)
{
    range_map_deinit(&scopes->innermost);
    arena_deinit(&scopes->scopes);
}
