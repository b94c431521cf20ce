// The export core: reads a recording to its end, and writes all its rows to a sink.
//
// The calling thread takes the records in order and gives out every id, so the rows are the same
// for any number of workers. Those read ahead, load symbols and encode rows.
#pragma once

#include "perfdata/reader.h"
#include "stacks/settings.h"
#include "symbols/find/search.h"
#include "tables/row_sink.h"

// Each function may be NULL, and ends the export by failing.
struct export_observer {
    void *context;
    bool (*progressed)(void *context, const struct record_batch *batch, uint64_t samples,
                       struct error *err);
    // `trail` has a line for each place where the DSO's names were sought.
    bool (*searched)(void *context, const char *dso, const char *trail, struct error *err);
};

// The events are as the user named them.
struct span_request {
    const char *name, *start, *end;
};

struct export_job {
    struct reader *reader;
    struct row_sink *sink;
    const struct export_settings *settings;
    const struct span_request *spans;
    size_t span_count;
    const struct symbol_search *search;
    struct workers *workers; // may be NULL
    struct export_observer observer;
};

struct export_outcome {
    uint64_t samples, call_paths;
    uint64_t frames, named_frames;
    struct diagnostics diagnostics;
};

// `outcome` starts as all zeros, and its diagnostics are the caller's to deinit in any case.
bool export_recording(const struct export_job *job, struct export_outcome *outcome,
                      struct error *err);
