// Creating a map only lists each compilation unit's address ranges. A unit's scopes and lines are
// indexed when it is first hit, after which a look-up is three searches and a few attributes.
// The units' own ranges are used, as clang writes no .debug_aranges.
#include "symbols/dwarf/source_map.h"

#include "base/containers/string_pool.h"
#include "elf/dwarf_guard.h"
#include "symbols/dwarf/dwarf_links.h"
#include "symbols/dwarf/scoped_names.h"
#include "symbols/dwarf/source_lines.h"
#include "symbols/dwarf/source_scopes.h"

#include <dwarf.h>

struct source_unit {
    Dwarf_Die entry;
    bool is_skeleton, indexed;
    struct source_scopes scopes;
    struct source_lines lines;
};

struct source_map {
    const char *path; // of the file with the DWARF; NULL if there is none
    struct dwarf_file file, shared;
    uint64_t code_start;
    bool is_module; // its addresses are file offsets

    VECTOR(struct source_unit) units;
    struct range_map units_by_address;
    struct hash_table full_paths; // by the address of libdw's string
    struct scoped_names scoped_names;
    struct arena strings;
    VECTOR(struct source_frame) frames;
    const struct source_scope *last_scope; // whose frames those are, or NULL
    bool out_of_memory;                    // it stays, as the map may then be half made

    // What is missing, to be told for each DSO that shares the map.
    VECTOR(const char *) notes;
    struct string_pool note_texts;
    struct text scratch;
};

PRINTF_LIKE(2, 3) static void report(struct source_map *map, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_clear(&map->scratch);
    text_format_list(&map->scratch, format, arguments);
    va_end(arguments);
    const char *note = string_pool_intern(&map->note_texts, text_string(&map->scratch));
    map->out_of_memory |= map->scratch.failed || !note || !vector_push(&map->notes, note);
}

static void report_damage(struct source_map *map)
{
    report(map,
           "Part of the debug information in %s cannot be read, so some lines and inlined "
           "functions are missing. Rebuild or reinstall the file.",
           map->path);
}

// Linkers leave the debug information of discarded code in place, at or near address 0.
static uint64_t lowest_code_address(const struct elf_file *file)
{
    uint64_t lowest = UINT64_MAX;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR)
            lowest = min_u64(lowest, header.sh_addr);
    return lowest;
}

static bool list_units(struct source_map *map)
{
    Dwarf_CU *cu = NULL;
    Dwarf_Die entry;
    uint8_t type;
    int status;
    while ((status = dwarf_get_units(map->file.dwarf, cu, &cu, NULL, &type, &entry, NULL)) == 0) {
        struct source_unit unit = {.entry = entry, .is_skeleton = type == DW_UT_skeleton};
        if ((type == DW_UT_compile || unit.is_skeleton) && !vector_push(&map->units, unit))
            return false;
    }
    if (status < 0 || !map->units.count)
        report_damage(map);
    return true;
}

// Several units may claim one copy of a template's code. The linker kept the first, which must win.
static bool index_units(struct source_map *map)
{
    for (size_t i = map->units.count; i--;) {
        struct source_unit *unit = &map->units.items[i];
        struct range range = {.owner = unit};
        Dwarf_Addr base;
        ptrdiff_t next = 0;
        while ((next = dwarf_ranges(&unit->entry, next, &base, &range.start, &range.end)) > 0)
            if (range.start >= map->code_start && !range_map_overlay(&map->units_by_address, range))
                return false;
        if (next < 0)
            report_damage(map);
    }
    return true;
}

static bool link_shared_file(struct source_map *map, const struct symbol_search *search)
{
    if (!dwarf_link_shared(&map->file, search, &map->shared))
        return false;
    char id[BUILD_ID_TEXT_SIZE];
    if (!map->shared.dwarf)
        report(map,
               "Inlined functions are missing: %s shares its debug information with %s (build id "
               "%s), which was not found. Install the package that has it, or pass --debug-dir.",
               map->path, map->file.shared_path, build_id_format(&map->file.shared_id, id));
    return true;
}

static bool open_dwarf(struct source_map *map, const struct binary *binary,
                       const struct symbol_search *search)
{
    const struct elf_file *file = elf_file_has_dwarf(binary->debug) ? binary->debug : binary->code;
    if (!elf_file_has_dwarf(file))
        return true;
    map->path = arena_copy_string(&map->strings, binary_path_of(binary, file));
    map->is_module = file->header.e_type == ET_REL;
    if (!map->path ||
        !dwarf_file_open(&map->file, file, map->path, binary->code ? binary->code : file, search))
        return false;
    if (map->file.fault) {
        report(map,
               "The debug information in %s cannot be read: %s. Rebuild or reinstall the file.",
               map->path, map->file.fault);
        return true;
    }
    map->code_start = lowest_code_address(file);
    return (!map->file.shared_path || link_shared_file(map, search)) && list_units(map) &&
           index_units(map);
}

