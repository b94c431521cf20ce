// The formats are in the Linux Standard Base, "Exception Frames". libdw splits a section into
// entries; an entry's addresses are left in an encoding that its CIE names.
#include "unwind/entry_index.h"

#include "elf/loaded_image.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

enum {
    FORMAT_BITS = 0x0f,                                  // of an encoding; the rest name its base
    TABLE_ENCODING = DW_EH_PE_datarel | DW_EH_PE_sdata4, // the one that linkers write
    TABLE_ROW_SIZE = 8,
};

static struct cursor bytes_of(const struct elf_file *file, const void *bytes, size_t size)
{
    bool big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB;
    return cursor_over(bytes, size, big_endian != HOST_IS_BIG_ENDIAN);
}

// `here` is the address of the field. An encoding that is not in use counts as an overrun.
static uint64_t read_encoded(const struct elf_file *file, struct cursor *c, uint8_t encoding,
                             uint64_t here)
{
    size_t word_size = file->header.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
    uint64_t value = 0;
    switch (encoding & ~DW_EH_PE_pcrel) {
    case DW_EH_PE_absptr:
        value = cursor_unsigned(c, word_size);
        break;
    case DW_EH_PE_udata4:
        value = cursor_u32(c);
        break;
    case DW_EH_PE_sdata4:
        value = (uint64_t)(int32_t)cursor_u32(c);
        break;
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        value = cursor_u64(c);
        break;
    default:
        c->overrun = true;
    }
    value += encoding & DW_EH_PE_pcrel ? here : 0;
    return word_size == 4 ? (uint32_t)value : value;
}

// Each letter of the augmentation string may have data, and the data of R is what is sought.
static uint8_t address_encoding(const struct elf_file *file, const Dwarf_CIE *cie)
{
    if (!cie->augmentation_data)
        return DW_EH_PE_absptr;
    struct cursor data = bytes_of(file, cie->augmentation_data, cie->augmentation_data_size);
    for (const char *letter = cie->augmentation; *letter; letter++) {
        if (*letter == 'R')
            return cursor_u8(&data);
        if (*letter == 'L')
            cursor_u8(&data);
        if (*letter == 'P')
            read_encoded(file, &data, cursor_u8(&data) & FORMAT_BITS, 0);
    }
    return DW_EH_PE_absptr;
}

// Leaves *next as it is where no entry can follow.
static bool read_entry(const struct entry_index *index, uint64_t offset, Dwarf_CFI_Entry *entry,
                       Dwarf_Off *next)
{
    Elf_Data section = index->section;
    return offset < section.d_size && dwarf_next_cfi(index->file->header.e_ident, &section,
                                                     index->is_eh_frame, offset, next, entry) == 0;
}

// Zeros for anything but a readable FDE.
static struct entry_bounds read_bounds(const struct entry_index *index, uint64_t offset,
                                       Dwarf_Off *next)
{
    Dwarf_CFI_Entry entry, common;
    Dwarf_Off after_common;
    if (!read_entry(index, offset, &entry, next) || dwarf_cfi_cie_p(&entry) ||
        entry.fde.start > entry.fde.end ||
        !read_entry(index, entry.fde.CIE_pointer, &common, &after_common) ||
        !dwarf_cfi_cie_p(&common))
        return (struct entry_bounds){0};

    const struct elf_file *file = index->file;
    uint8_t encoding = address_encoding(file, &common.cie);
    struct cursor fields = bytes_of(file, entry.fde.start, entry.fde.end - entry.fde.start);
    uint64_t here = index->section_address + (fields.at - (const uint8_t *)index->section.d_buf);
    uint64_t start = read_encoded(file, &fields, encoding, here);
    uint64_t size = read_encoded(file, &fields, encoding & FORMAT_BITS, 0);
    return fields.overrun ? (struct entry_bounds){0}
                          : (struct entry_bounds){start, add_saturating(start, size)};
}

static bool scan_section(struct entry_index *index, Elf_Scn *section, const GElf_Shdr *header)
{
    const Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    if (!data || !data->d_buf || header->sh_flags & SHF_COMPRESSED)
        return true;
    index->section = *data;
    index->section_address = header->sh_addr;
    for (Dwarf_Off offset = 0, next = 0;; offset = next) {
        struct entry_bounds bounds = read_bounds(index, offset, &next);
        // Linkers leave the entries of discarded functions at address 0.
        if (bounds.start && bounds.end > bounds.start &&
            !vector_push(&index->scanned, (struct sort_pair){bounds.start, offset}))
            return false;
        if (next <= offset)
            return sort_pairs(index->scanned.items, index->scanned.count);
    }
}

static bool adopt_table(struct entry_index *index, uint64_t address)
{
    const struct elf_file *file = index->file;
    struct cursor header = elf_bytes_at(file, address);
    uint8_t version = cursor_u8(&header), pointer_encoding = cursor_u8(&header);
    uint8_t count_encoding = cursor_u8(&header), table_encoding = cursor_u8(&header);
    uint64_t section_address = read_encoded(file, &header, pointer_encoding, address + 4);
    uint64_t count = read_encoded(file, &header, count_encoding, 0);
    struct cursor section = elf_bytes_at(file, section_address);
    if (header.overrun || section.overrun || version != 1 || table_encoding != TABLE_ENCODING ||
        !count || count > cursor_left(&header) / TABLE_ROW_SIZE)
        return false;
    index->table = cursor_split(&header, count * TABLE_ROW_SIZE);
    index->table_base = address;
    index->section = (Elf_Data){.d_buf = (void *)section.at, .d_size = cursor_left(&section)};
    index->section_address = section_address;
    return true;
}

bool entry_index_init_eh_frame(struct entry_index *index, const struct elf_file *file)
{
    *index = (struct entry_index){.file = file, .is_eh_frame = true};
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
        if (segment.p_type == PT_GNU_EH_FRAME && adopt_table(index, segment.p_vaddr))
            return true;
    GElf_Shdr header;
    return scan_section(index, elf_file_section(file, ".eh_frame", &header), &header);
}

Elf_Scn *debug_frame_section(const struct elf_file *file, GElf_Shdr *header)
{
    Elf_Scn *section = elf_file_section(file, ".debug_frame", header);
    return section ? section : elf_file_section(file, ".zdebug_frame", header);
}

bool entry_index_init_debug_frame(struct entry_index *index, const struct elf_file *file)
{
    *index = (struct entry_index){.file = file};
    GElf_Shdr header;
    return scan_section(index, debug_frame_section(file, &header), &header);
}

void entry_index_deinit(struct entry_index *index)
{
    vector_free(&index->scanned);
}

static struct sort_pair row_at(const struct entry_index *index, size_t position)
{
    if (!index->table.at)
        return index->scanned.items[position];
    struct cursor row = index->table;
    cursor_take(&row, position * TABLE_ROW_SIZE);
    uint64_t start = index->table_base + (uint64_t)(int32_t)cursor_u32(&row);
    uint64_t entry = index->table_base + (uint64_t)(int32_t)cursor_u32(&row);
    return (struct sort_pair){start, entry - index->section_address};
}

struct entry_bounds entry_index_find(const struct entry_index *index, uint64_t address)
{
    size_t low = 0;
    size_t high =
        index->table.at ? cursor_left(&index->table) / TABLE_ROW_SIZE : index->scanned.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (row_at(index, middle).key <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low)
        return (struct entry_bounds){0};
    Dwarf_Off next;
    struct entry_bounds bounds = read_bounds(index, row_at(index, low - 1).value, &next);
    return bounds.start <= address ? bounds : (struct entry_bounds){0};
}
