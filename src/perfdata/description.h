// Builds up what a recording says about itself, from a file's header or from the records that take
// its place in a pipe. All zeros is an empty description.
#pragma once

#include "base/diagnostics.h"
#include "perfdata/record.h"
#include "perfdata/records/events.h"
#include "perfdata/tracepoint/trace_formats.h"

struct description {
    struct recording recording;
    struct events events;
    struct trace_formats trace_formats;
    VECTOR(struct record) build_ids; // the header's table
    struct diagnostics diagnostics;  // all of the reader's
    bool incomplete;
    struct arena memory;
};

void description_deinit(struct description *description);

// None of these keeps a pointer into its input.

bool description_add_event(struct description *description, struct cursor attr, struct cursor ids,
                           struct error *err);

bool description_uses_record(uint32_t type);
bool description_add_record(struct description *description, const struct raw_record *record,
                            struct error *err);

// For what follows the recording in its file, from `offset` on. `size` is 0 if it is not known.
void description_note_excess(struct description *description, const char *file, uint64_t offset,
                             uint64_t size, bool is_recording);

// The cause follows "this file" in a sentence. Only the first one given for a file is kept.
PRINTF_LIKE(3, 4)
void description_note_incomplete(struct description *description, const char *file,
                                 const char *cause_format, ...);
