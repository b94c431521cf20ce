#include "elf/kcore.h"

#include "base/file.h"

#include <errno.h>
#include <gelf.h>
#include <unistd.h>

static int read_segments(Elf *elf, struct range_map *segments)
{
    GElf_Ehdr file_header;
    if (!gelf_getehdr(elf, &file_header) || file_header.e_type != ET_CORE)
        return ENOEXEC;
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
        uint64_t size = min_u64(header.p_filesz, UINT64_MAX - header.p_offset);
        struct range segment = {.start = header.p_vaddr,
                                .end = add_saturating(header.p_vaddr, size),
                                .offset = header.p_offset};
        if (header.p_type == PT_LOAD && !range_map_overlay(segments, segment))
            return ENOMEM;
    }
    return 0;
}

int kcore_read_segments(const char *path, struct range_map *segments)
{
    int fd;
    struct stat status;
    int code = file_open_regular(path, &fd, &status);
    if (code)
        return code;
    // Not as an elf_file: /proc/kcore cannot be mapped, and is terabytes long.
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    code = read_segments(elf, segments);
    elf_end(elf);
    close(fd);
    return code;
}
