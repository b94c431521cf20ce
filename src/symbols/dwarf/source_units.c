// The units' own ranges are used, as clang writes no .debug_aranges.
#include "symbols/dwarf/source_units.h"

#include "symbols/dwarf/dwarf_links.h"

#include <dwarf.h>

void source_units_note(struct source_units *units, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_clear(&units->scratch);
    text_format_list(&units->scratch, format, arguments);
    va_end(arguments);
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

// Several units may claim one copy of a template's code. The linker kept the first, which must win.
static bool index_units(struct source_units *units)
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

bool source_units_open(struct source_units *units, const struct binary *binary,
                       const struct symbol_search *search)
{
    const struct elf_file *file = elf_file_has_dwarf(binary->debug) ? binary->debug : binary->code;
    if (!elf_file_has_dwarf(file))
        return true;
    units->path = arena_copy_string(&units->strings, binary_path_of(binary, file));
    units->is_module = file->header.e_type == ET_REL;
    if (!units->path || !dwarf_file_open(&units->file, file, units->path,
                                         binary->code ? binary->code : file, search))
        return false;
    if (units->file.fault) {
        source_units_note(
            units, "The debug information in %s cannot be read: %s. Rebuild or reinstall the file.",
            units->path, units->file.fault);
        return true;
    }
    units->code_start = lowest_code_address(file);
    return (!units->file.shared_path || link_shared_file(units, search)) && list_units(units) &&
           index_units(units);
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
    arena_deinit(&units->strings);
    dwarf_file_deinit(&units->file);
    dwarf_file_deinit(&units->shared);
}

// Without its .dwo file a skeleton still has lines, and from clang perhaps the inlined calls.
static bool index_scopes(struct source_units *units, const struct symbol_search *search,
                         struct source_unit *unit)
{
    Dwarf_Die whole = {0};
    struct text path = {0};
    bool ok =
        !unit->is_skeleton || dwarf_link_split(&units->file, search, &unit->entry, &whole, &path);
    if (ok && unit->is_skeleton && !whole.cu)
        source_units_note(
            units,
            "Inlined functions are missing: %s keeps debug information in %s, which is absent, "
            "unreadable or from another build. Put the .dwo files back; .dwp files are not read.",
            units->path, text_string(&path));
    text_deinit(&path);
    return ok &&
           source_scopes_read(&unit->scopes, whole.cu ? &whole : &unit->entry, units->code_start);
}

struct cursor source_units_line_program(const struct source_units *units, struct source_unit *unit)
{
    Dwarf_Attribute attribute;
    Dwarf_Word offset;
    if (dwarf_formudata(dwarf_attr(&unit->entry, DW_AT_stmt_list, &attribute), &offset) != 0)
        return cursor_over("", 0, false);
    struct cursor program = units->file.line_programs;
    cursor_take(&program, offset);
    return program;
}

bool source_units_index(struct source_units *units, const struct symbol_search *search,
                        struct source_unit *unit)
{
    unit->indexed = true;
    if (!index_scopes(units, search, unit) ||
        !source_lines_read(&unit->lines, source_units_line_program(units, unit), units->code_start))
        return false;
    if (unit->scopes.damaged || unit->lines.damaged)
        report_damage(units);
    return true;
}
