// Once a unit is indexed, a look-up is three searches and a few attributes.
#include "symbols/dwarf/source_map.h"

#include "elf/dwarf_guard.h"
#include "symbols/dwarf/scoped_names.h"
#include "symbols/dwarf/source_units.h"

#include <dwarf.h>

struct source_map {
    struct source_units units;
    struct hash_table full_paths; // by the address of libdw's string
    struct scoped_names scoped_names;
    VECTOR(struct source_frame) frames;
    const struct source_scope *last_scope; // whose frames those are, or NULL
};

static void destroy_map(void *data)
{
    struct source_map *map = data;
    vector_free(&map->frames);
    hash_table_deinit(&map->full_paths);
    scoped_names_deinit(&map->scoped_names);
    source_units_deinit(&map->units);
    free(map);
}

static const char *join_path(struct source_map *map, const char *folder, const char *name)
{
    const char *path = hash_table_pointer(&map->full_paths, (uintptr_t)name);
    if (path)
        return path;
    char *joined = arena_format(&map->units.strings, "%s/%s", folder, name);
    map->units.out_of_memory |=
        !joined || !hash_table_add_pointer(&map->full_paths, (uintptr_t)name, joined);
    return joined;
}

// libdw joins a file with its own folder, which may be relative to the first: the compilation's.
static const char *file_path(struct source_map *map, Dwarf_CU *cu, uint64_t number)
{
    Dwarf_Die unit;
    Dwarf_Half version;
    Dwarf_Files *files;
    size_t count;
    const char *const *folders;
    if (!dwarf_cu_die(cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (number == 0 && version < 5) || dwarf_getsrcfiles(&unit, &files, &count) != 0 ||
        dwarf_getsrcdirs(files, &folders, &count) != 0)
        return NULL;
    const char *name = dwarf_filesrc(files, number, NULL, NULL);
    if (!name || *name == '/' || !count || !folders[0])
        return name;
    size_t length = strlen(folders[0]);
    bool is_joined = !length || (strncmp(name, folders[0], length) == 0 && name[length] == '/');
    return is_joined ? name : join_path(map, folders[0], name);
}

// A file number belongs to the unit in which the attribute is found: after LTO or dwz, another.
static const char *file_of(struct source_map *map, Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    if (dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &number) != 0)
        return NULL;
    return file_path(map, attribute.cu, number);
}

static uint32_t line_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word line;
    bool known = dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &line) == 0;
    return known ? (uint32_t)line : 0;
}

static const char *linkage_name_of(Dwarf_Die *entry)
{
    Dwarf_Attribute attribute;
    Dwarf_Attribute *found = dwarf_attr_integrate(entry, DW_AT_linkage_name, &attribute);
    return dwarf_formstring(
        found ? found : dwarf_attr_integrate(entry, DW_AT_MIPS_linkage_name, &attribute));
}

// Adds the frames of `scope` and its callers, outermost first. `frame` comes with the place that
// `scope` is at. An inlined function whose name is in a missing file gets no frame.
static bool add_frames(struct source_map *map, const struct source_scope *scope,
                       struct source_frame frame)
{
    Dwarf_Die entry = scope->entry;
    if (scope->caller) {
        struct source_frame call = {.file = file_of(map, &entry, DW_AT_call_file),
                                    .line = line_of(&entry, DW_AT_call_line)};
        if (!add_frames(map, scope->caller, call))
            return false;
        frame.linkage_name = linkage_name_of(&entry);
        frame.name = dwarf_diename(&entry);
        frame.name = frame.name ? frame.name : frame.linkage_name;
        if (!frame.name) {
            bool is_explained = map->units.file.shared_path && !map->units.shared.dwarf;
            if (!is_explained)
                source_units_note(
                    &map->units,
                    "Inlined functions are missing, as their names are not in %s. If dwz has "
                    "processed it, use dwz without --dwarf-5.",
                    map->units.path);
            return true;
        }
        if (!frame.linkage_name)
            frame.scoped_name = scoped_names_find(&map->scoped_names, &entry);
        if (frame.scoped_name)
            entry = scoped_names_definer(&map->scoped_names, entry);
        map->units.out_of_memory |= map->scoped_names.out_of_memory;
    }
    frame.declared_file = file_of(map, &entry, DW_AT_decl_file);
    frame.declared_line = line_of(&entry, DW_AT_decl_line);
    return vector_push(&map->frames, frame);
}