static void destroy_map(void *data)
{
    struct source_map *map = data;
    vector_each (unit, &map->units) {
        source_scopes_deinit(&unit->scopes);
        source_lines_deinit(&unit->lines);
    }
    vector_free(&map->units);
    vector_free(&map->frames);
    range_map_deinit(&map->units_by_address);
    hash_table_deinit(&map->full_paths);
    vector_free(&map->notes);
    string_pool_deinit(&map->note_texts);
    text_deinit(&map->scratch);
    scoped_names_deinit(&map->scoped_names);
    arena_deinit(&map->strings);
    dwarf_file_deinit(&map->file);
    dwarf_file_deinit(&map->shared);
    free(map);
}

// Without its .dwo file a skeleton still has lines, and from clang perhaps the inlined calls.
static bool index_scopes(struct source_map *map, const struct symbol_search *search,
                         struct source_unit *unit)
{
    Dwarf_Die whole = {0};
    struct text path = {0};
    bool ok =
        !unit->is_skeleton || dwarf_link_split(&map->file, search, &unit->entry, &whole, &path);
    if (ok && unit->is_skeleton && !whole.cu)
        report(
            map,
            "Inlined functions are missing: %s keeps debug information in %s, which is absent, "
            "unreadable or from another build. Put the .dwo files back; .dwp files are not read.",
            map->path, text_string(&path));
    text_deinit(&path);
    return ok &&
           source_scopes_read(&unit->scopes, whole.cu ? &whole : &unit->entry, map->code_start);
}

// Empty, and so damaged, if the unit has none.
static struct cursor line_program(const struct source_map *map, struct source_unit *unit)
{
    Dwarf_Attribute attribute;
    Dwarf_Word offset;
    if (dwarf_formudata(dwarf_attr(&unit->entry, DW_AT_stmt_list, &attribute), &offset) != 0)
        return cursor_over("", 0, false);
    struct cursor program = map->file.line_programs;
    cursor_take(&program, offset);
    return program;
}

static bool index_unit(struct source_map *map, const struct symbol_search *search,
                       struct source_unit *unit)
{
    unit->indexed = true;
    if (!index_scopes(map, search, unit) ||
        !source_lines_read(&unit->lines, line_program(map, unit), map->code_start))
        return false;
    if (unit->scopes.damaged || unit->lines.damaged)
        report_damage(map);
    return true;
}

static const char *join_path(struct source_map *map, const char *folder, const char *name)
{
    const char *path = hash_table_pointer(&map->full_paths, (uintptr_t)name);
    if (path)
        return path;
    char *joined = arena_format(&map->strings, "%s/%s", folder, name);
    map->out_of_memory |=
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
            bool is_explained = map->file.shared_path && !map->shared.dwarf;
            if (!is_explained)
                report(map,
                       "Inlined functions are missing, as their names are not in %s. If dwz has "
                       "processed it, use dwz without --dwarf-5.",
                       map->path);
            return true;
        }
        if (!frame.linkage_name)
            frame.scoped_name = scoped_names_find(&map->scoped_names, &entry);
        if (frame.scoped_name)
            entry = scoped_names_definer(&map->scoped_names, entry);
        map->out_of_memory |= map->scoped_names.out_of_memory;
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
        return !map->out_of_memory;
    }
    // Assembly has lines but often no functions.
    map->frames.count = 0;
    bool ok = scope ? add_frames(map, scope, leaf) : !row || vector_push(&map->frames, leaf);
    map->last_scope = map->notes.count ? NULL : scope; // a note may tell of a frame left out
    return ok && !map->out_of_memory;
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
    if (job->is_first && !open_dwarf(map, job->binary, job->search))
        return false;
    uint64_t address = job->offset;
    const struct range *range =
        map->is_module || binary_address_of(job->binary, job->offset, &address)
            ? range_map_find(&map->units_by_address, address)
            : NULL;
    if (!range) {
        map->frames.count = 0;
        map->last_scope = NULL;
        return true;
    }
    struct source_unit *unit = range->owner;
    return (unit->indexed || index_unit(map, job->search, unit)) &&
           find_in_unit(map, unit, address);
}

static void tell_notes(const struct source_map *map, size_t *told, const char *subject,
                       struct diagnostics *diagnostics)
{
    if (!map->path && !(*told)++)
        diagnostics_add(
            diagnostics, DIAGNOSTIC_DEBUG_INFO, subject, 1,
            "No debug information was found for %s, so it has no lines or inlined functions. "
            "Build it with -g, install its debug package, or pass --debug-dir or --debuginfod.",
            subject);
    for (; *told < map->notes.count; ++*told)
        diagnostics_add(diagnostics, DIAGNOSTIC_DEBUG_INFO, subject, 1, "%s",
                        map->notes.items[*told]);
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
    if (map->out_of_memory ||
        !dwarf_guard_run(look_up, &(struct look_up){map, is_first, binary, search, offset}))
        map->out_of_memory = true;
    if (map->out_of_memory)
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
    vector_each (unit, &job->map->units) {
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
        source_stamps_read(&job->stamps->list.items[first], count, line_program(job->map, unit));
    }
    return true;
}

bool source_map_stamps(struct binary *binary, struct source_stamps *stamps, struct error *err)
{
    struct source_map *map = binary_owner(binary)->sources.data;
    if (map && !dwarf_guard_run(list_stamps, &(struct stamp_search){map, stamps}))
        map->out_of_memory = true;
    return !map || !map->out_of_memory || fail_no_memory(err);
}
