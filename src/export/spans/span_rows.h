// The rows of `spans`.
//
// The kernel tells of a loss only with the CPU's next record. Until then, a span that started there
// and ended elsewhere may be the halves of two, so its row is held.
#pragma once

#include "export/late_rows.h"
#include "export/spans/open_spans.h"
#include "export/time_bounds.h"

struct span_end {
    uint64_t time;
    int64_t sample_id; // 0 if the span is open
    int64_t result;
    int32_t cpu;
};

#define NO_RESULT INT64_MIN

struct moved_span {
    struct open_span start;
    struct span_end end;
};

// Set by span_rows_init.
struct span_rows {
    struct late_rows rows;
    const struct late_samples *late;
    struct recording_times *times;
    struct span_names names;
    VECTOR(struct moved_span) moved;
    int64_t count;
    uint64_t unnamed_locks;
};

void span_rows_init(struct span_rows *rows, struct export_core *core, struct recording_times *times,
                    const struct late_samples *late);
void span_rows_deinit(struct span_rows *rows);

bool span_rows_add(struct span_rows *rows, const struct open_span *span, struct span_end end,
                   struct error *err);
// Writes the rows that are held for a CPU, or drops them after a loss. -1 stands for any CPU.
bool span_rows_release(struct span_rows *rows, int32_t cpu, bool is_loss, struct error *err);
bool span_rows_finish(struct span_rows *rows, struct diagnostics *diagnostics, struct error *err);
