// Which events start and end spans, and where their payloads have what pairing needs.
#pragma once

#include "export/core.h"
#include "export/spans/span_names.h"
#include "export/traced_events.h"

enum span_kind {
    SPAN_SYSCALL,
    SPAN_FUNCTION,
    SPAN_LOCK,
    SPAN_CUSTOM,
};

// Why an event is in no whole span.
enum span_miss {
    MISS_START,
    MISS_END,
    MISS_STILL_OPEN,
    MISS_LOST,
    MISS_THINNED,
    MISS_UNREADABLE,
    MISS_COUNT,
};

// Whether a chain at a function's entry has its return address. That depends on the kernel, and on
// the probe's place.
enum entry_chain {
    ENTRY_CHAIN_UNKNOWN,
    ENTRY_CHAIN_HAS_RETURN,
    ENTRY_CHAIN_LACKS_RETURN,
};

// The events that pair with each other.
struct span_pair {
    enum span_kind kind;
    const char *name; // NULL for raw_syscalls and for locks, whose spans each have their own
    bool is_thinned;
    enum entry_chain entry_chain;
    uint64_t misses[MISS_COUNT];
};

struct span_role {
    struct span_pair *pair;
    bool is_end;
    struct trace_field key; // the call's number, or the lock's address
    struct trace_field result, stack_pointer;
    bool is_plain_probe; // as an end, it is on the return instruction and not after it
};

struct span_roles {
    VECTOR(struct span_role) list; // the ends first
};

// All zeros is the state before the events are known.
struct span_events {
    VECTOR(struct span_roles) by_index;
    VECTOR(struct span_pair *) pairs;
    struct arena memory;
};

// Gives each of the recording's events its roles, unless it has them. Fails if the job asks for
// a span between events that the recording lacks.
bool span_events_decide(struct span_events *events, const struct export_job *job,
                        struct span_names *names, struct error *err);

void span_events_report(const struct span_events *events, struct diagnostics *diagnostics);
void span_events_deinit(struct span_events *events);
