// The one writer of the rows that describe recordings: their own, and their labels, diagnostics and
// events. Exports, merges, pulls and imports all go through it.
#pragma once

#include "base/containers/arena.h"
#include "base/containers/vector.h"
#include "tables/row_writing.h"

typedef ROW_OF(TABLE_RECORDINGS) recording_row;
typedef ROW_OF(TABLE_RECORDING_EVENTS) event_part_row;
typedef ROW_OF(TABLE_DIAGNOSTICS) diagnostic_row;

struct written_event {
    const char *name, *unit;
    int64_t position;
    struct cell precise;
    size_t part_count;
    event_part_row whole; // the parts' sums, and what they all agree on
};

// Set the sink, and leave the rest zero. The writer gives every row its id, from 1.
struct recording_rows {
    struct row_sink *sink;
    uint32_t count;                      // of recordings, and so the last one's id
    VECTOR(struct written_event) events; // by id, less one
    int64_t last_label_id, last_diagnostic_id, last_part_id;
    struct arena strings;
};

void recording_rows_deinit(struct recording_rows *rows);

// Where the start and the end are not set, they are those of the samples.
bool write_recording_row(struct recording_rows *rows, recording_row row, struct error *err);
// It takes the place of an earlier one with that key.
bool write_label_row(struct recording_rows *rows, int64_t recording_id, const char *key,
                     const char *value, struct error *err);
bool write_diagnostic_row(struct recording_rows *rows, diagnostic_row row, struct error *err);

// Takes the first four fields, and copies their text. Gives the id, or 0 on failure.
uint32_t add_event_row(struct recording_rows *rows, struct written_event event, struct error *err);
// Whether -F or -c left out occurrences of a tracepoint or of context-switches, by its name.
bool rate_thins_out(const char *event, const event_part_row *part);
// A recording's part in an event that has been added. If it does not state `thinned`, that follows
// from its rate.
bool write_event_part(struct recording_rows *rows, event_part_row part, struct error *err);
// After the last part.
bool write_event_rows(struct recording_rows *rows, struct error *err);

// Whether it was read from another format than perf.data.
bool is_imported(const recording_row *row);
// The export option by which two recordings differ so that their stacks cannot be added, or NULL.
const char *differing_export_option(const recording_row *a, const recording_row *b);
