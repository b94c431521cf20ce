#include "elf/elf_references.h"

bool elf_offset_of_symbol(const struct elf_file *runtime, const GElf_Sym *entry, uint64_t *offset)
{
    GElf_Shdr section;
    if (runtime->header.e_type != ET_REL)
        return elf_file_offset_of(runtime, entry->st_value, offset);
    if (!gelf_getshdr(elf_getscn(runtime->elf, entry->st_shndx), &section) ||
        section.sh_type == SHT_NOBITS)
        return false;
    *offset = section.sh_offset + entry->st_value;
    return true;
}

// False if it refers to nothing that has a name or a place.
static bool resolve(const struct elf_file *file, const struct elf_symbol_list *symbols,
                    const GElf_Rela *relocation, struct elf_reference *reference)
{
    GElf_Sym entry = {0};
    size_t index = GELF_R_SYM(relocation->r_info);
    *reference = (struct elf_reference){.name = elf_symbol_list_get(symbols, index, &entry)};
    if (!index)
        return elf_file_offset_of(file, relocation->r_addend, &reference->offset);
    bool has_place = !reference->name && elf_offset_of_symbol(file, &entry, &reference->offset);
    reference->offset += relocation->r_addend;
    return reference->name || has_place;
}

static bool is_irelative(const struct elf_file *file, const GElf_Rela *relocation)
{
    uint64_t type = GELF_R_TYPE(relocation->r_info);
    return (file->header.e_machine == EM_X86_64 && type == R_X86_64_IRELATIVE) ||
           (file->header.e_machine == EM_386 && type == R_386_IRELATIVE);
}

static GElf_Shdr header_of(const struct elf_file *file, const char *name)
{
    GElf_Shdr header;
    return elf_file_section(file, name, &header) ? header : (GElf_Shdr){0};
}

static bool is_in_section(const GElf_Shdr *section, uint64_t address)
{
    return address - section->sh_addr < section->sh_size;
}

bool elf_references_read(struct elf_references *references, const struct elf_file *file)
{
    bool is_module = file->header.e_type == ET_REL;
    struct elf_symbol_list symbols = {0};
    GElf_Shdr header, patched = {0};
    GElf_Shdr got = header_of(file, ".got"), plt_got = header_of(file, ".got.plt");
    elf_file_symbol_list(file, is_module ? SHT_SYMTAB : SHT_DYNSYM, &symbols);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_RELA && header.sh_type != SHT_REL))
            continue;
        if (is_module ? !gelf_getshdr(elf_getscn(file->elf, header.sh_info), &patched) ||
                            !(patched.sh_flags & SHF_EXECINSTR)
                      : !(header.sh_flags & SHF_ALLOC))
            continue;
        Elf_Data *entries = elf_getdata(section, NULL);
        GElf_Rela relocation;
        for (uint32_t i = 0; elf_relocation_get(entries, i, &relocation); i++) {
            struct elf_reference reference;
            if (!is_module && !is_in_section(&got, relocation.r_offset) &&
                !is_in_section(&plt_got, relocation.r_offset))
                continue;
            if (!resolve(file, &symbols, &relocation, &reference))
                reference = (struct elf_reference){0}; // no symbol is at a file's start
            reference.is_resolver = is_irelative(file, &relocation);
            if (!vector_push(&references->list, reference) ||
                !hash_table_add_number(&references->by_place,
                                       patched.sh_offset + relocation.r_offset,
                                       references->list.count))
                return false;
        }
    }
    return true;
}

void elf_references_deinit(struct elf_references *references)
{
    vector_free(&references->list);
    hash_table_deinit(&references->by_place);
}

const struct elf_reference *elf_references_find(const struct elf_references *references,
                                                uint64_t place)
{
    uint64_t number = hash_table_number(&references->by_place, place);
    return number ? &references->list.items[number - 1] : NULL;
}
