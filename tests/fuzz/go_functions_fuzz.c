// Any bytes as a stripped Go program.
#include "fuzz/fuzzed_elf.h"
#include "symbols/go_functions.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct elf_file *file = open_fuzzed_elf(bytes, size);
    struct symbol_table table = {0};
    if (file && !go_functions_append(&table, file))
        abort();
    check_fuzzed_symbols(&table);
    elf_file_close(file);
    return 0;
}
