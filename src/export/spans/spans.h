// Pairs the events that start and end a span, by thread. A row is written when its span ends, so
// memory follows the open spans.
//
// System calls, functions and waits for locks nest, so the end of one gives up those inside it. The
// user's own spans may overlap those and each other, and nest only under one name.
#pragma once

#include "export/spans/span_rows.h"
#include "export/thread_states.h"

struct thread_spans {
    struct open_spans nested, custom;
    uint64_t losses;    // how many there had been when they started
    uint64_t last_time; // of its events
    bool awaits_twin;   // the other kind of tracepoint will end the last system call again
};

struct spans {
    struct export_core *core;
    enum architecture architecture;
    struct span_events events;
    struct span_rows rows;
    struct thread_states threads;
    struct hash_table by_cpu; // for the idle tasks, which share a tid
    VECTOR(struct thread_spans *) all;
    uint64_t losses; // LOST records so far
};

void spans_init(struct spans *spans, struct export_core *core, struct recording_times *times,
                const struct late_samples *late);
void spans_deinit(struct spans *spans);

bool spans_take_sample(struct spans *spans, int64_t id, const struct resolved_sample *sample,
                       struct error *err);

static inline bool spans_add_sample(struct spans *spans, int64_t id,
                                    const struct resolved_sample *sample, struct error *err)
{
    uint32_t index = sample->record->event->index;
    return LIKELY(index < spans->events.by_index.count &&
                  !spans->events.by_index.items[index].list.count) ||
           spans_take_sample(spans, id, sample, err);
}

// Takes a thread's birth, exec or exit, after the machines have.
void spans_add_task_change(struct spans *spans, const struct record *record, struct actor actor);
bool spans_add_loss(struct spans *spans, const struct record *record, struct error *err);

// Writes the spans that are still open, and the diagnostics.
bool spans_finish(struct spans *spans, struct error *err);
