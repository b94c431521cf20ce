// The binary log in which a JIT notes each function that it emits or moves, and when. The format is
// in Linux's tools/perf/Documentation/jitdump-specification.txt.
#pragma once

#include "base/containers/arena.h"
#include "base/cursor.h"
#include "base/error.h"
#include "base/text.h"
#include "symbols/symbol_table.h"

#include <sys/stat.h>

enum {
    JITDUMP_MAX_NAME = 64 * 1024,    // bytes, with the NUL
    JITDUMP_MAX_FUNCTIONS = 1 << 24, // loads and moves
    JITDUMP_MAX_PART = 1 << 26,      // bytes
};

// What is needed to read more of a dump later. It is not kept open, as there may be thousands.
struct jitdump_file {
    const char *path;
    dev_t device;
    ino_t inode;
    uint16_t machine; // as in ELF; Python 3.13.0 leaves it 0
    bool swap;
    bool is_from_v8; // or from Dart, which writes the same
};

// What a dump may hold about a function, beside its name.
enum jit_part {
    JIT_PART_CODE,
    JIT_PART_LINES,  // the body of a debug record
    JIT_PART_UNWIND, // an .eh_frame, for an address just after the code, rounded up to 8
    JIT_PART_COUNT,
};

// A function at one address; a move makes a new one.
struct jit_function {
    struct symbol symbol; // first, so that a pointer to it is one to the function
    uint64_t time;
    struct jit_function *moved_from; // NULL for a load
    bool is_from_child;              // written by another process than the one that began the dump
    const struct jitdump_file *file;
    struct jit_span {
        uint64_t offset;
        uint32_t size; // 0 for a part that is absent, or too large
    } parts[JIT_PART_COUNT];

    // Left zero, for the dump's users.
    size_t moved_away_at;
    const struct jit_lines *lines;
};

struct jitdump {
    VECTOR(struct jit_function *) functions; // in the file's order
    bool cpu_timestamps;                     // times are a counter such as the TSC
    const char *fault; // why the reading stopped early, in words that follow the path; or NULL
};

// Fills an all-zero `dump` from an open file, with functions allocated in `arena`. They keep
// `path`. Returns 0, also after a fault past the header; ENOEXEC for what is no jitdump; or another
// errno value. Deinit the dump either way.
int jitdump_read(struct jitdump *dump, const char *path, int fd, const struct stat *status,
                 struct arena *arena);
void jitdump_deinit(struct jitdump *dump);

// Replaces `bytes` with a part, or with nothing if it is absent. Fails if the file is no longer
// there.
bool jit_function_read(const struct jit_function *function, enum jit_part part, struct text *bytes,
                       struct error *err);
