// The scheduler's events in synthetic recordings.
#pragma once

#include "support/recording_builder.h"
#include "support/scratch.h"

// The positions of the events that add_sched_events adds.
enum {
    RUNNING_EVENT,
    SCHED_SWITCH,
    SCHED_WAKING,
    CONTEXT_SWITCHES,
};

// prev_state, as Linux has had it since 4.14.
enum {
    TASK_SLEEPS = 1,
    TASK_IS_UNINTERRUPTIBLE = 2,
    TASK_IS_PREEMPTED = 0x100,
};

// `running_event` is cpu-clock or cycles. An old kernel's states are those of Linux 4.4.
void add_sched_events(struct builder *b, const char *running_event, bool old_kernel);

struct sched_payload {
    unsigned char bytes[20];
};

// The payloads are little-endian, and last until the end of the block.
#define SWITCH_PAYLOAD(previous, state, next) \
    sched_payload(&(struct sched_payload){{0}}, 0, previous, state, next)
#define WAKING_PAYLOAD(flags, woken) sched_payload(&(struct sched_payload){{0}}, flags, woken, 0, 0)
struct byte_list sched_payload(struct sched_payload *payload, uint8_t flags, int32_t subject,
                               uint64_t state, int32_t next);

// A small profile of two threads and a lock; sched_recording.c tells its story.
void sketch_waits(struct scratch *scratch, const char *running_event, const char *database);
