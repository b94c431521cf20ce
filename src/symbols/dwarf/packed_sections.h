// Unpacks a file's compressed sections side by side, and hands them to libelf as plain ones.
// libelf's own way takes zlib, which is less than half as fast as libdeflate, and knows no zstd
// before 0.189.
#pragma once

#include "base/containers/vector.h"
#include "base/workers.h"

#include <gelf.h>

// All zeros is none. It owns the unpacked bytes, so it must outlive their readers.
struct packed_sections {
    VECTOR(struct packed_section) list;
};

// These return 0, EBADMSG or ENOMEM. `section` has SHF_COMPRESSED.
int packed_sections_add(struct packed_sections *sections, Elf *elf, Elf_Scn *section);
int packed_sections_unpack(struct packed_sections *sections, struct workers *workers);

void packed_sections_deinit(struct packed_sections *sections);
