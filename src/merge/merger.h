// Makes one database of many, taking one at a time. Rows that belong to a recording are copied as
// they come, with new ids. Events, names and paths are shared, and only those stay in memory.
#pragma once

#include "export/exporter.h"
#include "store/store.h"

struct merger;

// `given` has the labels, and the options that every input must have been exported with. The
// outcome is as in export_recording; its diagnostics sum those of the inputs.
struct merger *merger_create(struct row_sink *sink, const struct export_settings *given,
                             struct workers *workers, struct export_outcome *outcome,
                             struct error *err);
void merger_destroy(struct merger *merger);

// With `keeps_labels`, the input does not get the given ones. After a failure, only destroy.
bool merger_add(struct merger *merger, const struct store *store, bool keeps_labels,
                struct error *err);

// *complete: no recording was cut short.
bool merger_finish(struct merger *merger, uint64_t *recording_count, bool *complete,
                   struct error *err);
