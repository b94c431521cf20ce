// A table can hold a million symbols, so all that depends on a section is worked out once, and
// names are not read: most of a string table is never paged in.
#include "symbols/elf_symbols.h"

#include <string.h>

// Where a section's symbols go. All zeros drops them.
struct placement {
    uint64_t address, size; // in the terms of st_value
    uint64_t offset;
    bool placed;
    bool has_labels; // symbols of no type count here
};

struct placements {
    struct placement *items;
    size_t count;
};

// A relocatable file has no segments. Its debug file has the same sections, but not their offsets.
static bool find_section_offset(const struct elf_file *runtime, size_t index,
                                const GElf_Shdr *section, uint64_t *offset)
{
    GElf_Shdr twin;
    if (!gelf_getshdr(elf_getscn(runtime->elf, index), &twin) || twin.sh_size != section->sh_size)
        return false;
    *offset = twin.sh_offset;
    return true;
}

// .bss has no bytes in the file, so the offsets that it is given may belong to code.
static bool shadows_code(const struct elf_file *runtime, const GElf_Shdr *section, uint64_t offset)
{
    vector_each (segment, &runtime->segments) {
        bool same_segment = segment->address - segment->offset == section->sh_addr - offset;
        if (segment->executable && !same_segment &&
            segment->offset < add_saturating(offset, section->sh_size) &&
            offset < add_saturating(segment->offset, segment->file_size))
            return true;
    }
    return false;
}

static struct placement place_section(const struct elf_file *file, size_t index,
                                      const struct elf_file *runtime)
{
    struct placement place = {0};
    GElf_Shdr section;
    if (!gelf_getshdr(elf_getscn(file->elf, index), &section) || !(section.sh_flags & SHF_ALLOC))
        return place;
    if (file->header.e_type == ET_REL) {
        place.placed = find_section_offset(runtime, index, &section, &place.offset);
    } else {
        place.address = section.sh_addr;
        place.placed = elf_file_offset_of(runtime, section.sh_addr, &place.offset) &&
                       !shadows_code(runtime, &section, place.offset);
    }
    place.size = section.sh_size;
    const char *name = elf_file_section_name(file, &section);
    place.has_labels = strstr(name, "text") || strstr(name, "data");
    return place;
}

static bool place_sections(const struct elf_file *file, const struct elf_file *runtime,
                           struct placements *places)
{
    size_t count = 0;
    elf_getshdrnum(file->elf, &count);
    places->count = (size_t)min_u64(count, SHN_LORESERVE);
    places->items = calloc(places->count + 1, sizeof *places->items);
    for (size_t i = 1; places->items && i < places->count; i++)
        places->items[i] = place_section(file, i, runtime);
    return places->items;
}

// Arm and RISC-V mark where code turns to data with labels such as $d and $x.1.
static bool is_mapping_symbol(const struct elf_file *file, const char *name)
{
    unsigned machine = file->header.e_machine;
    if ((machine != EM_ARM && machine != EM_AARCH64 && machine != EM_RISCV) || name[0] != '$')
        return false;
    return name[1] && strchr("adtx", name[1]) &&
           (machine == EM_RISCV || !name[2] || name[2] == '.');
}

static bool is_wanted(const GElf_Sym *entry, const struct placement *place)
{
    unsigned type = GELF_ST_TYPE(entry->st_info), visibility = GELF_ST_VISIBILITY(entry->st_other);
    if (type == STT_NOTYPE)
        return place->has_labels && visibility != STV_HIDDEN && visibility != STV_INTERNAL;
    return type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT;
}

uint8_t elf_binding(const GElf_Sym *entry)
{
    unsigned binding = GELF_ST_BIND(entry->st_info);
    return binding == STB_GLOBAL ? BINDING_GLOBAL
           : binding == STB_WEAK ? BINDING_WEAK
                                 : BINDING_LOCAL;
}

static struct symbol translate(const struct elf_file *file, const GElf_Sym *entry,
                               const struct placement *place)
{
    unsigned type = GELF_ST_TYPE(entry->st_info);
    uint64_t within = entry->st_value - place->address;
    if (file->header.e_machine == EM_ARM && (type == STT_FUNC || type == STT_GNU_IFUNC))
        within &= ~(uint64_t)1; // the bit that selects Thumb
    uint64_t room = within < place->size ? place->size - within : 0;
    uint64_t start = place->offset + within;
    return (struct symbol){
        .start = start,
        .end = add_saturating(start, entry->st_size ? entry->st_size : room),
        .binding = elf_binding(entry),
        .entry_offset =
            (uint8_t)(file->header.e_machine == EM_PPC64 ? PPC64_LOCAL_ENTRY_OFFSET(entry->st_other)
                                                         : 0),
        .unsized = !entry->st_size,
        .label = !entry->st_size && type == STT_NOTYPE,
    };
}

bool elf_has_symbols(const struct elf_file *file, uint32_t type)
{
    struct elf_symbol_list list;
    return elf_file_symbol_list(file, type, &list);
}

bool elf_symbols_append(struct symbol_table *table, const struct elf_file *file, uint32_t type,
                        const struct elf_file *runtime)
{
    struct elf_symbol_list list;
    struct placements places;
    if (!elf_file_symbol_list(file, type, &list))
        return true;
    if (!vector_reserve(&table->symbols, table->symbols.count + list.count) ||
        !place_sections(file, runtime, &places))
        return false;
    for (size_t i = 1; i < list.count; i++) {
        GElf_Sym entry;
        const char *name = elf_symbol_list_get(&list, i, &entry);
        if (!name || entry.st_shndx >= places.count)
            continue;
        const struct placement *place = &places.items[entry.st_shndx];
        if (!place->placed || !is_wanted(&entry, place) || is_mapping_symbol(file, name))
            continue;
        struct symbol symbol = translate(file, &entry, place);
        symbol.name = name;
        symbol.dynamic = type == SHT_DYNSYM;
        table->symbols.items[table->symbols.count++] = symbol;
    }
    free(places.items);
    return true;
}
