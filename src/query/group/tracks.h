// A selection as each thread lived it: its items in order of time, with the waits, spans and
// tracepoints that pass the same filters beside them. Memory follows the items, at 32 bytes each.
#pragma once

#include "query/group/profile.h"

struct track_entry {
    uint32_t thread; // its id
    uint32_t node;   // of the profile; 0 for a wait or a span beside the items that has no stack
    int64_t time;    // in nanoseconds from the start of its recording
    union {
        uint64_t period;   // of an item, a wait or a span
        int64_t sample_id; // of a tracepoint
    };
    const char *name; // a wait's state, or a span's or an event's; NULL for a running sample
};

struct track_entries {
    VECTOR(struct track_entry) list; // by thread, then time
};

struct track_thread {
    int64_t pid, tid;
    int64_t pid_repeat, tid_repeat; // 0 for the first that has the number, in any recording
    const char *name, *process;     // the last ones; a process's has its recording, if one of many
    int64_t origin;                 // when its recording starts
};

enum code_kind {
    CODE_OTHER,
    CODE_USER,
    CODE_KERNEL,
    CODE_JIT,
};

// All zeros is an empty one, and it needs a deinit even after a failure.
struct tracks {
    struct profile profile; // of all entries, so its costs are not the selection's
    enum code_kind *codes;  // by node; an inlined or unnamed frame has its file's
    struct track_entries items, waits, spans, tracepoints;
    struct track_thread *threads; // by id
    size_t thread_count;
    size_t untimed; // items that have no time, and so are put a millisecond apart
    struct string_pool names;
};

bool tracks_load(struct tracks *tracks, const struct selection *selection, struct error *err);
void tracks_deinit(struct tracks *tracks);
