// Unwinds, judges and mends chains in a task, one batch ahead of the thread that gives out ids.
//
// It applies the records to a machine of its own, and opens each file for itself, so it shares only
// symbol tables with that thread. A chain is what the same code makes of the same maps, and so no
// row depends on which of the two collected it. That lets it choose: it takes the samples that the
// chain cache is unlikely to know, and gives up for good where its machine could differ or would
// cost much memory.
#pragma once

#include "stacks/ready_chains.h"

struct forerunner;

// `model` is the ordering thread's, and must outlive it, as must the recording.
struct forerunner *forerunner_create(const struct chain *model, const struct recording *recording,
                                     struct error *err);
void forerunner_destroy(struct forerunner *forerunner);

// Every batch must be started once, in order, and taken before the next is started. False if it
// has given up.
bool forerunner_start(struct forerunner *forerunner, const struct record *records, size_t count);

// Exchanges `ready` for the chains of the batch that was started last.
void forerunner_take(struct forerunner *forerunner, struct ready_chains *ready);
