// Whether an address can be a return address, from the instruction before it.
#pragma once

#include "elf/elf_file.h"

enum call_site {
    CALL_SITE_UNKNOWN, // the code is not at hand, or its instruction set is not decoded
    CALL_SITE_NONE,
    CALL_SITE_INDIRECT,
    CALL_SITE_DIRECT,
};

// Of the instruction that ends at a file offset. `file` may be NULL. For a direct call, `*target`
// is the offset that it calls.
enum call_site call_site_before(const struct elf_file *file, uint64_t offset, uint64_t *target);
