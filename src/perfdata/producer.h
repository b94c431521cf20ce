// Fills batches: takes raw records in time order, and parses, expands, joins or counts each.
//
// It runs on any thread, while the reader's caller works on the batch before, and so it must leave
// the description as it is. It stops at a record that would change the description, and the reader
// applies that when the caller is done with all that came before it.
#pragma once

#include "perfdata/losses.h"
#include "perfdata/records/deferred_chains.h"
#include "perfdata/records/known_callers.h"
#include "perfdata/records/sampled_reads.h"
#include "perfdata/sequencer.h"

// Parsed records, and all that they point at. All zeros is an empty batch.
struct batch {
    VECTOR(struct record) records;
    VECTOR(struct window *) windows;
    struct arena memory;
    size_t bytes; // of input that the records stand for
};

// All zeros but for the sequencer's description is a producer with no streams.
struct producer {
    struct sequencer sequencer;
    struct sampled_reads reads;
    struct deferred_chains deferred;
    struct known_callers callers;
    struct losses losses;
    uint64_t batch_number;
    uint32_t last_ticket;
    struct raw_record pending; // taken from the sequencer and not dealt with, if it has a type
    bool ended;
};

// Empties the batch first. It may stay empty if the producer has ended or awaits the reader.
bool producer_fill(struct producer *producer, struct batch *batch, struct error *err);

static inline bool producer_awaits_reader(const struct producer *producer)
{
    return description_uses_record(producer->pending.type);
}

// These two change the description, so they are for the reader's thread, between fills.
bool producer_apply_pending(struct producer *producer, struct error *err);
// Applies the records that lead a pipe, up to the first that could be delivered.
bool producer_read_lead(struct producer *producer, struct error *err);

void producer_deinit(struct producer *producer);
void batch_deinit(struct batch *batch);
