// Samples that have their frames, on their way to a call path, a tally and a row of `samples`. That
// takes no machine's state, so a task does it for one block while the next is filled. It takes the
// samples in order. Until the queue is finished it owns the tallies, and unless asked, the tree.
#pragma once

#include "export/core.h"

// The columns that few samples fill.
struct rare_columns {
    struct place target; // of `address`
    uint64_t address, weight, transaction, data_source;
};

struct queued_sample {
    uint64_t ip, time, period, symbol_offset;
    uint32_t event_id, dso_id, symbol_id;
    struct actor_ids ids;
    int32_t cpu;
    uint32_t path;        // at first its stack's slot
    uint32_t frame_count; // of a stack that is new to the slot
    bool has_rare_columns;
};

struct sample_block {
    VECTOR(struct queued_sample) samples;
    VECTOR(uint32_t) frames;
    VECTOR(struct rare_columns) rare;
};

struct sample_queue {
    struct workers *workers;
    struct sample_block filling;
    bool is_prompt; // see sample_queue_give_paths; it changes only while no task runs
    struct task task;

    // The task's.
    struct sample_block taken;
    struct counted_tree *counted;
    uint32_t *paths;                // by slot
    VECTOR(uint32_t) first_tallies; // by call path; only other events' tallies must be sought
    int64_t last_id;
    struct row_batch rows;
    struct error error;
};

// Deinit it after a failure too.
bool sample_queue_init(struct sample_queue *queue, struct export_core *core, struct error *err);
void sample_queue_deinit(struct sample_queue *queue);

// From now on the caller's thread has the tree, and each sample gets its path as it is added.
bool sample_queue_give_paths(struct sample_queue *queue, struct error *err);

// `rare` may be NULL.
bool sample_queue_add(struct sample_queue *queue, struct resolved_sample *sample,
                      const struct rare_columns *rare, struct error *err);
bool sample_queue_finish(struct sample_queue *queue, struct error *err);
