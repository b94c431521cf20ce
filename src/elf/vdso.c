#include "elf/vdso.h"

#include <errno.h>
#include <link.h>
#include <sys/auxv.h>

bool is_vdso_path(const char *path)
{
    return strncmp(path, "[vdso", 5) == 0;
}

int vdso_open_own(struct elf_file **file)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes the address as a number
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    *file = NULL;
    if (!header)
        return ENOENT;
    // The whole file is mapped, and the section headers come last in it.
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    void *image = malloc(size);
    if (!image)
        return ENOMEM;
    return elf_file_from_image("[vdso]", memcpy(image, header, size), size, file);
}

bool vdso_is_of_class(const struct elf_file *vdso, const char *path)
{
    return vdso->header.e_ident[EI_CLASS] ==
           (strcmp(path, "[vdso]") == 0 ? ELFCLASS64 : ELFCLASS32);
}
