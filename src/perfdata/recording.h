// What a recording says about itself and its events.
#pragma once

#include "perfdata/simpleperf/stored_symbols.h"

#include <linux/perf_event.h>
#include <sys/types.h>

// One perf_event_attr. Constants are those of <linux/perf_event.h>.
struct event {
    uint32_t index; // its position in the recording, from 0
    const char *name;
    const char *unit; // of its periods, such as "nanoseconds"; never NULL
    uint32_t type;
    uint64_t config;
    uint64_t sample_type, read_format, branch_sample_type;
    uint64_t sample_regs_user, sample_regs_intr;
    uint64_t sample_period; // a frequency, if `uses_frequency`
    uint32_t sample_stack_user;
    uint16_t sample_max_stack; // 0: the kernel's own limit
    bool uses_frequency;
    bool sample_id_all;
    bool comm_exec;
    bool is_precise;
    bool exclude_kernel;
    bool exclude_callchain_user;
    bool is_dummy;        // it only carries side-band records
    bool address_is_code; // a sample's `address` is a branch target
    bool address_is_data; // a sample's `address` is that of a page fault
    bool uses_monotonic_clock;
    bool is_off_cpu; // see records/off_cpu.h
    // simpleperf's chains have an address inside each call, and not the one after it. Most were
    // unwound on the device, beyond the kernel's limit.
    bool by_simpleperf;
};

struct recording {
    const char *name; // for messages: the path, or "standard input"
    mode_t mode;      // of the file; 0600 for a pipe or stdin
    gid_t group;
    bool is_live;                      // it is read from a pipe as that fills
    struct timespec created, modified; // of the file with the header; zeros where unknown
    const char *kcore_dir;             // the `kcore_dir` of a directory recording, or NULL

    // NULL where the recording does not say.
    const char *hostname, *os_release, *arch, *perf_version, *command_line;
    bool big_endian; // the writer's order, in which raw data and stack copies stay
    bool has_wall_clock;
    int64_t wall_clock_offset; // add it to a sample's time for nanoseconds since 1970

    struct stored_symbols stored;

    struct event *const *events; // each stays where it is until the reader is destroyed
    size_t event_count;

    // Final once the last batch is read.
    uint64_t lost_samples;
    bool complete;
};

// Whether perf was given an option that starts so; it takes them abbreviated.
static inline bool recorded_with(const struct recording *recording, const char *start)
{
    return recording->command_line && strstr(recording->command_line, start);
}

static inline bool recording_copies_stacks(const struct recording *recording)
{
    for (size_t i = 0; i < recording->event_count; i++)
        if (recording->events[i]->sample_type & PERF_SAMPLE_STACK_USER)
            return true;
    return false;
}

// With --tail-synthesize, perf describes the kernel and the running processes last, not first.
static inline bool recording_has_maps_last(const struct recording *recording)
{
    return recorded_with(recording, " --tail");
}
