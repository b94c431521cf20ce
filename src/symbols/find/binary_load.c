// Makes one table from whatever the hunt found. As in perf, one file's .symtab and .dynsym are
// read; a stripped binary's .dynsym is completed by its MiniDebugInfo, which has all the rest,
// or by Go's own table.
#include "symbols/find/binary_load.h"

#include "elf/dwarf_guard.h"
#include "elf/unpack.h"
#include "symbols/binary_cache.h"
#include "symbols/debug_layout.h"
#include "symbols/elf_symbols.h"
#include "symbols/find/binary_hunt.h"
#include "symbols/go_functions.h"
#include "symbols/plt.h"
#include "symbols/settle.h"

#include <errno.h>
#include <string.h>

enum {
    MAX_MINI_DEBUG_SIZE = 256 * 1024 * 1024
};

static bool unpack_mini_debug(struct binary *binary)
{
    const struct elf_file *code = binary->code;
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section(code, ".gnu_debugdata", &header);
    if (!section)
        return true;
    struct cursor packed = elf_section_bytes(code, section);
    void *image;
    size_t size;
    int failure = unpack(packed.at, cursor_left(&packed), MAX_MINI_DEBUG_SIZE, &image, &size);
    if (!failure)
        failure = elf_file_from_image(code->path, image, size, &binary->mini_debug);
    binary->mini_debug_failure = failure;
    return failure != ENOMEM;
}

static void report_mini_debug(const struct binary *binary, struct search_report *report)
{
    int failure = binary->mini_debug_failure;
    if (!failure && !binary->mini_debug)
        return;
    const char *path = binary_path_of(binary, binary->code);
    const char *fault = failure == EFBIG ? "too large" : "damaged";
    search_report_tried(report, path, "its MiniDebugInfo is %s", failure ? fault : "used");
    if (failure)
        diagnostics_add(&report->diagnostics, DIAGNOSTIC_SYMBOL_FILE, path, 1,
                        "Its MiniDebugInfo (.gnu_debugdata) is %s. Install its debug package.",
                        fault);
}

// What it reads may be shared, so it depends on nothing but the files.
static bool read_symbols(void *argument)
{
    struct binary *binary = argument;
    struct symbol_table *table = &binary->table;
    const struct elf_file *code = binary->code, *symbols = binary_symtab_file(binary);
    if (!code)
        return !binary->debug || !binary->debug->segments.count ||
               elf_symbols_append(table, binary->debug, SHT_SYMTAB, binary->debug);
    if (!symbols) {
        if (!unpack_mini_debug(binary) || !go_functions_append(table, code))
            return false;
        binary->has_go_table = table->symbols.count;
        symbols = binary->mini_debug ? binary->mini_debug : code;
    }
    return elf_symbols_append(table, symbols, SHT_SYMTAB, code) &&
           elf_symbols_append(table, symbols == binary->debug ? symbols : code, SHT_DYNSYM, code) &&
           plt_append(table, code, symbols, &binary->names);
}

static bool make_table(struct binary *binary)
{
    return dwarf_guard_run(read_symbols, binary) && symbol_table_settle_program(&binary->table);
}

static bool read_names(const struct binary_hunt *hunt)
{
    struct binary *binary = hunt->binary;
    if (!binary->code && binary->debug)
        debug_layout_recover(binary->debug, hunt->request);
    const struct elf_file *symtab = binary_symtab_file(binary);
    struct elf_file *const *source =
        symtab && symtab == binary->debug ? &binary->debug : &binary->code;
    bool has_symtab = symtab;

    if (!binary_read_table(binary, hunt->search->binaries, hunt->search->is_second_user,
                           make_table))
        return false;
    report_mini_debug(binary, hunt->report);
    if (binary->table.symbols.count) {
        text_append_string(&hunt->report->source, binary_path_of(binary, *source));
        hunt->report->verified = hunt->id_recorded;
    }
    binary_hunt_advise(hunt, has_symtab);
    return !hunt->rejected.failed && !search_report_ran_out_of_memory(hunt->report);
}

bool binary_load(struct binary *binary, const struct binary_request *request,
                 const struct symbol_search *search, struct search_report *report,
                 struct error *err)
{
    struct binary_hunt hunt = {
        .binary = binary,
        .request = request,
        .search = search,
        .report = report,
        .id = request->build_id,
        .id_recorded = request->build_id.size,
    };
    *binary = (struct binary){0};
    binary_hunt_run(&hunt);
    bool ok = !hunt.failure && read_names(&hunt);
    text_deinit(&hunt.rejected);
    text_deinit(&hunt.path);
    hash_table_deinit(&hunt.tried);
    if (hunt.failure == ECANCELED)
        return FAIL(err, ERROR_CANCELLED, "cancelled");
    return ok || fail_no_memory(err);
}
