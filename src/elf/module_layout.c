// The loader (layout_sections, in the kernel's module/main.c) starts a module with its executable
// sections, in the file's order and each at its alignment, leaving out those named .init*, which
// it frees after loading. So .text.unlikely, .noinstr.text and their like can be named as well as
// .text.
#include "elf/module_layout.h"

#include <string.h>

// Nothing after such a section can be placed from the file alone.
static bool is_sized_by_loader(const char *name)
{
    return strcmp(name, ".plt") == 0 || strcmp(name, ".stubs") == 0 ||
           strcmp(name, ".text.ftrace_trampoline") == 0;
}

static bool stays_as_code(const GElf_Shdr *section, const char *name)
{
    const uint64_t code = SHF_ALLOC | SHF_EXECINSTR;
    return (section->sh_flags & code) == code && strncmp(name, ".init", strlen(".init")) != 0;
}

bool module_layout_read(const struct elf_file *file, struct range_map *layout, bool *is_partial)
{
    uint64_t end = 0;
    bool is_lost = false;
    *is_partial = false;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         gelf_getshdr(section = elf_nextscn(file->elf, section), &header);) {
        const char *name = elf_file_section_name(file, &header);
        is_lost |= is_sized_by_loader(name);
        if (is_sized_by_loader(name) || !stays_as_code(&header, name))
            continue;
        if (is_lost) {
            *is_partial |= header.sh_size != 0;
            continue;
        }
        uint64_t start = add_saturating(end, -end % max_u64(header.sh_addralign, 1));
        end = add_saturating(start, header.sh_size);
        if (!range_map_overlay(layout, (struct range){start, end, header.sh_offset, NULL}))
            return false;
    }
    struct cursor bytes = elf_file_bytes(file);
    return range_map_fill_gaps(layout, (struct range){0, UINT64_MAX, cursor_left(&bytes), NULL});
}
