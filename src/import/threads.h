// The threads, names and processes that the samples of a text show. Their rows are written at the
// end, since a process has the name of its main thread, which may come late.
#pragma once

#include "base/containers/tuple_table.h"
#include "tables/row_writing.h"

struct seen_thread {
    int32_t pid, tid;
    uint32_t leader;        // 0 if the pid is not known
    uint32_t comm;          // its present name
    uint32_t linked_comm;   // its process's name, when it was last seen
    bool has_borrowed_name; // a main thread that has not been seen, with that of another thread
};

struct seen_comm {
    const char *name;
    uint32_t thread;
    int64_t since;
};

// All zeros is none. Ids are positions plus one.
struct import_threads {
    struct tuple_table keys, links;
    VECTOR(struct seen_thread) threads;
    VECTOR(struct seen_comm) comms;
};

// What is not known is -1, or NULL. Equal names must be at one address.
struct sighting {
    int32_t pid, tid;
    const char *name;
    int64_t time;
};

struct thread_ids {
    uint32_t thread, comm; // as in `samples`
};

// False when memory runs out.
bool threads_note(struct import_threads *all, struct sighting seen, struct thread_ids *ids);
bool threads_write(const struct import_threads *all, struct row_sink *sink, struct error *err);
void threads_deinit(struct import_threads *all);
