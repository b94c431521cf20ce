// Parses the bodies of records, in place. A record that is too short for its fields leaves its
// cursor overrun.
#pragma once

#include "perfdata/record.h"
#include "perfdata/records/events.h"

// Whether a record of this type bears on the export, and so must be taken in time order.
static inline bool record_needs_order(uint32_t type)
{
    const uint32_t types =
        1U << PERF_RECORD_SAMPLE | 1U << PERF_RECORD_MMAP | 1U << PERF_RECORD_MMAP2 |
        1U << PERF_RECORD_COMM | 1U << PERF_RECORD_FORK | 1U << PERF_RECORD_EXIT |
        1U << PERF_RECORD_SWITCH | 1U << PERF_RECORD_SWITCH_CPU_WIDE | 1U << PERF_RECORD_KSYMBOL |
        1U << PERF_RECORD_CGROUP | 1U << PERF_RECORD_LOST | 1U << TYPE_CALLCHAIN_DEFERRED;
    return type < 32 && types >> type & 1;
}

// In place: a record built on the stack and then copied stalls on its narrow stores.
static inline void make_blank(struct record *record, enum record_type type, uint16_t misc)
{
    uint8_t mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
    memset(record, 0, sizeof *record);
    record->type = (uint8_t)type;
    record->mode = mode <= MODE_GUEST_USER ? mode : MODE_UNKNOWN;
    record->pid = record->tid = record->cpu = -1;
    record->time = TIME_UNKNOWN;
}

// Takes `count` words, and turns them to the host's order where they lie: once for each record.
struct words take_words(struct cursor *c, uint64_t count);

// The parts of a sample that go no further than the reader.
struct sample_remainder {
    struct cursor counters; // of a sampled read, if the event has them
    uint64_t aux_size;
};

// `record` starts blank. `extras` is NULL unless the event has them, and starts as zeros. False if
// the sample is damaged, or is abridged by more than bytes of its stack.
bool parse_sample(const struct raw_record *raw, const struct event *event, struct record *record,
                  struct sample_extras *extras, struct sample_remainder *remainder);

// Fills in the thread, the time and the CPU from the end of any other record of the kernel's.
void parse_trailer(const struct raw_record *raw, const struct event_state *state,
                   struct record *record);

// Fills in the type and the body of a record that is delivered and is no sample. False when memory
// runs out.
bool parse_side_band(const struct raw_record *raw, struct cursor *body, struct record *record,
                     struct arena *arena);

struct named_build_id parse_build_id(struct cursor *body, uint16_t misc);
