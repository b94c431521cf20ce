// Once a function has been read, a look-up is five searches and a few attributes.
#include "symbols/dwarf/source_map.h"

#include "elf/dwarf_guard.h"
#include "symbols/dwarf/folded_code.h"
#include "symbols/dwarf/scoped_names.h"

#include <dwarf.h>

enum {
    ATTRIBUTE_ZIG_PARENT = 0x2ccd,
    MAX_ZIG_PARENTS = 64,
};

struct source_map {
    struct source_units units;
    struct text scratch;
    struct scoped_names scoped_names;
    VECTOR(struct source_frame) frames;
    const struct source_scope *last_scope; // whose frames those are, or NULL
};

static void destroy_map(void *data)
{
    struct source_map *map = data;
    vector_free(&map->frames);
    text_deinit(&map->scratch);
    scoped_names_deinit(&map->scoped_names);
    source_units_deinit(&map->units);
    free(map);
}

// A file number belongs to the unit in which the attribute is found: after LTO or dwz, another.
static const char *file_of(struct source_map *map, Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    if (dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &number) != 0)
        return NULL;
    return source_units_path(&map->units, source_units_header(&map->units, attribute.cu), number);
}

// Zig states the file once, in the outermost of the containers around a function.
static const char *declared_file_of(struct source_map *map, Dwarf_Die entry)
{
    const char *file = file_of(map, &entry, DW_AT_decl_file);
    Dwarf_Attribute parent;
    for (int i = 0;
         !file && i < MAX_ZIG_PARENTS &&
         dwarf_formref_die(dwarf_attr_integrate(&entry, ATTRIBUTE_ZIG_PARENT, &parent), &entry);
         i++)
        file = file_of(map, &entry, DW_AT_decl_file);
    return file;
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
        if (!call.file && call.line)
            call.file = declared_file_of(map, scope->caller->entry);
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
    frame.declared_file = declared_file_of(map, entry);
    frame.declared_line = line_of(&entry, DW_AT_decl_line);
    return vector_push(&map->frames, frame);
}

static const struct source_scope *outermost(const struct source_scope *scope)
{
    while (scope->caller)
        scope = scope->caller;
    return scope;
}

static bool find_in_unit(struct source_map *map, struct source_unit *unit,
                         const struct source_scope *scope, uint64_t address)
{
    struct line_sequence *last = source_lines_sequence(&unit->lines, address);
    struct source_frame leaf = {0};
    if (last) {
        const struct line_sequence *sequence = last;
        if (last->twin && scope) {
            Dwarf_Die function = outermost(scope)->entry;
            sequence = folded_code_lines(&map->units, unit, last, declared_file_of(map, function),
                                         line_of(&function, DW_AT_decl_line));
        }
        const struct line_row *row = source_lines_row(&unit->lines, sequence, address);
        leaf.file = source_units_path(&map->units, unit->header, row->file);
        leaf.line = row->line;
    }
    if (scope && scope == map->last_scope) { // as for most of a function's instructions
        map->frames.items[map->frames.count - 1].file = leaf.file;
        map->frames.items[map->frames.count - 1].line = leaf.line;
        return true;
    }
    // Assembly has lines but often no functions.
    map->frames.count = 0;
    bool ok = scope ? add_frames(map, scope, leaf) : !last || vector_push(&map->frames, leaf);
    map->last_scope = map->units.notes.count ? NULL : scope; // a note may tell of a frame left out
    return ok;
}

struct look_up {
    struct binary *binary;
    const struct symbol_search *search;
    const char *program;
    uint64_t offset;
    const struct symbol *symbol; // with `function`, if that is sought and no frames
    struct source_function *function;

    struct source_map *map;
    bool is_first;
};

static Dwarf_Die *type_of(Dwarf_Die *entry, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &attribute), type) &&
                   dwarf_peel_type(type, type) == 0
               ? type
               : NULL;
}

static void describe_result(Dwarf_Die *entry, struct source_function *function)
{
    Dwarf_Die type;
    Dwarf_Attribute attribute;
    Dwarf_Word size, encoding = DW_ATE_unsigned;
    if (!type_of(entry, &type) ||
        (dwarf_tag(&type) == DW_TAG_enumeration_type && !type_of(&type, &type)))
        return;
    int tag = dwarf_tag(&type);
    dwarf_formudata(dwarf_attr(&type, DW_AT_encoding, &attribute), &encoding);
    if ((tag != DW_TAG_base_type && tag != DW_TAG_pointer_type) || encoding == DW_ATE_float ||
        encoding == DW_ATE_complex_float || dwarf_aggregate_size(&type, &size) != 0 ||
        size > sizeof(uint64_t))
        return;
    function->result_size = (uint8_t)size;
    function->result_is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
}

static bool describe_function(const struct look_up *job, const struct source_scope *scope)
{
    struct source_map *map = job->map;
    if (!scope)
        return true;
    Dwarf_Die entry = outermost(scope)->entry;
    job->function->line = line_of(&entry, DW_AT_decl_line);
    describe_result(&entry, job->function);
    if (!job->symbol->rivals || !job->function->line) // an assembler describes every alias
        return true;
    struct folded_function own = {.entry = &entry, .linkage_name = linkage_name_of(&entry)};
    if (!own.linkage_name) {
        own.linkage_name = dwarf_diename(&entry);
        own.scoped_name = scoped_names_find(&map->scoped_names, &entry);
    }
    job->function->name = folded_code_name(&job->binary->table, job->symbol, job->function->name,
                                           &own, &map->scratch);
    return !map->scoped_names.out_of_memory && !map->scratch.failed;
}

static bool look_up(void *argument)
{
    const struct look_up *job = argument;
    struct source_map *map = job->map;
    if (job->is_first && !source_units_open(&map->units, job->binary, job->program, job->search))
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
    const struct source_scope *scope;
    return source_units_scope(&map->units, job->search, range->owner, address, &scope) &&
           (job->function ? describe_function(job, scope)
                          : find_in_unit(map, range->owner, scope, address));
}

static bool run(struct look_up *job, struct error *err)
{
    struct binary_part *part = &binary_owner(job->binary)->sources;
    job->is_first = !part->data;
    if (job->is_first)
        *part = (struct binary_part){calloc(1, sizeof(struct source_map)), destroy_map};
    struct source_map *map = job->map = part->data;
    if (map && !map->units.out_of_memory && !dwarf_guard_run(look_up, job))
        map->units.out_of_memory = true;
    return (map && !map->units.out_of_memory) || fail_no_memory(err);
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
    struct look_up job = {.binary = binary, .search = search, .program = subject, .offset = offset};
    if (!run(&job, err))
        return false;
    tell_notes(job.map, &binary->source_notes_told, subject, diagnostics);
    *frames = (struct source_frames){job.map->frames.items, job.map->frames.count};
    return true;
}

bool source_map_function(struct binary *binary, const struct symbol_search *search,
                         const char *subject, const struct symbol *symbol,
                         struct source_function *function, struct error *err)
{
    if (symbol != symbol_table_find(&binary->table, symbol->start))
        return true;
    return run(
        &(struct look_up){binary, search, subject, symbol->start, symbol, function, NULL, false},
        err);
}

bool source_map_stamps(struct binary *binary, struct source_stamps *stamps, struct error *err)
{
    struct source_map *map = binary_owner(binary)->sources.data;
    for (size_t i = 0; map && i < map->units.headers.count; i++)
        vector_each (file, &map->units.headers.items[i]->files)
            if (file->stamp.path && !vector_push(&stamps->list, file->stamp))
                return fail_no_memory(err);
    return true;
}
