#include "unwind/file_cfi.h"

#include <errno.h>

static struct elf_file *file_of(const struct file_cfi *cfi, enum cfi_place place)
{
    return place == CFI_SEPARATE_DEBUG_FRAME ? cfi->binary->debug : cfi->binary->code;
}

static Dwarf_CFI *open_debug_frame(struct elf_file *file)
{
    GElf_Shdr header;
    return debug_frame_section(file, &header) ? dwarf_getcfi(elf_file_dwarf(file)) : NULL;
}

// libdw's error codes are private, so errno tells a lack of memory from a lack of CFI.
static bool open_source(struct file_cfi *cfi, enum cfi_place place)
{
    struct cfi_source *source = &cfi->sources[place];
    struct elf_file *file = file_of(cfi, place);
    if (source->opened || !file)
        return true;
    source->opened = true;
    errno = 0;
    source->cfi = place == CFI_EH_FRAME ? dwarf_getcfi_elf(file->elf) : open_debug_frame(file);
    return source->cfi || errno != ENOMEM;
}

// libdw bisects .eh_frame_hdr. Without one it reads on from where it last stopped and keeps the
// entries in a tree, so a section is scanned at most once.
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

void file_cfi_deinit(struct file_cfi *cfi)
{
    dwarf_cfi_end(cfi->sources[CFI_EH_FRAME].cfi); // the others belong to their files
    for (enum cfi_place place = 0; place < CFI_PLACE_COUNT; place++)
        entry_index_deinit(&cfi->sources[place].index);
}
