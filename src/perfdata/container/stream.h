// Cuts the bytes of one input into whole records, in the order in which they were written.
//
// Compressed records never come out: their payloads form one zstd stream, whose records come out
// in their place. Those may straddle payloads, with plain records in between, so each kind of
// bytes has a lane of its own. Where windows end depends on the bytes alone, not on how a pipe
// happens to deliver them. A long record of simpleperf's comes out whole, however it was split.
#pragma once

#include "base/text.h"
#include "perfdata/container/input.h"
#include "perfdata/container/window.h"
#include "perfdata/format.h"

#include <zstd.h>

enum {
    // The formats of all of a kernel's tracepoints take about 2 MB, and its kallsyms about 15.
    MAX_LONG_RECORD_SIZE = 64 << 20,
};

// Where a stream's records are, and what reading them takes.
struct stream_spec {
    const struct input *input;
    uint64_t start, end; // a pipe's end is UINT64_MAX
    bool swap;
    bool abridges; // long samples; only for a file in the host's byte order
    struct window_pool *windows;
    const struct interruption *interruption;
};

enum stream_flaw {
    STREAM_SOUND,
    STREAM_CUT,      // it ends inside a record
    STREAM_DAMAGED,  // something is no record, so there is no telling where the next one starts
    STREAM_HEADLESS, // its compressed data lacks the start that zstd gives it
    STREAM_FOLLOWED, // it is whole, and another recording comes after it
};

// Bytes in a window that have not been cut into records yet.
struct lane {
    struct window *window;
    size_t taken, filled;
};

struct stream {
    struct stream_spec spec;
    uint64_t offset;   // of the first byte of the input not yet read
    uint64_t position; // the sizes of all records given out, added up
    struct lane plain, inflated;
    size_t read_size;
    bool next_is_abridged;

    ZSTD_DCtx *zstd;
    ZSTD_inBuffer payload; // of the compressed record in hand
    bool inflating;        // the payload's records come before the next plain one
    bool payload_spent;
    uint64_t inflation_allowance;

    // Bytes that follow a record but are not counted in its size.
    uint64_t outside_left;
    uint32_t outside_type; // of the record whose body they are; 0 if they are passed over
    struct text long_body; // those bytes
    struct text pieces;    // of a split record
    bool is_split;         // its end is still to come

    bool ended;
    enum stream_flaw flaw;
    uint64_t flaw_offset;
};

struct stream stream_over(struct stream_spec spec);
void stream_deinit(struct stream *stream);

// The record is valid until the next call, or for as long as its window is held. The body of a
// TRACING_DATA record is the data itself. It and simpleperf's own records may have no window.
enum read_step stream_next(struct stream *stream, struct raw_record *record, struct error *err);
