// A record as the later stages see it, whatever the container, byte order or version of perf.
// Pointers lead into the reader's windows and are valid as long as the record's batch.
#pragma once

#include "base/build_id.h"
#include "base/cursor.h"
#include "perfdata/container/abridged.h"
#include "perfdata/recording.h"

#include <linux/perf_event.h>

#define TIME_UNKNOWN UINT64_MAX

// The low bits of a record's `misc`.
enum cpu_mode {
    MODE_UNKNOWN,
    MODE_KERNEL,
    MODE_USER,
    MODE_HYPERVISOR,
    MODE_GUEST_KERNEL,
    MODE_GUEST_USER,
};

static inline bool mode_is_guest(enum cpu_mode mode)
{
    return mode == MODE_GUEST_KERNEL || mode == MODE_GUEST_USER;
}

static inline bool mode_is_kernel(enum cpu_mode mode)
{
    return mode == MODE_KERNEL || mode == MODE_GUEST_KERNEL;
}

static inline bool mode_is_user(enum cpu_mode mode)
{
    return mode == MODE_USER || mode == MODE_GUEST_USER;
}

// 64-bit words in the host's order, checked to lie inside their record; they may be misaligned.
struct words {
    const unsigned char *bytes;
    size_t count;
};

static inline uint64_t words_at(struct words words, size_t index)
{
    uint64_t word = 0;
    if (LIKELY(index < words.count))
        memcpy(&word, words.bytes + index * sizeof word, sizeof word);
    return word;
}

// Chain words from here up are no addresses: each sets the mode of the addresses after it.
#define CHAIN_FIRST_MARKER ((uint64_t)-4095)

struct registers {
    uint64_t abi;        // PERF_SAMPLE_REGS_ABI_*; 0 when none were taken
    struct words values; // one for each bit of the event's mask, ascending
};

// The fields that few recordings have. The event's `sample_type` tells which were sampled.
struct sample_extras {
    uint64_t address, weight, data_source, transaction;
    uint16_t weight2, weight3; // the latencies of WEIGHT_STRUCT
    uint64_t physical_address, cgroup, data_page_size, code_page_size;
    struct cursor raw;     // a tracepoint's payload
    struct words branches; // from, to and flags for each, newest first; flag bit 0 is `mispred`
    struct registers user_registers, interrupt_registers;
    struct cursor user_stack;         // the valid bytes, from the stack pointer up
    struct unread_bytes unread_stack; // the rest of them
};

// perf's default for `data_source`: "not available" in each of its parts.
#define DATA_SOURCE_NONE 0x5080021

enum {
    LEAF_GRAIN = 256, // leaves this far apart may well be in different functions
};

// A sample with sampled reads arrives as one of these for each counter that advanced, and one with
// a deferred user chain arrives with that chain joined on.
struct sample {
    uint64_t ip, period;
    struct words chain; // leaf first, with markers
    // The callers are the chain, without its first address if that is the ip. Samples with one
    // number have the same callers, word for word, which spares later stages from reading a known
    // chain. The same callers may get a new number, but never a new hash. 0 for an empty chain.
    uint64_t callers_hash, callers_number;
    const struct sample_extras *extras; // NULL when the event samples none of them
};

struct file_identity {
    uint32_t major, minor;
    uint64_t inode; // 0 when the record has none
    uint64_t generation;
};

struct mapping {
    int32_t pid, tid;
    uint64_t start, size, offset;
    const char *path;
    struct file_identity file;
    struct build_id build_id; // from the record itself
    bool executable;
    bool huge_pages;   // MAP_HUGETLB
    bool is_generated; // simpleperf made the file up for a JIT's code; its offsets are addresses
};

struct comm_change {
    int32_t pid, tid;
    const char *name;
    bool exec;
};

struct task_change {
    int32_t pid, tid, parent_pid, parent_tid;
    bool synthesized; // perf made the FORK up for a task that was already running
};

struct context_switch {
    int32_t other_pid, other_tid; // -1 unless the record is CPU-wide
    bool out, preempted;
};

struct kernel_symbol_change {
    uint64_t address;
    uint32_t size;
    bool is_bpf, unregister;
    const char *name;
};

struct named_build_id {
    int32_t machine_pid; // -1 for the host
    struct build_id id;
    const char *path;
};

struct cgroup_name {
    uint64_t id;
    const char *path;
};

enum record_type {
    RECORD_SAMPLE,
    RECORD_MMAP, // and MMAP2
    RECORD_COMM,
    RECORD_FORK,
    RECORD_EXIT,
    RECORD_SWITCH, // and SWITCH_CPU_WIDE
    RECORD_KSYMBOL,
    RECORD_BUILD_ID, // the header's table arrives as these too, ahead of all other records
    RECORD_CGROUP,
    RECORD_LOST, // the kernel dropped records just before it
    // A sample of a traced event that awaits its deferred chain, and will come again with it. This
    // stands in its place in the order of time.
    RECORD_SAMPLE_TO_COME,
};

// Whether each occurrence matters, and their order.
static inline bool event_is_traced(const struct event *event)
{
    return event->type == PERF_TYPE_TRACEPOINT ||
           (event->type == PERF_TYPE_SOFTWARE && event->config == PERF_COUNT_SW_CONTEXT_SWITCHES);
}

struct record {
    uint8_t type;  // enum record_type
    uint8_t mode;  // enum cpu_mode
    bool is_novel; // a guess: no earlier sample of the process had these callers and such a leaf
    // From the sample, or from another record's trailer; -1 or TIME_UNKNOWN where absent.
    int32_t pid, tid, cpu;
    uint64_t time;
    const struct event *event; // never NULL for a sample
    // Not 0 where the id index says that the record was made inside the guest of this host pid.
    int32_t guest_pid;
    uint32_t ticket; // the same in a RECORD_SAMPLE_TO_COME and its sample; else 0
    union {
        struct sample sample;
        const struct mapping *mapping;
        struct comm_change comm;
        struct task_change task;
        struct context_switch context_switch;
        struct kernel_symbol_change kernel_symbol;
        const struct named_build_id *build_id;
        struct cgroup_name cgroup;
    };
};
