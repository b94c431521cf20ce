// The binary log in which a JIT notes each function that it emits or moves, and when. The format is
// in Linux's tools/perf/Documentation/jitdump-specification.txt.
#pragma once

#include "base/containers/arena.h"
#include "symbols/symbol_table.h"

enum {
    JITDUMP_MAX_NAME = 64 * 1024,    // bytes, with the NUL
    JITDUMP_MAX_FUNCTIONS = 1 << 24, // loads and moves
};

// A function at one address; a move makes a new one.
struct jit_function {
    struct symbol symbol;
    uint64_t time;
    struct jit_function *moved_from; // NULL for a load
    bool moved_away;                 // left false, for whoever replays the log
};

struct jitdump {
    VECTOR(struct jit_function *) functions; // in the file's order
    bool cpu_timestamps;                     // times are a counter such as the TSC
    const char *fault; // why the reading stopped early, in words that follow the path; or NULL
};

// Fills an all-zero `dump` from a file of `size` bytes, with functions allocated in `arena`.
// Returns 0, also after a fault past the header; ENOEXEC for what is no jitdump; or another errno
// value. Deinit the dump either way.
int jitdump_read(struct jitdump *dump, int fd, uint64_t size, struct arena *arena);
void jitdump_deinit(struct jitdump *dump);
