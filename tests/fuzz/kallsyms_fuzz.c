// Reads the input both as a kallsyms and as a list of modules.
#include "symbols/kernel/kallsyms.h"
#include "symbols/kernel/module_list.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void check_table(const struct symbol_table *table)
{
    uint64_t previous_end = 0;
    vector_each (symbol, &table->symbols) {
        if (symbol->start < previous_end || symbol->end < symbol->start ||
            (symbol->start < UINT64_MAX && symbol_table_find(table, symbol->start) != symbol))
            abort();
        previous_end = symbol->end;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct text text = {0};
    struct kallsyms *kallsyms;
    text_append(&text, bytes, size);
    if (kallsyms_parse("input", text, &kallsyms) != 0)
        abort();
    check_table(&kallsyms->core);
    vector_each (module, &kallsyms->modules) {
        struct symbol_table table = {0};
        if (kallsyms_find_module(kallsyms, module->name) != module ||
            !kallsyms_module_table(module, module->first_code, &table))
            abort();
        check_table(&table);
        symbol_table_deinit(&table);
    }
    kallsyms_destroy(kallsyms);

    struct module_list list = {0};
    if (!module_list_parse(&list, (const char *)bytes, size))
        abort();
    module_list_deinit(&list);
    return 0;
}
