#include "elf/elf_mapping.h"

#include "base/compiler.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// Writing to a private mapping would not do: truncating the file drops such copies too.
bool elf_mapping_pin_end(Elf *elf)
{
    size_t size = 0, page_size = (size_t)sysconf(_SC_PAGESIZE);
    char *bytes = elf_rawfile(elf, &size);
    char *nul = bytes ? memrchr(bytes, '\0', size) : NULL;
    if (!nul)
        return true;
    char *page = nul - (size_t)(nul - bytes) % page_size;
    char *copy = mmap(NULL, page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (copy == MAP_FAILED)
        return false;
    memcpy(copy, page, min_u64(size - (size_t)(page - bytes), page_size));
    copy[nul - page] = '\0';
    if (mremap(copy, page_size, page_size, MREMAP_MAYMOVE | MREMAP_FIXED, page) != MAP_FAILED)
        return true;
    munmap(copy, page_size);
    return false;
}
