// A program or library that ran: its files and its symbols.
#pragma once

#include "base/containers/arena.h"
#include "elf/elf_file.h"
#include "symbols/symbol_table.h"

// What the recording knows of the file.
struct binary_request {
    const char *path;         // as mapped, without " (deleted)"; "[vdso]" and its kin too
    const char *root;         // a guest's root folder, or "" if it has none; NULL for the host
    struct build_id build_id; // may be none
    uint32_t major, minor;
    uint64_t inode; // 0 if not recorded
    uint64_t generation;
    bool deleted;
    int32_t pid; // of the first process that mapped it, whose root may be a container's
    uint64_t code_offset, code_size; // its first executable mapping; size 0 if it had none
};

// What a later stage reads from a binary at first need, and is destroyed with it.
struct binary_part {
    void *data;
    void (*destroy)(void *data);
};

// All zeros is a binary of which nothing was found. It may borrow its table and its files, so
// leave them as they are, and take paths for messages from binary_path_of.
struct binary {
    struct symbol_table table;              // in file offsets, sealed; see symbol_table_name
    struct elf_file *code;                  // the file that ran, or NULL
    struct elf_file *debug;                 // a separate file with symbols or DWARF, or NULL
    struct elf_file *mini_debug;            // unpacked from .gnu_debugdata, or NULL
    struct arena names;                     // those that are in no file, such as PLT stubs'
    int mini_debug_failure;                 // an errno value
    bool has_go_table;                      // it is stripped, and named from that
    struct binary_part sources, frame_info; // only an owner's are used

    // Each DSO's own.
    struct binary *lender; // in the cache; NULL if this one owns the above
    char *code_path, *debug_path;
    size_t source_notes_told;
};

// The same for all DSOs that lead to the same files.
static inline struct binary *binary_owner(struct binary *binary)
{
    return binary->lender ? binary->lender : binary;
}

// Where this binary found one of its files. The file's own path is that of whichever came first.
const char *binary_path_of(const struct binary *binary, const struct elf_file *file);

void binary_deinit(struct binary *binary);

// The file found that has a full list of symbols, or NULL if all are stripped.
const struct elf_file *binary_symtab_file(const struct binary *binary);

// The link-time address of a file offset, also where only a debug file was found.
bool binary_address_of(const struct binary *binary, uint64_t offset, uint64_t *address);
