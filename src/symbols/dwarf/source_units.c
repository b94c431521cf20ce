// The units' own ranges are used, as clang writes no .debug_aranges.
#include "symbols/dwarf/source_units.h"

#include "symbols/dwarf/shared_file.h"
#include "symbols/jit/jit_lines.h"

#include <dwarf.h>

void source_units_note(struct source_units *units, const char *format, ...)
{
    text_clear(&units->scratch);
    PASS_FORMAT(format, text_format_list, &units->scratch);
    const char *note = string_pool_intern(&units->note_texts, text_string(&units->scratch));
    units->out_of_memory |= units->scratch.failed || !note || !vector_push(&units->notes, note);
}

static void report_damage(struct source_units *units)
{
    source_units_note(
        units,
        "Part of the debug information in %s cannot be read, so some lines and inlined "
        "functions are missing. Rebuild or reinstall the file.",
        units->path);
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

static bool list_units(struct source_units *units)
{
    Dwarf_CU *cu = NULL;
    Dwarf_Die entry;
    uint8_t type;
    int status;
    while ((status = dwarf_get_units(units->file.dwarf, cu, &cu, NULL, &type, &entry, NULL)) == 0) {
        struct source_unit unit = {.entry = entry, .is_skeleton = type == DW_UT_skeleton};
        if ((type == DW_UT_compile || unit.is_skeleton) && !vector_push(&units->list, unit))
            return false;
    }
    if (status < 0 || !units->list.count)
        report_damage(units);
    return true;
}

struct line_header *source_units_header(struct source_units *units, Dwarf_CU *cu)
{
    struct line_header *header = hash_table_pointer(&units->headers_by_unit, (uintptr_t)cu);
    if (header)
        return header;
    header = arena_allocate(&units->memory, sizeof *header);
    if (!header || !vector_push(&units->headers, header) ||
        !hash_table_add_pointer(&units->headers_by_unit, (uintptr_t)cu, header)) {
        units->out_of_memory = true;
        return NULL;
    }
    const struct dwarf_file *file =
        dwarf_cu_getdwarf(cu) == units->file.dwarf ? &units->file : &units->shared;
    Dwarf_Die entry;
    Dwarf_Attribute attribute;
    Dwarf_Word offset;
    if (dwarf_cu_getdwarf(cu) == file->dwarf &&
        dwarf_cu_die(cu, &entry, NULL, NULL, NULL, NULL, NULL, NULL) &&
        dwarf_formudata(dwarf_attr(&entry, DW_AT_stmt_list, &attribute), &offset) == 0) {
        const char *folder = dwarf_formstring(dwarf_attr(&entry, DW_AT_comp_dir, &attribute));
        units->out_of_memory |= !line_header_read(header, &file->lines, offset, folder);
    }
    return header;
}

const char *source_units_path(struct source_units *units, struct line_header *header, uint64_t file)
{
    if (!header || file >= header->files.count)
        return NULL;
    struct line_file *entry = &header->files.items[file];
    if (!entry->stamp.path)
        units->out_of_memory |= !line_header_join(header, entry, &units->memory);
    return entry->stamp.path;
}

static bool read_lines(struct source_units *units, struct source_unit *unit)
{
    return unit->header || ((unit->header = source_units_header(units, unit->entry.cu)) &&
                            source_lines_read(&unit->lines, unit->header, units->code_start));
}

// `perf inject --jit` makes a file of each function, and copies its lines as the jitdump has them.
static bool mend_injected_lines(struct source_units *units, struct source_lines *lines,
                                const struct binary *binary)
{
    const struct symbol *function = binary->table.symbols.items;
    uint64_t start;
    if (units->list.count != 1 || lines->sequences.count != 1 || !binary->code ||
        binary->table.symbols.count != 1 || !strstr(units->splits.program, "/jitted-") ||
        !binary_address_of(binary, function->start, &start))
        return true;
    uint64_t shift =
        jit_line_shift(units->splits.program, binary->code->header.e_machine, function,
                       lines->rows.items[0].address - start,
                       lines->rows.items[lines->sequences.items->count - 1].address - start);
    return source_lines_refit(lines, shift, start + (function->end - function->start));
}

// Most units that state no range have no code, and so an empty table.
static bool index_by_lines(struct source_units *units, struct source_unit *unit,
                           const struct binary *binary)
{
    if (!read_lines(units, unit) || !mend_injected_lines(units, &unit->lines, binary))
        return false;
    for (const struct range *run = range_map_next(&unit->lines.by_address, 0); run;
         run = range_map_next(&unit->lines.by_address, run->end))
        if (!range_map_fill_gaps(&units->by_address, (struct range){run->start, run->end, 0, unit}))
            return false;
    return true;
}

// Several units may claim one copy of a template's code. The linker kept the first, which must win.
static bool index_units(struct source_units *units, const struct binary *binary)
{
    for (size_t i = units->list.count; i--;) {
        struct source_unit *unit = &units->list.items[i];
        struct range range = {.owner = unit};
        Dwarf_Addr base;
        ptrdiff_t next = 0;
        while ((next = dwarf_ranges(&unit->entry, next, &base, &range.start, &range.end)) > 0)
            if (range.start >= units->code_start && !range_map_overlay(&units->by_address, range))
                return false;
        if (next < 0)
            report_damage(units);
        if (!dwarf_hasattr(&unit->entry, DW_AT_ranges) &&
            !dwarf_hasattr(&unit->entry, DW_AT_high_pc) && !index_by_lines(units, unit, binary))
            return false;
    }
    return true;
}

static bool link_shared_file(struct source_units *units, const struct symbol_search *search)
{
    if (!dwarf_link_shared(&units->file, search, &units->shared))
        return false;
    char id[BUILD_ID_TEXT_SIZE];
    if (!units->shared.dwarf)
        source_units_note(
            units,
            "Inlined functions are missing: %s shares its debug information with %s (build id "
            "%s), which was not found. Install the package that has it, or pass --debug-dir.",
            units->path, units->file.shared_path, build_id_format(&units->file.shared_id, id));
    return true;
}

bool source_units_open(struct source_units *units, const struct binary *binary, const char *program,
                       const struct symbol_search *search)
{
    const struct elf_file *file = elf_file_has_dwarf(binary->debug) ? binary->debug : binary->code;
    if (!elf_file_has_dwarf(file))
        return true;
    units->path = arena_copy_string(&units->memory, binary_path_of(binary, file));
    units->splits = (struct split_units){.skeletons = &units->file,
                                         .program = arena_copy_string(&units->memory, program)};
    units->is_module = file->header.e_type == ET_REL;
    if (!units->path || !units->splits.program ||
        !dwarf_file_open(&units->file, file, units->path, binary->code ? binary->code : file,
                         search))
        return false;
    if (units->file.fault) {
        source_units_note(
            units, "The debug information in %s cannot be read: %s. Rebuild or reinstall the file.",
            units->path, units->file.fault);
        return true;
    }
    units->code_start = lowest_code_address(file);
    return (!units->file.shared_path || link_shared_file(units, search)) && list_units(units) &&
           index_units(units, binary);
}

void source_units_deinit(struct source_units *units)
{
    vector_each (unit, &units->list) {
        source_scopes_deinit(&unit->scopes);
        source_lines_deinit(&unit->lines);
    }
    vector_free(&units->list);
    range_map_deinit(&units->by_address);
    vector_free(&units->notes);
    string_pool_deinit(&units->note_texts);
    text_deinit(&units->scratch);
    vector_each (header, &units->headers)
        line_header_deinit(*header);
    vector_free(&units->headers);
    hash_table_deinit(&units->headers_by_unit);
    split_units_deinit(&units->splits);
    arena_deinit(&units->memory);
    dwarf_file_deinit(&units->file);
    dwarf_file_deinit(&units->shared);
}

// Without its split unit a skeleton still has lines, and from clang perhaps the inlined calls.
static bool find_scopes(struct source_units *units, const struct symbol_search *search,
                        struct source_unit *unit)
{
    Dwarf_Die whole = {0};
    unit->scopes = (struct source_scopes){.unit = unit->entry, .code_start = units->code_start};
    if (unit->is_skeleton && !split_units_find(&units->splits, search, &unit->entry, &whole))
        return false;
    if (whole.cu) {
        unit->scopes.unit = whole;
        dwarf_lowpc(&unit->entry, &unit->scopes.missing_base);
        return hash_table_add_pointer(&units->headers_by_unit, (uintptr_t)whole.cu, unit->header);
    }
    if (unit->is_skeleton)
        source_units_note(units,
                          "Inlined functions are missing: %s keeps debug information in %s, which "
                          "is absent, unreadable or from another build. Put the .dwo files back, "
                          "or their package at %s.dwp or in a --debug-dir.",
                          units->path, text_string(&units->splits.path), units->splits.program);
    return true;
}

bool source_units_scope(struct source_units *units, const struct symbol_search *search,
                        struct source_unit *unit, uint64_t address,
                        const struct source_scope **scope)
{
    if ((!unit->scopes.unit.cu &&
         (!read_lines(units, unit) || !find_scopes(units, search, unit))) ||
        !source_scopes_find(&unit->scopes, address, scope))
        return false;
    if ((unit->scopes.damaged || unit->lines.damaged) && !unit->told_damage) {
        unit->told_damage = true;
        report_damage(units);
    }
    return true;
}
