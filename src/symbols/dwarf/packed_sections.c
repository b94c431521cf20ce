#include "symbols/dwarf/packed_sections.h"

#include "base/containers/memory.h"

#include <errno.h>
#include <libdeflate.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
    COMPRESSION_ZSTD = 2,          // ELFCOMPRESS_ZSTD, which older headers lack
    MAX_RATIO = 1032,              // zlib's greatest; debug sections reach about 10
    BYTES_FOR_A_TASK = 256 * 1024, // less is not worth waking a thread for
};

struct packed_section {
    Elf_Scn *section;
    Elf_Data *data;
    bool is_zstd;
    char *packed, *bytes;
    size_t packed_size, size;
    struct task task;
    int code;
};

int packed_sections_add(struct packed_sections *sections, Elf *elf, Elf_Scn *section)
{
    GElf_Chdr packing;
    Elf_Data *data = elf_getdata(section, NULL);
    size_t header_size = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
    if (!data || data->d_size < header_size || !gelf_getchdr(section, &packing) ||
        (packing.ch_type != ELFCOMPRESS_ZLIB && packing.ch_type != COMPRESSION_ZSTD) ||
        packing.ch_size / MAX_RATIO > data->d_size || packing.ch_size >= SIZE_MAX)
        return EBADMSG;
    struct packed_section added = {.section = section,
                                   .data = data,
                                   .is_zstd = packing.ch_type == COMPRESSION_ZSTD,
                                   .packed = (char *)data->d_buf + header_size,
                                   .packed_size = data->d_size - header_size,
                                   .size = packing.ch_size};
    return vector_push(&sections->list, added) ? 0 : ENOMEM;
}

static int unpack_zlib(const struct packed_section *s)
{
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    if (!inflater)
        return ENOMEM;
    enum libdeflate_result result =
        libdeflate_zlib_decompress(inflater, s->packed, s->packed_size, s->bytes, s->size, NULL);
    libdeflate_free_decompressor(inflater);
    return result == LIBDEFLATE_SUCCESS ? 0 : EBADMSG;
}

static int unpack_zstd(const struct packed_section *s)
{
    size_t result = ZSTD_decompress(s->bytes, s->size, s->packed, s->packed_size);
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        return ENOMEM;
    return result == s->size ? 0 : EBADMSG;
}

// The packed bytes are not read again, but would count as memory in use.
static void release_packed_pages(const struct packed_section *s)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), lead = -(uintptr_t)s->packed % page;
    if (s->packed_size > lead)
        madvise(s->packed + lead, (s->packed_size - lead) / page * page, MADV_DONTNEED);
}

// A NUL after the bytes ends the last string of a damaged section.
static void unpack_section(void *argument)
{
    struct packed_section *s = argument;
    s->bytes = prefer_huge_pages(calloc(s->size + 1, 1), s->size);
    s->code = !s->bytes ? ENOMEM : s->is_zstd ? unpack_zstd(s) : unpack_zlib(s);
    release_packed_pages(s);
}

static int present_as_plain(const struct packed_section *s)
{
    GElf_Shdr header;
    if (!gelf_getshdr(s->section, &header))
        return EBADMSG;
    s->data->d_buf = s->bytes;
    s->data->d_size = s->size;
    s->data->d_type = ELF_T_BYTE;
    header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
    gelf_update_shdr(s->section, &header);
    return 0;
}

int packed_sections_unpack(struct packed_sections *sections, struct workers *workers)
{
    int code = 0, earlier = errno; // a guard reads it, and a wait may run any task
    vector_each (s, &sections->list)
        task_start(&s->task, s->size < BYTES_FOR_A_TASK ? NULL : workers, unpack_section, s);
    vector_each (s, &sections->list)
        task_wait(&s->task);
    errno = earlier;
    vector_each (s, &sections->list)
        if (!code)
            code = s->code ? s->code : present_as_plain(s);
    return code;
}

void packed_sections_deinit(struct packed_sections *sections)
{
    vector_each (s, &sections->list)
        free(s->bytes);
    vector_free(&sections->list);
}
