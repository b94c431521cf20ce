// Decides which of an input's recordings go in, and writes their rows and labels.
#pragma once

#include "base/diagnostics.h"
#include "export/fingerprint.h"
#include "merge/source.h"
#include "stacks/settings.h"

struct merged_recording {
    char fingerprint[FINGERPRINT_SIZE];
    const char *input;
    const char *kernel; // its release and architecture
};

// Set the first three fields, and leave the rest zero.
struct merged_recordings {
    struct row_sink *sink;
    const struct export_settings *given; // the labels, and the options for inputs yet to export
    struct diagnostics *remarks;

    VECTOR(struct merged_recording) list; // by id, less one
    struct hash_table by_fingerprint;     // by its first half
    struct export_settings settings;      // of the first
    bool has_incomplete;
    int64_t last_label_id;
    struct arena strings;
};

void merged_recordings_deinit(struct merged_recordings *recordings);

// Refuses an input that was exported with other options than the rest.
bool merged_recordings_add(struct merged_recordings *recordings, struct source *source,
                           struct error *err);
