// Recovers a user stack from a sample's registers and its copy of the stack bytes.
#pragma once

#include "base/architecture.h"
#include "machine/address_space.h"
#include "machine/dso.h"
#include "perfdata/record.h"
#include "unwind/frame.h"
#include "unwind/frame_shape.h"

struct unwinder;

// How a walk ended.
struct walk_end {
    enum step step;
    uint64_t lacking; // for STEP_NO_RULE: the address that has no CFI
};

struct unwound_stack {
    // Leaf first. A caller's address is the return address minus one, and so lies in the call; one
    // that a signal interrupted is exact. Valid until the next unwind.
    const uint64_t *addresses;
    size_t count;
    bool truncated; // the outermost frame was not reached
    struct walk_end end;
};

// `dsos` must outlive the unwinder.
struct unwinder *unwinder_create(enum architecture architecture, struct dso_set *dsos,
                                 struct error *err);
void unwinder_destroy(struct unwinder *unwinder);

// One unwinder must get all of these, as they bear on the thread's later samples.
static inline bool is_sample_of_user_probe(const struct record *record)
{
    return record->event->type == PERF_TYPE_TRACEPOINT && record->mode == MODE_USER;
}

// `record` is a sample with user registers. Loads the DSOs that the stack passes through.
bool unwinder_unwind(struct unwinder *unwinder, const struct record *record,
                     const struct address_space *space, struct unwound_stack *stack,
                     struct error *err);

// Counts a truncated stack for unwinder_report. Another unwinder may have made the walk.
bool unwinder_count_cut(struct unwinder *unwinder, const struct record *record,
                        const struct address_space *space, struct walk_end end, struct error *err);

// For questions about a process's code. An error is left in it, until the next call.
struct rule_finder *unwinder_finder(struct unwinder *unwinder, const struct address_space *space,
                                    struct error *err);

// After lost records, no probe's entry is known to be the latest.
void unwinder_forget_probes(struct unwinder *unwinder);

// The range of file offsets of the unwind entry that covers `offset` in a loaded file: a function's
// bounds where it has no symbol. `*end` is 0 if there is no such entry.
bool unwinder_function_bounds(struct unwinder *unwinder, struct dso *dso, uint64_t offset,
                              uint64_t *start, uint64_t *end, struct error *err);

// At `offset` in a loaded DSO.
bool unwinder_frame_shape(struct unwinder *unwinder, struct dso *dso, uint64_t offset,
                          struct frame_shape *shape, struct error *err);

// Adds the truncated stacks so far, by cause and with the remedy.
void unwinder_report(const struct unwinder *unwinder, struct diagnostics *diagnostics);
