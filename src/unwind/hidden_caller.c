#include "unwind/hidden_caller.h"

#include "unwind/file_code.h"
#include "unwind/footing.h"

enum {
    MOST_JUMPS = 3,         // tail calls in a row
    MOST_JUMPER_SIZE = 512, // of a function that is searched for one
    MOST_CANDIDATES = 32,   // an IFUNC has a dozen
    MOST_STEPS = 1 << 14,   // of one search
    MOST_FILES_ASKED = 1 << 12,
};

// Code in a file of the process.
struct spot {
    struct dso *dso;
    uint64_t offset;
};

// What a call may have run.
struct candidates {
    struct spot items[MOST_CANDIDATES];
    size_t count;
    bool is_incomplete;
};

struct search {
    struct rule_finder *finder;
    struct dso *callee;
    struct entry_bounds bounds; // the callee's
    bool all_sites, depends_on_maps;
    unsigned steps;
};

static const struct outline *outline_at(struct search *search, struct spot spot)
{
    struct file_code *code = file_code_of(search->finder, spot.dso);
    return code && code->is_x86 ? file_code_outline(code, spot.offset) : NULL;
}

static void add_spot(struct candidates *found, struct spot spot)
{
    for (size_t i = 0; i < found->count; i++)
        if (found->items[i].dso == spot.dso && found->items[i].offset == spot.offset)
            return;
    if (found->count < MOST_CANDIDATES)
        found->items[found->count++] = spot;
    else
        found->is_incomplete = true;
}

// A resolver takes the address of each function that it may choose.
static void add_defined(struct search *search, struct candidates *found, struct dso *dso,
                        struct target target)
{
    if (target.kind == TARGET_CODE) {
        add_spot(found, (struct spot){dso, target.offset});
        return;
    }
    const struct outline *resolver = outline_at(search, (struct spot){dso, target.offset});
    found->is_incomplete |= !resolver || resolver->link_count < 2;
    for (size_t i = 0; resolver && i < resolver->link_count; i++)
        if (resolver->links[i].flow == FLOW_ON)
            add_spot(found, (struct spot){dso, resolver->links[i].target.offset});
}

static void add_exports(struct search *search, struct candidates *found, struct dso *dso,
                        const char *name)
{
    struct file_code *code = file_code_of(search->finder, dso);
    size_t place = 0;
    for (struct target target; code && (target = file_code_next_export(code, name, &place)).kind;)
        add_defined(search, found, dso, target);
}

// A recording does not tell the order in which the loader searched, so every definition counts.
// With debuginfod, asking a file that no sample has hit would download it.
static void add_imported(struct search *search, struct candidates *found, struct dso *importer,
                         const char *name)
{
    add_exports(search, found, search->callee, name);
    add_exports(search, found, importer, name);
    if (dso_set_downloads(search->finder->dsos))
        return;
    search->depends_on_maps = true;
    const struct range_map *maps = &search->finder->space->maps;
    const struct range *map = range_map_next(maps, 0);
    for (int i = 0; map && i < MOST_FILES_ASKED; map = range_map_next(maps, map->end), i++) {
        struct dso *dso = map->owner;
        if (dso->is_executable && dso->long_name[0] != '[')
            add_exports(search, found, dso, name);
    }
}

static struct candidates candidates_of(struct search *search, struct dso *dso, struct target target)
{
    struct candidates found;
    found.count = found.is_incomplete = 0;
    if (target.kind == TARGET_IMPORT)
        add_imported(search, &found, dso, target.name);
    else if (target.kind != TARGET_UNKNOWN)
        add_defined(search, &found, dso, target);
    return found;
}

static bool is_callee(const struct search *search, struct spot spot)
{
    return spot.dso == search->callee && spot.offset >= search->bounds.start &&
           spot.offset < search->bounds.end;
}

static bool is_cold_part(struct search *search, struct spot spot)
{
    const struct symbol *symbol = symbol_table_find(&spot.dso->binary.table, spot.offset);
    struct file_code *code = file_code_of(search->finder, spot.dso);
    return symbol ? strstr(symbol->name, ".cold") != NULL
                  : code && footing_at(code, spot.offset, false) == FOOTING_FRAMED;
}

