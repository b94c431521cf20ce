#include "elf/packed_elf.h"

#include "elf/unpack.h"

#include <errno.h>

// The largest modules and kernels have under 1 GiB, with their debug information.
static const size_t PACKED_ELF_MAX_SIZE = (size_t)2 << 30;

int packed_elf_open(const char *path, enum path_origin origin, struct elf_file **file)
{
    int code = elf_file_open(path, file);
    if (code != ENOEXEC && !(code == ENODEV && origin == PATH_FROM_USER))
        return code;
    struct text bytes = {0};
    code = file_load(path, origin, PACKED_ELF_MAX_SIZE, &bytes);
    void *image;
    size_t size;
    if (!code &&
        (code = unpack(bytes.bytes, bytes.length, PACKED_ELF_MAX_SIZE, &image, &size)) == ENOEXEC)
        return elf_file_from_image(path, bytes.bytes, bytes.length, file);
    text_deinit(&bytes);
    code = code ? code : elf_file_from_image(path, image, size, file);
    if (!code)
        stat(path, &(*file)->status); // its age may be evidence against it
    return code;
}

const char *packed_elf_failure(int code)
{
    if (code == ENOEXEC)
        return "Not an ELF file";
    return code == EBADMSG ? "Damaged compressed data" : file_failure(code);
}
