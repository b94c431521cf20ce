// The state of the host and its guests at the time of the last record: kernels, threads and maps.
#pragma once

#include "machine/jit_clock.h"
#include "machine/kernel/kernel.h"
#include "machine/mapped_dsos.h"
#include "machine/thread.h"

struct machine {
    uint32_t index;   // in the order of creation, from 0
    int32_t pid;      // HOST_PID, DEFAULT_GUEST_PID, or a VM's pid on the host
    const char *root; // a guest's folder under --guestmount, or NULL
    struct kernel *kernel;
    uint32_t kernel_version;   // as an address space's
    uint64_t mapping_count;    // of user mappings so far
    uint32_t executable_count; // of their DSOs
    struct thread_table threads;
    struct mapped_dsos mapped;
};

// What is known, before any sample, of the length at which the host's kernel stopped a chain.
struct chain_limit {
    uint32_t sysctl;     // if the recording is this machine's; else 0
    bool counts_markers; // as before Linux 4.7
};

struct machines {
    const struct symbol_search *search;
    struct workers *workers;
    struct diagnostics *diagnostics;
    struct dso_set *dsos;
    struct arena arena;

    struct machine *host;
    VECTOR(struct machine *) all;
    struct hash_table by_pid;        // the machines that exist
    struct hash_table default_users; // pids that were found to have no machine of their own

    struct chain_limit chain_limit;
    uint32_t last_version; // versions of address spaces and of the kernels come from here
    bool marks_exec;       // COMM records tell an exec from a rename
    uint64_t sample_time;  // of the last sample
    struct jit_clock jits;
};

// The arguments must outlive it; `workers` may be NULL. Deinit it after a failure too.
bool machines_init(struct machines *machines, const struct symbol_search *search,
                   struct workers *workers, struct diagnostics *diagnostics, struct error *err);
void machines_deinit(struct machines *machines);

// Takes any record; those that change no state are ignored.
bool machines_apply(struct machines *machines, const struct record *record, struct error *err);

static inline struct machine *machines_find(const struct machines *machines, int32_t pid)
{
    return hash_table_pointer(&machines->by_pid, (uint32_t)pid);
}

// The host, or for a guest's `mode` the VM that the record belongs to.
struct machine *machines_of_record(struct machines *machines, const struct record *record,
                                   enum cpu_mode mode, struct error *err);

// Who was running: what gives an address its meaning.
struct actor {
    struct machine *machine;
    struct thread *thread;
};

// The record's thread, on the machine that `mode` refers to, with JIT code as of the record's time.
bool machines_actor(struct machines *machines, const struct record *record, enum cpu_mode mode,
                    struct actor *actor, struct error *err);

// The name of the process that a thread belongs to, or NULL if that is unknown.
static inline struct comm *machines_process_comm(const struct machines *machines,
                                                 const struct thread *thread)
{
    if (!thread->leader)
        return NULL;
    return machines->marks_exec ? thread->leader->process_comm : thread->leader->comm;
}

static inline bool is_user_mapping_of_host(const struct record *record)
{
    return record->type == RECORD_MMAP && !mode_is_kernel(record->mode) &&
           !mode_is_guest(record->mode);
}

// Looks only where the mode says: in the kernel's maps or the thread's. Loads names on first hit.
bool machines_locate(struct machines *machines, struct actor actor, enum cpu_mode mode,
                     uint64_t address, struct location *location, struct error *err);
