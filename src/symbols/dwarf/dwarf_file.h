// A libdw handle for reading units, scopes and line tables. It has an ELF handle of its own, not
// that of the `elf_file`, because its sections are prepared before libdw sees them.
#pragma once

#include "base/containers/arena.h"
#include "base/cursor.h"
#include "elf/elf_file.h"
#include "symbols/dwarf/line_header.h"
#include "symbols/dwarf/packed_sections.h"
#include "symbols/find/search.h"

#include <elfutils/libdw.h>

// All zeros is a file that is not open.
struct dwarf_file {
    Dwarf *dwarf;
    const char *fault;  // why it did not open, in words that follow a path and a colon
    const char *folder; // where the file really is, past any links; with a final slash
    const char *path;   // likewise; NULL if it is no longer there
    struct line_sections lines;

    // dwz moves what several files have in common into a shared file. NULL if there is none.
    const char *shared_path;
    struct build_id shared_id;

    Elf *elf;
    struct packed_sections packed;
    struct arena memory;
};

// Opens `source`, which was found at `path`, once more, or sets `fault`. False when memory runs
// out. Deinit it either way. A kernel module's addresses become offsets in `runtime`, the file that
// ran. If that is NULL, only the sections are prepared, and `dwarf` stays NULL. Open and read it
// under dwarf_guard_run.
bool dwarf_file_open(struct dwarf_file *file, const struct elf_file *source, const char *path,
                     const struct elf_file *runtime, const struct symbol_search *search);
void dwarf_file_deinit(struct dwarf_file *file);

// The unpacked bytes of .debug_KIND; empty if there is none.
struct cursor dwarf_file_section(const struct dwarf_file *file, const char *kind);
