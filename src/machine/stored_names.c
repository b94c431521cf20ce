#include "machine/stored_names.h"

#include "base/file.h"
#include "perfdata/simpleperf/stored_symbols.h"
#include "symbols/settle.h"

#define SOURCE "the recording"
#define KERNEL_PATH "[kernel.kallsyms]"

static const struct stored_file *find(const struct symbol_search *search, const struct dso *dso,
                                      const char *path)
{
    return search->stored && dso->machine_pid == HOST_PID
               ? stored_symbols_find(search->stored, path)
               : NULL;
}

// Adds the symbols that start below `limit` once `shift` is added. `file` may be NULL.
static bool append(struct symbol_table *table, const struct stored_file *file, uint64_t shift,
                   uint64_t limit)
{
    for (size_t i = 0; file && i < file->symbols.count; i++) {
        const struct stored_symbol *stored = &file->symbols.items[i];
        struct symbol symbol = {
            .start = stored->address + shift, .name = stored->name, .binding = BINDING_GLOBAL};
        symbol.end = add_saturating(symbol.start, stored->size);
        if (symbol.start < limit && !vector_push(&table->symbols, symbol))
            return false;
    }
    return true;
}

static uint64_t shift_to_offsets(const struct stored_file *file, uint64_t mapped_offset)
{
    uint64_t offset = file->code_offset == OFFSET_NOT_STORED ? mapped_offset : file->code_offset;
    return offset - file->code_address;
}

static bool finish(struct symbol_table *table, struct search_report *report)
{
    if (!table->symbols.count)
        return true;
    search_report_tried(report, SOURCE, "stores the symbols that samples hit");
    if (!report->source.length) {
        text_append_string(&report->source, SOURCE);
        text_clear(&report->advice);
        text_append_string(&report->advice,
                           "simpleperf found no symbol for these addresses on the device. Put a "
                           "file that has them at its path under a folder given with --symfs.");
    }
    return symbol_table_settle(table) && !search_report_ran_out_of_memory(report);
}

bool stored_names_of_program(struct dso *dso, const struct symbol_search *search)
{
    const struct stored_file *file =
        find(search, dso, dso->kind == DSO_JIT ? path_base_name(dso->long_name) : dso->long_name);
    if (!file)
        return true;
    uint64_t shift = dso->code == CODE_JIT ? 0 : shift_to_offsets(file, dso->request.code_offset);
    return append(&dso->stored_names, file, shift, UINT64_MAX) &&
           finish(&dso->stored_names, &dso->report);
}

bool stored_names_of_kernel(struct dso *dso, const struct symbol_search *search)
{
    return append(&dso->binary.table, find(search, dso, KERNEL_PATH), 0, UINT64_MAX) &&
           finish(&dso->binary.table, &dso->report);
}

// Where simpleperf could not read a module's file, it stored its symbols with the kernel's.
bool stored_names_of_module(struct dso *dso, uint64_t start, uint64_t end,
                            const struct symbol_search *search)
{
    struct symbol_table *table = &dso->binary.table;
    const struct stored_file *own = find(search, dso, dso->long_name);
    return (!own || append(table, own, shift_to_offsets(own, 0), end - start)) &&
           append(table, find(search, dso, KERNEL_PATH), -start, end - start) &&
           finish(table, &dso->report);
}

bool stored_kallsyms_read(const struct symbol_search *search, struct kallsyms **kallsyms)
{
    if (!search->stored || !search->stored->kallsyms.length)
        return true;
    struct text copy = {0};
    text_append(&copy, search->stored->kallsyms.bytes, search->stored->kallsyms.length);
    return !copy.failed && kallsyms_parse("the recording's kallsyms", copy, kallsyms) == 0;
}
