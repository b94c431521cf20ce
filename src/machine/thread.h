// One machine's threads and their names, by perf's rules. Threads and names stay until the end, as
// samples may follow a thread's exit.
#pragma once

#include "base/containers/arena.h"
#include "base/containers/hash_table.h"
#include "base/containers/vector.h"
#include "machine/address_space.h"
#include "perfdata/record.h"

// A name that a thread had for some time.
struct comm {
    const char *name;
    uint64_t since;
    bool from_exec;
    uint32_t index; // in the table's order of creation, from 0
};

struct thread {
    int32_t pid, tid;            // `pid` is -1 while unknown
    struct thread *leader;       // itself for a main thread; NULL while only `tid` is known
    struct address_space *space; // the leader's
    struct address_space own_space;
    struct comm *comm;         // the present one, ":TID" until it is named
    struct comm *process_comm; // that of the last exec, or else the first real one
    bool named, renamed;
    uint32_t index; // in the table's order of creation, from 0
};

// All zeros is an empty table. Functions that add give NULL or false when memory runs out.
struct thread_table {
    struct hash_table by_tid;
    VECTOR(struct thread *) all;
    uint32_t comm_count;
    struct arena arena;
};

static inline struct thread *thread_find(const struct thread_table *table, int32_t tid)
{
    return hash_table_pointer(&table->by_tid, (uint32_t)tid);
}

// Creates the thread, and its leader, at first mention.
struct thread *thread_get(struct thread_table *table, int32_t pid, int32_t tid);

bool thread_rename(struct thread_table *table, struct thread *thread, const char *name,
                   uint64_t time, bool exec);

// A new thread takes over the tid. It has its parent's name and, as a process, its parent's maps.
bool thread_fork(struct thread_table *table, const struct task_change *fork, uint64_t time);

void thread_table_deinit(struct thread_table *table);
