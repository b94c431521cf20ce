// Only RELA relocations matter: the other forms keep their addend in the pointer itself.
#include "elf/loaded_image.h"

static bool note_relocations(struct loaded_image *image, Elf_Data *relocations,
                             const struct elf_symbol_list *exports)
{
    GElf_Rela relocation;
    for (uint32_t i = 0; elf_relocation_get(relocations, i, &relocation); i++) {
        GElf_Sym target = {0};
        elf_symbol_list_get(exports, GELF_R_SYM(relocation.r_info), &target);
        uint64_t value = target.st_value + (uint64_t)relocation.r_addend;
        if (value && !hash_table_find(&image->relocated, relocation.r_offset) &&
            !hash_table_add_number(&image->relocated, relocation.r_offset, value))
            return false;
    }
    return true;
}

bool loaded_image_init(struct loaded_image *image, const struct elf_file *file)
{
    *image = (struct loaded_image){.file = file,
                                   .word_size = gelf_fsize(file->elf, ELF_T_ADDR, 1, EV_CURRENT)};
    struct elf_symbol_list exports = {0};
    elf_file_symbol_list(file, SHT_DYNSYM, &exports);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_ALLOC) &&
            header.sh_type == SHT_RELA &&
            !note_relocations(image, elf_getdata(section, NULL), &exports))
            return false;
    return true;
}

void loaded_image_deinit(struct loaded_image *image)
{
    hash_table_deinit(&image->relocated);
}

struct cursor elf_bytes_at(const struct elf_file *file, uint64_t address)
{
    struct cursor bytes = elf_file_bytes(file);
    uint64_t offset;
    cursor_take(&bytes, elf_file_offset_of(file, address, &offset) ? offset : UINT64_MAX);
    return bytes;
}

uint64_t loaded_image_read(const struct loaded_image *image, uint64_t address, size_t size)
{
    uint64_t pointer = hash_table_number(&image->relocated, address);
    if (pointer && size == image->word_size)
        return pointer;
    struct cursor bytes = elf_bytes_at(image->file, address);
    return cursor_unsigned(&bytes, size);
}

uint64_t loaded_image_word(const struct loaded_image *image, uint64_t array, uint64_t index)
{
    return loaded_image_read(image, array + index * image->word_size, image->word_size);
}
