#include "elf/module_relocate.h"

#include "base/cursor.h"

#include <errno.h>

// The relocations that debug information needs: a symbol's value in 32 or 64 bits.
static const struct {
    uint16_t machine, type;
    uint8_t size;
} absolute_types[] = {
    {EM_X86_64, R_X86_64_64, 8},      {EM_X86_64, R_X86_64_32, 4},
    {EM_X86_64, R_X86_64_32S, 4},     {EM_386, R_386_32, 4},
    {EM_AARCH64, R_AARCH64_ABS64, 8}, {EM_AARCH64, R_AARCH64_ABS32, 4},
    {EM_ARM, R_ARM_ABS32, 4},         {EM_S390, R_390_64, 8},
    {EM_S390, R_390_32, 4},           {EM_PPC64, R_PPC64_ADDR64, 8},
    {EM_PPC64, R_PPC64_ADDR32, 4},
};

// One section, and what its relocations refer to.
struct target {
    const struct elf_file *runtime;
    Elf_Data *bytes, *symbols;
    bool big_endian;
    bool addends_in_place;
};

static size_t size_of_type(unsigned machine, uint64_t type)
{
    for (size_t i = 0; i < COUNT_OF(absolute_types); i++)
        if (absolute_types[i].machine == machine && absolute_types[i].type == type)
            return absolute_types[i].size;
    return 0;
}

// A reference into another debug section counts from that section's start.
static uint64_t symbol_value(const struct target *target, const GElf_Sym *symbol)
{
    GElf_Shdr section;
    bool is_loaded = gelf_getshdr(elf_getscn(target->runtime->elf, symbol->st_shndx), &section) &&
                     section.sh_flags & SHF_ALLOC;
    return symbol->st_value + (is_loaded ? section.sh_offset : 0);
}

static int apply(const struct target *target, const GElf_Rela *entry)
{
    uint64_t type = GELF_R_TYPE(entry->r_info);
    size_t size = size_of_type(target->runtime->header.e_machine, type);
    if (!size)
        return type ? ENOTSUP : 0; // type 0 does nothing, on every machine

    struct cursor place = cursor_over(target->bytes->d_buf, target->bytes->d_size,
                                      target->big_endian != HOST_IS_BIG_ENDIAN);
    cursor_take(&place, entry->r_offset);
    uint64_t present = cursor_unsigned(&place, size);
    GElf_Sym symbol;
    if (place.overrun || !gelf_getsym(target->symbols, (int)GELF_R_SYM(entry->r_info), &symbol))
        return EBADMSG;

    uint64_t value = symbol_value(target, &symbol) +
                     (target->addends_in_place ? present : (uint64_t)entry->r_addend);
    unsigned char *bytes = (unsigned char *)target->bytes->d_buf + entry->r_offset;
    for (size_t i = 0; i < size; i++)
        bytes[target->big_endian ? size - 1 - i : i] = (unsigned char)(value >> 8 * i);
    return 0;
}

static bool get_entry(const struct target *target, Elf_Data *entries, int index, GElf_Rela *entry)
{
    GElf_Rel plain;
    if (!target->addends_in_place)
        return gelf_getrela(entries, index, entry);
    if (!gelf_getrel(entries, index, &plain))
        return false;
    *entry = (GElf_Rela){.r_offset = plain.r_offset, .r_info = plain.r_info};
    return true;
}

static int apply_section(Elf *elf, Elf_Scn *section, const GElf_Shdr *header,
                         const struct elf_file *runtime)
{
    size_t names = 0;
    GElf_Shdr changed_header;
    Elf_Scn *changed = elf_getscn(elf, header->sh_info);
    elf_getshdrstrndx(elf, &names);
    if (!gelf_getshdr(changed, &changed_header) || changed_header.sh_type == SHT_NOBITS)
        return 0;
    const char *name = elf_strptr(elf, names, changed_header.sh_name);
    if (name && strncmp(name, ".zdebug_", strlen(".zdebug_")) == 0)
        return ENOTSUP;
    if (!name || strncmp(name, ".debug_", strlen(".debug_")) != 0)
        return 0;

    struct target target = {
        .runtime = runtime,
        .bytes = elf_getdata(changed, NULL),
        .symbols = elf_getdata(elf_getscn(elf, header->sh_link), NULL),
        .big_endian = runtime->header.e_ident[EI_DATA] == ELFDATA2MSB,
        .addends_in_place = header->sh_type == SHT_REL,
    };
    Elf_Data *entries = elf_getdata(section, NULL);
    int code = target.bytes && target.bytes->d_buf && entries ? 0 : EBADMSG;
    GElf_Rela entry;
    for (int i = 0; !code && get_entry(&target, entries, i, &entry); i++)
        code = apply(&target, &entry);
    return code;
}

int module_relocate_debug_info(Elf *elf, const struct elf_file *runtime)
{
    int code = 0;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; !code && (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) &&
            (header.sh_type == SHT_REL || header.sh_type == SHT_RELA))
            code = apply_section(elf, section, &header, runtime);
    return code;
}
