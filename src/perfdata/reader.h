// Turns a recording in any container into one stream of records in time order.
//
// Records come in batches. While the caller works on one, a task reads, decompresses, orders and
// parses the next. Where batches end depends on timing only for a pipe, and never changes the
// records or their order. Lost, throttled, unknown and AUX records are counted here, and of them
// only LOST is delivered.
#pragma once

#include "base/diagnostics.h"
#include "base/workers.h"
#include "perfdata/record.h"

#include <stdatomic.h>

struct other_file;
struct reader;
struct trace_formats;

struct reader_options {
    const char *path;             // a file, a directory, a FIFO, or "-" for standard input
    struct workers *workers;      // may be NULL
    const atomic_bool *cancelled; // may be NULL; also ends a wait for input
    struct other_file *other;     // may be NULL; takes over an input that is no recording
};

struct record_batch {
    const struct record *records;
    size_t count;
    uint64_t bytes_read;
    uint64_t bytes_total; // 0 for a pipe
};

// Reads the header, or what leads a pipe, so that the recording's description is at hand.
struct reader *reader_open(const struct reader_options *options, struct error *err);
void reader_destroy(struct reader *reader);

// Borrowed until the reader is destroyed. It and its events change only inside reader_next, as
// when a pipe names an event late.
const struct recording *reader_recording(const struct reader *reader);

// The batch is valid until the next call. An empty one is the end.
bool reader_next(struct reader *reader, struct record_batch *batch, struct error *err);

// At most once after each reader_next: the batch that the next call will give, while the present
// one stays valid. It is empty if the recording's description may change first, or there is none.
struct record_batch reader_peek(struct reader *reader);
// After a peek, starts on the batch after that one, as reader_next would.
void reader_read_ahead(struct reader *reader);

// To be read after the end.
const struct diagnostics *reader_diagnostics(const struct reader *reader);

// The tracepoint formats as recorded, empty if there are none; they change as the recording does.
const struct trace_formats *reader_trace_formats(const struct reader *reader);
