// For the fuzzers whose input is a whole ELF file.
#pragma once

#include "elf/elf_file.h"
#include "symbols/settle.h"

// NULL if the bytes are not ELF.
static inline struct elf_file *open_fuzzed_elf(const uint8_t *bytes, size_t size)
{
    void *image = size ? malloc(size) : NULL;
    struct elf_file *file = NULL;
    if (image)
        elf_file_from_image("input", memcpy(image, bytes, size), size, &file);
    return file;
}

// Each symbol must have a name that ends, and be found at its start. Releases the table.
static inline void check_fuzzed_symbols(struct symbol_table *table)
{
    if (!symbol_table_settle_program(table))
        abort();
    struct text scratch = {0};
    vector_each (symbol, &table->symbols) {
        const char *name = symbol_table_name(table, symbol, &scratch);
        if (strlen(name) == 0 ||
            (symbol->start < UINT64_MAX && symbol_table_find(table, symbol->start) != symbol))
            abort();
    }
    text_deinit(&scratch);
    symbol_table_deinit(table);
}
