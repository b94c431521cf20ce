#include "symbols/binary.h"

#include "symbols/elf_symbols.h"

const struct elf_file *binary_symtab_file(const struct binary *binary)
{
    if (binary->debug && elf_has_symbols(binary->debug, SHT_SYMTAB))
        return binary->debug;
    return binary->code && elf_has_symbols(binary->code, SHT_SYMTAB) ? binary->code : NULL;
}

static void destroy_part(struct binary_part part)
{
    if (part.data)
        part.destroy(part.data);
}

static void release_owned(struct binary *binary)
{
    destroy_part(binary->sources);
    destroy_part(binary->frame_info);
    symbol_table_deinit(&binary->table);
    elf_file_close(binary->code);
    elf_file_close(binary->debug);
    elf_file_close(binary->mini_debug);
    arena_deinit(&binary->names);
}

void binary_deinit(struct binary *binary)
{
    if (!binary->lender)
        release_owned(binary);
    free(binary->code_path);
    free(binary->debug_path);
    *binary = (struct binary){0};
}

const char *binary_path_of(const struct binary *binary, const struct elf_file *file)
{
    if (!binary->lender)
        return file->path;
    return file == binary->debug ? binary->debug_path : binary->code_path;
}

bool binary_address_of(const struct binary *binary, uint64_t offset, uint64_t *address)
{
    const struct elf_file *layout = binary->code ? binary->code : binary->debug;
    return layout && elf_file_address_of(layout, offset, address);
}
