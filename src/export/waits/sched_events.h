// What samples of the scheduler's events tell: that a thread leaves its CPU, and in which state, or
// that one is woken. Payloads are read by the format that was recorded with them.
#pragma once

#include "export/traced_events.h"

enum wait_state {
    STATE_BLOCKED, // all that is known is that it was no preemption
    STATE_PREEMPTED,
    STATE_SLEEPING,
    STATE_UNINTERRUPTIBLE,
    STATE_STOPPED,
    STATE_TRACED,
    STATE_PARKED,
    STATE_IDLE, // of a kernel thread that has no work
    STATE_DEAD,
};

const char *wait_state_name(enum wait_state state);

enum sched_role {
    ROLE_UNDECIDED,
    ROLE_NONE,
    ROLE_LEAVES,   // context-switches, or a sched_switch whose payload cannot be read
    ROLE_SWITCHES, // sched_switch
    ROLE_WAKES,    // sched_waking, which runs in the waker
    ROLE_READIES,  // sched_wakeup, which often runs on the CPU of the thread that was woken
};

enum {
    STATE_BITS = 16,
};

struct sched_event {
    enum sched_role role;
    struct trace_field flags, own, subject, name, state, next;
    char letters[STATE_BITS]; // of each bit of the state, as ps shows them; 0 if it has none
};

// All zeros is an empty list.
struct sched_events {
    VECTOR(struct sched_event) by_index;
};

// Tids are the kernel's own, which inside a pid namespace are not those of the records.
struct sched_sample {
    enum sched_role role;
    int32_t own;     // who runs; 0 if the payload does not say
    int32_t subject; // who leaves, or is woken
    int32_t next;    // who gets the CPU
    enum wait_state state;
    bool in_interrupt;
    uint64_t name_hash; // of who is woken
};

// True for most samples of most recordings, which need no further look.
static inline bool sched_events_ignore(const struct sched_events *events, const struct event *event)
{
    return event->index < events->by_index.count &&
           events->by_index.items[event->index].role == ROLE_NONE;
}

bool sched_events_read(struct sched_events *events, const struct reader *reader,
                       const struct record *record, struct sched_sample *sample, struct error *err);
void sched_events_deinit(struct sched_events *events);