// Whether the link leads to the callee with no frame in between, in at most `jumps` tail calls.
// NOLINTNEXTLINE(misc-no-recursion): `jumps` bounds it
static bool leads_to_callee(struct search *search, struct dso *dso, const struct code_link *link,
                            unsigned jumps)
{
    if (link->first && is_callee(search, (struct spot){dso, link->first}))
        return true;
    struct candidates found;
    found.count = found.is_incomplete = 0;
    if (!jumps && link->target.kind == TARGET_IMPORT)
        add_exports(search, &found, search->callee, link->target.name);
    else if (jumps || dso == search->callee)
        found = candidates_of(search, dso, link->target);
    for (size_t i = 0; i < found.count; i++)
        if (is_callee(search, found.items[i]))
            return true;
    for (size_t i = 0; jumps && i < found.count && search->steps < MOST_STEPS; i++) {
        struct spot spot = found.items[i];
        struct file_code *code = file_code_of(search->finder, spot.dso);
        struct entry_bounds bounds =
            code ? file_code_function(code, spot.offset) : (struct entry_bounds){0};
        search->steps++;
        if (bounds.end - bounds.start > MOST_JUMPER_SIZE &&
            (spot.dso != search->callee ||
             !is_cold_part(search, (struct spot){search->callee, search->bounds.start})))
            continue;
        const struct outline *outline = outline_at(search, spot);
        for (size_t j = 0; outline && j < outline->link_count; j++)
            if (code_link_is_jump(&outline->links[j]) &&
                leads_to_callee(search, spot.dso, &outline->links[j], jumps - 1))
                return true;
    }
    return false;
}

// Only a call from within a frame leaves this function's frame pointer to the callee.
static size_t add_sites(struct search *search, struct dso *dso, const struct outline *outline,
                        unsigned jumps, struct hidden_caller *caller)
{
    struct file_code *code = file_code_of(search->finder, dso);
    size_t count = 0;
    for (size_t i = 0; code && i < outline->link_count && (search->all_sites || !count); i++) {
        const struct code_link *link = &outline->links[i];
        if (link->flow != FLOW_CALL || !leads_to_callee(search, dso, link, jumps) ||
            footing_at(code, link->site, true) == FOOTING_BARE)
            continue;
        if (count < MOST_CALL_SITES)
            caller->sites[count] = (uint32_t)(link->site - 1 - outline->start);
        count++;
    }
    return count;
}

// Its calls may be in a part that the compiler has moved out of the way, and named anew.
static const struct outline *cold_part_of(struct search *search, struct dso *dso,
                                          const struct outline *outline)
{
    for (size_t i = 0; i < outline->link_count; i++) {
        struct spot spot = {dso, outline->links[i].first};
        if (code_link_is_jump(&outline->links[i]) && spot.offset && is_cold_part(search, spot))
            return outline_at(search, spot);
    }
    return NULL;
}

static struct hidden_caller as_caller(struct search *search, struct dso *dso,
                                      const struct outline *outline, unsigned jumps)
{
    struct hidden_caller hot = {.dso = dso, .start = outline->start}, cold = hot;
    size_t hot_sites = add_sites(search, dso, outline, jumps, &hot), cold_sites = 0;
    const struct outline *part =
        !hot_sites || search->all_sites ? cold_part_of(search, dso, outline) : NULL;
    if (part)
        cold_sites = add_sites(search, dso, part, jumps, &cold);
    if (!hot_sites && cold_sites) {
        cold.start = part->start;
        cold.site_count = cold_sites <= MOST_CALL_SITES ? (uint8_t)cold_sites : 0;
        return cold;
    }
    hot.site_count = !cold_sites && hot_sites <= MOST_CALL_SITES ? (uint8_t)hot_sites : 0;
    hot.leaves_gap = !hot_sites;
    return hot;
}

// The one jump by which a function can be left, or NULL. Sets *jumps if there is any.
static const struct code_link *only_jump(const struct outline *outline, bool *jumps)
{
    const struct code_link *only = NULL;
    size_t count = 0;
    for (size_t i = 0; i < outline->link_count; i++)
        if (code_link_is_jump(&outline->links[i]) &&
            (!only || !only->first || only->first != outline->links[i].first)) {
            only = &outline->links[i];
            count++;
        }
    *jumps = count || outline->has_computed_jump;
    return count == 1 && !outline->has_computed_jump ? only : NULL;
}

static struct hidden_caller choose(struct search *search, const struct candidates *found,
                                   unsigned jumps);

// What was called at `spot`. If it never has a frame, the frame is that of what it jumped to.
// NOLINTNEXTLINE(misc-no-recursion): `jumps` bounds it
static struct hidden_caller examine(struct search *search, struct spot spot, unsigned jumps)
{
    // Most callers are plain to see, at a small part of the cost of an outline.
    struct file_code *code = file_code_of(search->finder, spot.dso);
    if (code && spot.dso == search->callee && search->bounds.end && !search->all_sites) {
        struct entry_bounds own = file_code_function(code, spot.offset);
        uint64_t site = file_code_direct_call(code, own, search->bounds.start);
        if (site && footing_at(code, site, true) == FOOTING_FRAMED)
            return (struct hidden_caller){.dso = spot.dso, .start = own.start};
    }
    const struct outline *outline = outline_at(search, spot);
    if (!outline)
        return (struct hidden_caller){.leaves_gap = true};
    bool has_frames = code && outline->framed_from &&
                      footing_at(code, outline->framed_from, false) != FOOTING_BARE;
    if (is_callee(search, spot) && !has_frames)
        return (struct hidden_caller){0}; // as in Go's duffzero, whose caller makes it a frame
    if (!has_frames) {
        bool jumps_at_all;
        const struct code_link *jump = only_jump(outline, &jumps_at_all);
        if (!jump || !jumps)
            return (struct hidden_caller){.dso = spot.dso,
                                          .start = outline->start,
                                          .leaves_gap = true,
                                          .is_false = !jumps_at_all && !outline->framed_from};
        struct candidates found = candidates_of(search, spot.dso, jump->target);
        return choose(search, &found, jumps - 1);
    }
    struct hidden_caller caller = as_caller(search, spot.dso, outline, 0);
    return caller.leaves_gap || search->all_sites ? as_caller(search, spot.dso, outline, MOST_JUMPS)
                                                  : caller;
}

