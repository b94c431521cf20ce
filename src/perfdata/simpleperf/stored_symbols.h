// The symbols that simpleperf copies into a recording, so that it can be read away from the device.
// They are final by the time that a sample needs them. All zeros is a recording without any.
#pragma once

#include "base/containers/arena.h"
#include "base/containers/hash_table.h"
#include "base/containers/vector.h"
#include "base/cursor.h"
#include "base/text.h"

#define OFFSET_NOT_STORED UINT64_MAX

struct stored_symbol {
    uint64_t address, size;
    const char *name;
};

// An ELF or dex file, a piece of a JIT's code, the kernel or a module.
struct stored_file {
    const char *path; // as mapped
    // Where its code starts: in the terms of its symbols, and as an offset in the file or, for a
    // module, in its memory. Without the offset, that is where the mapping starts.
    uint64_t code_address, code_offset;
    VECTOR(struct stored_symbol) symbols;
};

struct stored_symbols {
    struct hash_table by_path, by_id;
    struct text kallsyms; // the device's whole list, if that was stored
    struct arena memory;
};

// NULL if the recording has no symbol of this file.
const struct stored_file *stored_symbols_find(const struct stored_symbols *stored,
                                              const char *path);
void stored_symbols_deinit(struct stored_symbols *stored);

// These leave a damaged body overrun, keep no pointer into it, and give false when memory runs out.

// The header features `file` and `file2`.
bool stored_symbols_add_files(struct stored_symbols *stored, struct cursor *body, bool is_protobuf);
// The records of a kallsyms, of a file and of a symbol, which came before those features.
bool stored_symbols_add_record(struct stored_symbols *stored, uint32_t type, struct cursor *body);
