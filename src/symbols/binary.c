// Makes one table from whatever the hunt found. As in perf, one file's .symtab and .dynsym are
// read; a stripped binary's .dynsym is completed by its MiniDebugInfo, which has all the rest.
#include "symbols/binary.h"

#include "elf/unpack.h"
#include "symbols/debug_layout.h"
#include "symbols/elf_symbols.h"
#include "symbols/find/binary_hunt.h"
#include "symbols/plt.h"
#include "symbols/settle.h"

#include <errno.h>

enum {
    MAX_MINI_DEBUG_SIZE = 256 * 1024 * 1024
};

const struct elf_file *binary_symtab_file(const struct binary *binary)
{
    if (binary->debug && elf_has_symbols(binary->debug, SHT_SYMTAB))
        return binary->debug;
    return binary->code && elf_has_symbols(binary->code, SHT_SYMTAB) ? binary->code : NULL;
}

static bool unpack_mini_debug(struct binary *binary, struct search_report *report)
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
    const char *fault = failure == EFBIG ? "too large" : "damaged";
    search_report_tried(report, code->path, "its MiniDebugInfo is %s", failure ? fault : "used");
    if (failure)
        diagnostics_add(&report->diagnostics, DIAGNOSTIC_SYMBOL_FILE, code->path, 1,
                        "Its MiniDebugInfo (.gnu_debugdata) is %s. Install its debug package.",
                        fault);
    return failure != ENOMEM;
}

static bool read_symbols(struct binary *binary, const struct binary_request *request,
                         struct search_report *report)
{
    struct symbol_table *table = &binary->table;
    const struct elf_file *code = binary->code, *symbols = binary_symtab_file(binary);
    if (!code)
        return !binary->debug || !debug_layout_recover(binary->debug, request) ||
               elf_symbols_append(table, binary->debug, SHT_SYMTAB, binary->debug);
    if (!symbols) {
        if (!unpack_mini_debug(binary, report))
            return false;
        symbols = binary->mini_debug ? binary->mini_debug : code;
    }
    return elf_symbols_append(table, symbols, SHT_SYMTAB, code) &&
           elf_symbols_append(table, symbols == binary->debug ? symbols : code, SHT_DYNSYM, code) &&
           plt_append(table, code, symbols, &binary->names);
}

static bool make_table(const struct binary_hunt *hunt)
{
    struct binary *binary = hunt->binary;
    if (!read_symbols(binary, hunt->request, hunt->report) ||
        !symbol_table_settle_program(&binary->table))
        return false;
    const struct elf_file *symbols = binary_symtab_file(binary);
    if (binary->table.symbols.count) {
        text_append_string(&hunt->report->source, (symbols ? symbols : binary->code)->path);
        hunt->report->verified = hunt->id_recorded;
    }
    binary_hunt_advise(hunt);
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
    bool ok = !hunt.failure && make_table(&hunt);
    text_deinit(&hunt.rejected);
    text_deinit(&hunt.path);
    hash_table_deinit(&hunt.tried);
    if (hunt.failure == ECANCELED)
        return FAIL(err, ERROR_CANCELLED, "cancelled");
    return ok || fail_no_memory(err);
}

void binary_deinit(struct binary *binary)
{
    symbol_table_deinit(&binary->table);
    elf_file_close(binary->code);
    elf_file_close(binary->debug);
    elf_file_close(binary->mini_debug);
    arena_deinit(&binary->names);
    *binary = (struct binary){0};
}

bool binary_address_of(const struct binary *binary, uint64_t offset, uint64_t *address)
{
    const struct elf_file *layout = binary->code ? binary->code : binary->debug;
    return layout && elf_file_address_of(layout, offset, address);
}