static bool find_in_unit(struct source_map *map, struct source_unit *unit, uint64_t address)
{
    const struct source_scope *scope = source_scopes_find(&unit->scopes, address);
    const struct line_row *row = source_lines_find(&unit->lines, address);
    struct source_frame leaf = {0};
    if (row) {
        leaf.file = file_path(map, unit->entry.cu, row->file);
        leaf.line = row->line;
    }
    if (scope && scope == map->last_scope) { // as for most of a function's instructions
        map->frames.items[map->frames.count - 1].file = leaf.file;
        map->frames.items[map->frames.count - 1].line = leaf.line;
        return !map->units.out_of_memory;
    }
    // Assembly has lines but often no functions.
    map->frames.count = 0;
    bool ok = scope ? add_frames(map, scope, leaf) : !row || vector_push(&map->frames, leaf);
    map->last_scope = map->units.notes.count ? NULL : scope; // a note may tell of a frame left out
    return ok && !map->units.out_of_memory;
}

struct look_up {
    struct source_map *map;
    bool is_first;
    const struct binary *binary;
    const struct symbol_search *search;
    uint64_t offset;
};

static bool look_up(void *argument)
{
    const struct look_up *job = argument;
    struct source_map *map = job->map;
    if (job->is_first && !source_units_open(&map->units, job->binary, job->search))
        return false;
    uint64_t address = job->offset;
    const struct range *range =
        map->units.is_module || binary_address_of(job->binary, job->offset, &address)
            ? range_map_find(&map->units.by_address, address)
            : NULL;
    if (!range) {
        map->frames.count = 0;
        map->last_scope = NULL;
        return true;
    }
    struct source_unit *unit = range->owner;
    return (unit->indexed || source_units_index(&map->units, job->search, unit)) &&
           find_in_unit(map, unit, address);
}

static void tell_notes(const struct source_map *map, size_t *told, const char *subject,
                       struct diagnostics *diagnostics)
{
    if (!map->units.path && !(*told)++)
        diagnostics_add(
            diagnostics, DIAGNOSTIC_DEBUG_INFO, subject, 1,
            "No debug information was found for %s, so it has no lines or inlined functions. "
            "Build it with -g, install its debug package, or pass --debug-dir or --debuginfod.",
            subject);
    for (; *told < map->units.notes.count; ++*told)
        diagnostics_add(diagnostics, DIAGNOSTIC_DEBUG_INFO, subject, 1, "%s",
                        map->units.notes.items[*told]);
}

bool source_map_find(struct binary *binary, const struct symbol_search *search, const char *subject,
                     struct diagnostics *diagnostics, uint64_t offset, struct source_frames *frames,
                     struct error *err)
{
    struct binary_part *part = &binary_owner(binary)->sources;
    bool is_first = !part->data;
    if (is_first)
        *part = (struct binary_part){calloc(1, sizeof(struct source_map)), destroy_map};
    struct source_map *map = part->data;
    if (!map)
        return fail_no_memory(err);
    if (map->units.out_of_memory ||
        !dwarf_guard_run(look_up, &(struct look_up){map, is_first, binary, search, offset}))
        map->units.out_of_memory = true;
    if (map->units.out_of_memory)
        return fail_no_memory(err);
    tell_notes(map, &binary->source_notes_told, subject, diagnostics);
    *frames = (struct source_frames){map->frames.items, map->frames.count};
    return true;
}

struct stamp_search {
    struct source_map *map;
    struct source_stamps *stamps;
};

static bool list_stamps(void *argument)
{
    const struct stamp_search *job = argument;
    vector_each (unit, &job->map->units.list) {
        Dwarf_Files *files;
        size_t count, first = job->stamps->list.count;
        if (!unit->indexed || dwarf_getsrcfiles(&unit->entry, &files, &count) != 0 || !count)
            continue;
        for (size_t i = 0; i < count; i++) {
            struct source_stamp stamp = {.path = file_path(job->map, unit->entry.cu, i)};
            dwarf_filesrc(files, i, &stamp.modified, &stamp.size);
            if (!vector_push(&job->stamps->list, stamp))
                return false;
        }
        source_stamps_read(&job->stamps->list.items[first], count,
                           source_units_line_program(&job->map->units, unit));
    }
    return true;
}

bool source_map_stamps(struct binary *binary, struct source_stamps *stamps, struct error *err)
{
    struct source_map *map = binary_owner(binary)->sources.data;
    if (map && !dwarf_guard_run(list_stamps, &(struct stamp_search){map, stamps}))
        map->units.out_of_memory = true;
    return !map || !map->units.out_of_memory || fail_no_memory(err);
}
