#include "record/traced.h"

#include "naming/name_forms.h"
#include "naming/name_parts.h"
#include "naming/probe_lines.h"
#include "record/program.h"
#include "symbols/demangle.h"
#include "symbols/dwarf/source_map.h"
#include "symbols/elf_symbols.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    MOST_TRACED = 64, // the kernel takes a tenth of a second to remove the probes of each
};

struct lookup {
    const char *typed, *name; // the second is without the file
    const struct symbol_search *search;
    struct binary binary;
    struct symbol_table all; // with every alias, which the binary's table drops
    struct symbol_table best;
    enum name_match match;
    struct text demangled, parted;
    struct string_pool parts;
    struct name_scratch scratch;
};

// The first colon that is not one of a pair, or NULL.
static const char *end_of_file_name(const char *typed)
{
    const char *colon = typed;
    while ((colon = strchr(colon, ':')) && colon[1] == ':')
        colon += strspn(colon, ":");
    return colon && !memchr(typed, '[', colon - typed) ? colon : NULL;
}

static bool list_symbols(struct lookup *lookup)
{
    const struct elf_file *code = lookup->binary.code, *full = binary_symtab_file(&lookup->binary);
    vector_each (symbol, &lookup->binary.table.symbols)
        if (!vector_push(&lookup->all.symbols, *symbol))
            return false;
    return (!full || elf_symbols_append(&lookup->all, full, SHT_SYMTAB, code)) &&
           elf_symbols_append(&lookup->all, code, SHT_DYNSYM, code);
}

// A return probe takes the top of the stack for the return address, so it must be where calls
// arrive.
static bool is_entry(const struct elf_file *code, const struct symbol *symbol)
{
    if (symbol->label || strstr(symbol->name, ".cold") || strstr(symbol->name, "@plt"))
        return false;
    vector_each (segment, &code->segments)
        if (segment->executable && symbol->start - segment->offset < segment->file_size)
            return true;
    return false;
}

static const char *shown_name(struct lookup *lookup, const struct symbol *symbol)
{
    text_clear(&lookup->demangled);
    return demangle(symbol->name, &lookup->demangled) ? text_string(&lookup->demangled)
                                                      : symbol->name;
}

// Calls of `f` may go to its copy `f.constprop.0`, so that answers to the name too. `f.part.0` does
// not: it is entered in the middle of a call.
static bool match_symbol(struct lookup *lookup, const struct symbol *symbol, enum name_match *match)
{
    struct function_name function = {
        .name = shown_name(lookup, symbol), .linkage_name = symbol->name, .start = symbol->start};
    *match = name_matches(lookup->name, &function, lookup->match, &lookup->scratch);
    if (!strchr(symbol->name, '.') || strstr(symbol->name, ".part."))
        return true;
    struct name_parts parts;
    if (!name_parts_of(function.name, &lookup->parts, &lookup->parted, &parts))
        return false;
    function.name = parts.head;
    *match = (enum name_match)max_u64(
        *match, name_matches(lookup->name, &function, lookup->match, &lookup->scratch));
    return true;
}

static bool find_best(struct lookup *lookup)
{
    vector_each (symbol, &lookup->all.symbols) {
        enum name_match match = MATCH_NONE;
        if (is_entry(lookup->binary.code, symbol) && !match_symbol(lookup, symbol, &match))
            return false;
        if (match > lookup->match) {
            lookup->best.symbols.count = 0;
            lookup->match = match;
        }
        if (match && match == lookup->match && !vector_push(&lookup->best.symbols, *symbol))
            return false;
    }
    return symbol_table_sort(&lookup->best);
}

// Such a symbol is at the code that chooses among several versions, which runs once.
static bool is_chosen_at_load(const struct elf_file *code, uint64_t offset)
{
    static const uint32_t types[] = {SHT_DYNSYM, SHT_SYMTAB};
    uint64_t address;
    struct elf_symbol_list list;
    GElf_Sym entry;
    for (size_t t = 0; t < COUNT_OF(types) && elf_file_address_of(code, offset, &address); t++)
        for (size_t i = 1; elf_file_symbol_list(code, types[t], &list) && i < list.count; i++)
            if (elf_symbol_list_get(&list, i, &entry) && entry.st_value == address &&
                GELF_ST_TYPE(entry.st_info) == STT_GNU_IFUNC)
                return true;
    return false;
}

// Exceptions of C++ and panics of Rust need a personality routine, or a mangled name shows them.
static bool may_throw(const struct elf_file *code, const struct symbol *symbol)
{
    struct elf_symbol_list list;
    GElf_Sym entry;
    bool may = is_mangled(symbol->name);
    for (size_t i = 1; !may && elf_file_symbol_list(code, SHT_DYNSYM, &list) && i < list.count;
         i++) {
        const char *name = elf_symbol_list_get(&list, i, &entry);
        may = name && (has_prefix(name, "__gxx_personality") || has_prefix(name, "__cxa_throw"));
    }
    return may;
}

