// Functions are listed first, each time deeper in the unit, until one holds the address. Of those
// that share an address the first listed stays, so no answer depends on earlier look-ups.
//
// Only that function is then opened. An inlined call lies within its caller and comes after it in
// the tree, so laying each call's ranges over the earlier ones leaves the innermost on top.
#include "symbols/dwarf/source_scopes.h"

#include <dwarf.h>

struct listed_function {
    struct source_scope scope;
    struct range_map calls;
    bool is_open;
};

struct scope_walk {
    struct source_scopes *index;
    struct listed_function *opening; // NULL while functions are listed
    Dwarf_Off last_entry; // damaged links between siblings could make the walk repeat itself
};

// *scope is left NULL for an entry without code: a declaration, or a discarded function.
static bool add_scope(struct scope_walk *walk, Dwarf_Die *entry, const struct source_scope *caller,
                      struct source_scope **scope)
{
    struct source_scopes *index = walk->index;
    size_t size = caller ? sizeof(struct source_scope) : sizeof(struct listed_function);
    Dwarf_Addr base = 0, start, end;
    ptrdiff_t next = 0;
    while ((next = dwarf_ranges(entry, next, &base, &start, &end)) > 0) {
        if (index->missing_base && dwarf_hasattr(entry, DW_AT_ranges) && !base) {
            start += index->missing_base;
            end += index->missing_base;
        }
        if (start < index->code_start || start >= end)
            continue;
        if (!*scope && !(*scope = arena_allocate(&index->memory, size)))
            return false;
        **scope = (struct source_scope){*entry, caller};
        struct range range = {start, end, 0, *scope};
        if (!(caller ? range_map_overlay(&walk->opening->calls, range)
                     : range_map_fill_gaps(&index->functions, range)))
            return false;
    }
    index->damaged |= next < 0;
    return true;
}

static bool is_block(int tag)
{
    return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

static bool is_within_reach(int tag, enum scope_reach reach)
{
    switch (tag) {
    case DW_TAG_namespace:
    case DW_TAG_module:
        return reach >= REACH_NAMESPACES;
    case DW_TAG_subprogram:
    case DW_TAG_inlined_subroutine:
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
    case DW_TAG_enumeration_type:
    case DW_TAG_interface_type:
        return reach == REACH_ALL;
    default:
        return reach == REACH_ALL && is_block(tag);
    }
}

static bool walk_children(struct scope_walk *walk, Dwarf_Die *parent,
                          const struct source_scope *caller, int depth);

static bool walk_entry(struct scope_walk *walk, Dwarf_Die *entry, const struct source_scope *caller,
                       int depth)
{
    struct source_scope *scope = NULL;
    int tag = dwarf_tag(entry);
    if (!caller)
        return (tag != DW_TAG_subprogram || add_scope(walk, entry, NULL, &scope)) &&
               (!is_within_reach(tag, walk->index->listed) ||
                walk_children(walk, entry, NULL, depth));
    if (tag == DW_TAG_inlined_subroutine)
        return add_scope(walk, entry, caller, &scope) &&
               (!scope || walk_children(walk, entry, scope, depth));
    return !is_block(tag) || walk_children(walk, entry, caller, depth);
}

static bool walk_children(struct scope_walk *walk, Dwarf_Die *parent,
                          const struct source_scope *caller, int depth)
{
    Dwarf_Die child;
    int status = dwarf_child(parent, &child);
    for (; status == 0; status = dwarf_siblingof(&child, &child)) {
        if (depth == SOURCE_MAX_NESTING || dwarf_dieoffset(&child) <= walk->last_entry)
            break;
        walk->last_entry = dwarf_dieoffset(&child);
        if (!walk_entry(walk, &child, caller, depth + 1))
            return false;
    }
    walk->index->damaged |= status <= 0;
    return true;
}

static bool open_function(struct source_scopes *scopes, struct listed_function *function)
{
    function->is_open = true;
    return vector_push(&scopes->opened, function) &&
           walk_children(&(struct scope_walk){.index = scopes, .opening = function},
                         &function->scope.entry, &function->scope, 0);
}

bool source_scopes_find(struct source_scopes *scopes, uint64_t address,
                        const struct source_scope **scope)
{
    *scope = NULL;
    const struct range *range;
    while (!(range = range_map_find(&scopes->functions, address))) {
        if (scopes->listed == REACH_ALL)
            return true;
        scopes->listed++;
        if (!walk_children(&(struct scope_walk){.index = scopes}, &scopes->unit, NULL, 0))
            return false;
    }
    struct listed_function *function = range->owner;
    if (!function->is_open && !open_function(scopes, function))
        return false;
    range = range_map_find(&function->calls, address);
    *scope = range ? range->owner : &function->scope;
    return true;
}

void source_scopes_deinit(struct source_scopes *scopes)
{
    vector_each (function, &scopes->opened)
        range_map_deinit(&(*function)->calls);
    vector_free(&scopes->opened);
    range_map_deinit(&scopes->functions);
    arena_deinit(&scopes->memory);
}
