// The events that make spans, in synthetic recordings.
#pragma once

#include "support/recording_builder.h"

// The positions of the events that add_span_events adds. Each end follows its start.
enum {
    SYS_ENTER,
    SYS_EXIT,
    ENTER_FSTAT,
    EXIT_FSTAT,
    ENTER_F,
    RETURN_F,
    ENTER_G,
    RETURN_G,
    LOCK_BEGIN,
    LOCK_END,
    QUERY_START, // sdt_app:query__start
    QUERY_DONE,
};

// All take their rate from `rate`, and RETURN_F and QUERY_DONE from `rate_of_ends`. With
// `unpaired`, sys_exit has another name.
struct span_events_spec {
    struct event_spec rate, rate_of_ends;
    bool unpaired;
};
void add_span_events(struct builder *b, const struct span_events_spec *spec);

// `key` is a call's number, a lock's address, or a probe's stack pointer. The payload is in the
// host's byte order, and lasts until the end of the block.
#define SPAN_PAYLOAD(key, result) ((struct byte_list){(const int64_t[]){0, key, result}, 24})
