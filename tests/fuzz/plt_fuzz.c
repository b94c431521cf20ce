// Any bytes as a file whose PLT stubs are decoded and named.
#include "fuzz/fuzzed_elf.h"
#include "symbols/plt.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct elf_file *file = open_fuzzed_elf(bytes, size);
    struct symbol_table table = {0};
    struct arena names = {0};
    if (file && !plt_append(&table, file, file, &names))
        abort();
    check_fuzzed_symbols(&table);
    arena_deinit(&names);
    elf_file_close(file);
    return 0;
}