// Without debug information it is the whole register. A compiler's copy may return nothing where
// the source does.
static bool choose_result_type(struct lookup *lookup, const struct symbol *symbol,
                               struct traced_function *function, struct error *err)
{
    struct source_function source = {.name = symbol->name};
    const struct symbol *own = symbol_table_find(&lookup->binary.table, symbol->start);
    if (own &&
        !source_map_function(&lookup->binary, lookup->search, function->path, own, &source, err))
        return false;
    if (strstr(symbol->name, ".isra") || strstr(symbol->name, ".constprop"))
        return true;
    if (!source.line)
        strcpy(function->result_type, "s64");
    else if (source.result_size)
        snprintf(function->result_type, sizeof function->result_type, "%c%d",
                 source.result_is_signed ? 's' : 'u', 8 * source.result_size);
    return true;
}

static bool has_event(const struct traced_list *list, const char *event)
{
    vector_each (function, &list->functions)
        if (strcmp(function->event, event) == 0)
            return true;
    return false;
}

static bool add_function(struct traced_list *list, struct lookup *lookup,
                         const struct symbol *symbol, struct error *err)
{
    const char *path = lookup->binary.code->path, *name = shown_name(lookup, symbol);
    uint64_t offset = symbol->start + symbol->entry_offset;
    vector_each (function, &list->functions)
        if (function->offset == offset && strcmp(function->path, path) == 0)
            return true;
    if (list->functions.count == MOST_TRACED)
        return FAIL(err, ERROR_USAGE, "--trace %s: at most %d functions can be traced",
                    lookup->typed, MOST_TRACED);
    if (is_chosen_at_load(lookup->binary.code, symbol->start))
        return FAIL(
            err, ERROR_INPUT,
            "--trace %s: %s only chooses a version of itself when the program starts; trace "
            "that version, which cpquery's top names",
            lookup->typed, name);
    struct text event = {0};
    for (size_t twin = 0; !event.failed && (!twin || has_event(list, event.bytes)); twin++) {
        text_clear(&event);
        probe_append_event(&event, name, twin);
    }
    struct traced_function function = {
        .path = arena_copy_string(&list->strings, path),
        .label = arena_format(&list->strings, "%s@0x%" PRIx64, name, symbol->start),
        .event = event.failed ? NULL : arena_copy_string(&list->strings, event.bytes),
        .offset = offset,
        .may_throw = may_throw(lookup->binary.code, symbol),
    };
    text_deinit(&event);
    if (!function.path || !function.label || !function.event)
        return fail_no_memory(err);
    if (function.may_throw)
        function.exits = exits_find(&lookup->binary, offset);
    return choose_result_type(lookup, symbol, &function, err) &&
           (vector_push(&list->functions, function) || fail_no_memory(err));
}

static bool add_matches(struct traced_list *list, struct lookup *lookup, const char *path,
                        struct error *err)
{
    if (!lookup->binary.code)
        return FAIL(err, ERROR_INPUT, "--trace %s: %s is no ELF file that can be read",
                    lookup->typed, path);
    if (program_is_go(&lookup->binary))
        return FAIL(err, ERROR_INPUT,
                    "--trace %s: %s is written in Go, which moves its stacks: a return probe would "
                    "crash it",
                    lookup->typed, path);
    if (!list_symbols(lookup) || !find_best(lookup))
        return fail_no_memory(err);
    if (!lookup->match)
        return FAIL(err, ERROR_INPUT, "--trace %s: %s has no such function; %s", lookup->typed,
                    path,
                    binary_symtab_file(&lookup->binary)
                        ? "it may be inlined, or in a library: give that as FILE:FUNCTION"
                        : "it is stripped: give its debug file with --debug-dir, or a library as "
                          "FILE:FUNCTION");
    vector_each (symbol, &lookup->best.symbols)
        if (!add_function(list, lookup, symbol, err))
            return false;
    return true;
}

bool traced_add(struct traced_list *list, const char *typed, const char *program,
                const struct symbol_search *search, struct error *err)
{
    const char *colon = end_of_file_name(typed), *path = program;
    if (colon) {
        const char *file = arena_copy_text(&list->strings, typed, colon - typed);
        if (!file)
            return fail_no_memory(err);
        if (!(path = program_find_any_file(file, &list->strings)))
            return FAIL(err, ERROR_INPUT,
                        "--trace %s: no program or library is called %s; give its path", typed,
                        file);
    }
    struct lookup lookup = {.typed = typed, .name = colon ? colon + 1 : typed, .search = search};
    bool ok =
        program_load(&lookup.binary, path, search, err) && add_matches(list, &lookup, path, err);
    bool had_memory = name_scratch_deinit(&lookup.scratch) && !lookup.demangled.failed;
    text_deinit(&lookup.demangled);
    text_deinit(&lookup.parted);
    string_pool_deinit(&lookup.parts);
    symbol_table_deinit(&lookup.all);
    symbol_table_deinit(&lookup.best);
    binary_deinit(&lookup.binary);
    return ok && (had_memory || fail_no_memory(err));
}

void traced_deinit(struct traced_list *list)
{
    vector_free(&list->functions);
    arena_deinit(&list->strings);
}