// Of several, it is the one that calls the callee, if only one does.
// NOLINTNEXTLINE(misc-no-recursion): `jumps` bounds it
static struct hidden_caller choose(struct search *search, const struct candidates *found,
                                   unsigned jumps)
{
    struct hidden_caller unnamed = {.leaves_gap = true}, chosen = unnamed;
    if (found->is_incomplete)
        return unnamed;
    if (found->count == 1)
        return examine(search, found->items[0], jumps);
    for (size_t i = 0; i < found->count; i++) {
        struct hidden_caller caller = examine(search, found->items[i], 0);
        if (caller.leaves_gap || !caller.dso)
            continue;
        if (chosen.dso)
            return unnamed;
        chosen = caller;
    }
    return chosen;
}

// The C library's one call through a pointer there is that of main. Where the function has lost its
// name, it is the one that __libc_start_main calls and that does not return.
static bool calls_main(struct search *search, struct file_code *code, struct location call)
{
    const struct symbol *symbol = symbol_table_find(&code->binary->table, call.address - 1);
    if (symbol)
        return strcmp(symbol->name, "__libc_start_call_main") == 0;
    struct target start = file_code_next_export(code, "__libc_start_main", &(size_t){0});
    const struct outline *outline =
        start.kind ? outline_at(search, (struct spot){call.dso, start.offset}) : NULL;
    uint64_t own = outline ? file_code_function(code, call.address - 1).start : 0;
    for (size_t i = 0; own && i < outline->link_count; i++)
        if (outline->links[i].flow == FLOW_CALL && outline->links[i].first == own)
            return !may_return(code, own);
    return false;
}

static void add_main(struct search *search, struct candidates *found)
{
    struct dso *program = address_space_program(search->finder->space);
    struct file_code *code = file_code_of(search->finder, program);
    search->depends_on_maps = true;
    if (code && file_code_main(code))
        add_spot(found, (struct spot){program, file_code_main(code)});
}

// The C main of a Rust program takes the address of the crate's, and this function calls that.
static bool add_rust_main(struct search *search, struct candidates *found, struct file_code *code,
                          struct location call)
{
    const struct symbol *symbol = symbol_table_find(&code->binary->table, call.address - 1);
    if (!symbol || !strstr(symbol->name, "__rust_begin_short_backtrace") || !file_code_main(code))
        return false;
    const struct outline *start = outline_at(search, (struct spot){call.dso, file_code_main(code)});
    for (size_t i = 0; start && i < start->link_count; i++) {
        struct spot taken = {call.dso, start->links[i].target.offset};
        if (start->links[i].flow == FLOW_ON && file_code_rule(code, taken.offset)->kind == RULE_CFI)
            add_spot(found, taken);
    }
    return true;
}

struct hidden_caller hidden_caller_find(struct rule_finder *finder, struct location callee,
                                        struct location returns_to, bool all_sites)
{
    struct file_code *inner = file_code_of(finder, callee.dso);
    struct file_code *outer = file_code_of(finder, returns_to.dso);
    if (!outer || !outer->is_x86)
        return (struct hidden_caller){.leaves_gap = true};
    struct search search = {.finder = finder, .callee = callee.dso, .all_sites = all_sites};
    if (inner)
        search.bounds = file_code_function(inner, callee.address);

    struct target target = file_code_call_before(outer, returns_to.address).target;
    struct candidates found = candidates_of(&search, returns_to.dso, target);
    if (target.kind == TARGET_UNKNOWN && calls_main(&search, outer, returns_to))
        add_main(&search, &found);
    bool is_rust_main =
        target.kind == TARGET_UNKNOWN && add_rust_main(&search, &found, outer, returns_to);
    struct hidden_caller caller = choose(&search, &found, MOST_JUMPS);
    caller.is_rust_main = is_rust_main;
    if (!all_sites)
        caller.site_count = 0;
    memset(caller.sites + caller.site_count, 0,
           (MOST_CALL_SITES - caller.site_count) * sizeof *caller.sites);
    caller.depends_on_maps = search.depends_on_maps;
    return caller;
}
