#include "unwind/file_cfi.h"

#include "elf/dwarf_guard.h"

#include <errno.h>

static struct elf_file *file_of(const struct file_cfi *cfi, enum cfi_place place)
{
    return place == CFI_SEPARATE_DEBUG_FRAME ? cfi->binary->debug : cfi->binary->code;
}

struct opening {
    struct elf_file *file;
    enum cfi_place place;
    Dwarf_CFI **cfi;
};

static bool open_table(void *argument)
{
    const struct opening *opening = argument;
    GElf_Shdr header;
    if (opening->place == CFI_EH_FRAME)
        *opening->cfi = dwarf_getcfi_elf(opening->file->elf);
    else if (debug_frame_section(opening->file, &header))
        *opening->cfi = dwarf_getcfi(elf_file_frame_dwarf(opening->file));
    return true;
}

static bool open_source(struct file_cfi *cfi, enum cfi_place place)
{
    struct cfi_source *source = &cfi->sources[place];
    struct elf_file *file = file_of(cfi, place);
    if (source->opened || !file)
        return true;
    source->opened = true;
    return dwarf_guard_run(open_table, &(struct opening){file, place, &source->cfi});
}

// libdw bisects .eh_frame_hdr. Without one it reads on from where it last stopped and keeps the
// entries in a tree, so a section is scanned at most once. It never calls its handler for a lack of
// memory here, so errno is guard enough.
bool file_cfi_row(struct file_cfi *cfi, uint64_t address, Dwarf_Frame **row)
{
    for (enum cfi_place place = 0; place < CFI_PLACE_COUNT; place++) {
        if (!open_source(cfi, place))
            return false;
        Dwarf_CFI *table = cfi->sources[place].cfi;
        errno = 0;
        if (table && dwarf_cfi_addrframe(table, address, row) == 0)
            return true;
        if (errno == ENOMEM)
            return false;
    }
    *row = NULL;
    return true;
}

static bool index_source(struct file_cfi *cfi, enum cfi_place place)
{
    struct cfi_source *source = &cfi->sources[place];
    if (!open_source(cfi, place))
        return false;
    if (source->indexed || !source->cfi)
        return true;
    source->indexed = true;
    return place == CFI_EH_FRAME
               ? entry_index_init_eh_frame(&source->index, file_of(cfi, place))
               : entry_index_init_debug_frame(&source->index, file_of(cfi, place));
}

bool file_cfi_entry(struct file_cfi *cfi, uint64_t address, struct entry_bounds *bounds)
{
    *bounds = (struct entry_bounds){0};
    for (enum cfi_place place = 0; place < CFI_PLACE_COUNT && bounds->end <= address; place++) {
        if (!index_source(cfi, place))
            return false;
        struct entry_bounds found = entry_index_find(&cfi->sources[place].index, address);
        if (found.end > bounds->end)
            *bounds = found;
    }
    return true;
}

bool file_cfi_function(struct file_cfi *cfi, uint64_t offset, struct entry_bounds *bounds)
{
    uint64_t address;
    struct entry_bounds entry;
    *bounds = (struct entry_bounds){0};
    if (!binary_address_of(cfi->binary, offset, &address))
        return true;
    if (!file_cfi_entry(cfi, address, &entry))
        return false;
    if (address < entry.end && address - entry.start <= offset)
        *bounds = (struct entry_bounds){offset - (address - entry.start),
                                        add_saturating(offset, entry.end - address)};
    return true;
}

bool file_cfi_in_eh_frame(struct file_cfi *cfi, uint64_t offset)
{
    uint64_t address;
    return binary_address_of(cfi->binary, offset, &address) && index_source(cfi, CFI_EH_FRAME) &&
           address < entry_index_find(&cfi->sources[CFI_EH_FRAME].index, address).end;
}

static void destroy_cfi(void *data)
{
    struct file_cfi *cfi = data;
    dwarf_cfi_end(cfi->sources[CFI_EH_FRAME].cfi); // the others belong to their files
    for (enum cfi_place place = 0; place < CFI_PLACE_COUNT; place++)
        entry_index_deinit(&cfi->sources[place].index);
    free(cfi);
}

struct file_cfi *file_cfi_of(struct binary *binary)
{
    struct binary *owner = binary_owner(binary);
    struct file_cfi *cfi = owner->frame_info.data;
    if (!cfi && (cfi = calloc(1, sizeof *cfi))) {
        cfi->binary = owner;
        owner->frame_info = (struct binary_part){cfi, destroy_cfi};
    }
    return cfi;
}
