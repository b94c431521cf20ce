// Finds the range of code that a frame description entry covers, which libdw does not tell: it
// gives only the range of a row.
#pragma once

#include "base/containers/sort.h"
#include "base/cursor.h"
#include "elf/elf_file.h"

// Borrows from its file. All zeros is an index of nothing.
struct entry_index {
    const struct elf_file *file;
    bool is_eh_frame;
    Elf_Data section;
    uint64_t section_address;

    // The linker's sorted table in .eh_frame_hdr, used in place; else one made by a single scan.
    struct cursor table;
    uint64_t table_base;
    VECTOR(struct sort_pair) scanned; // an entry's first address, and its offset in the section
};

// A missing or damaged section gives an index of fewer entries. False when memory runs out.
bool entry_index_init_eh_frame(struct entry_index *index, const struct elf_file *file);
// libdw must have opened the file, which inflates the section.
bool entry_index_init_debug_frame(struct entry_index *index, const struct elf_file *file);
void entry_index_deinit(struct entry_index *index);

// The file's .debug_frame under either of its names, or NULL.
Elf_Scn *debug_frame_section(const struct elf_file *file, GElf_Shdr *header);

// Link-time addresses; `end` is exclusive.
struct entry_bounds {
    uint64_t start, end;
};

// The last entry that starts at or before `address`, which need not reach it. Zeros if none does.
struct entry_bounds entry_index_find(const struct entry_index *index, uint64_t address);
