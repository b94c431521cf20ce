// Decides which of an input's recordings go in, and writes their rows and labels.
#pragma once

#include "base/diagnostics.h"
#include "export/fingerprint.h"
#include "merge/input.h"
#include "stacks/settings.h"
#include "tables/recording_rows.h"

#define MIXED_CHAINS_REMARK                                                                       \
    "Only some inputs have their chains as recorded, as those of earlier releases do. Where the " \
    "others' were mended, one stack makes two paths. Export all again to have them alike."

struct merged_recording {
    char fingerprint[FINGERPRINT_SIZE];
    const char *path;
    const char *kernel; // its release and architecture
};

// Set the first three fields, and leave the rest zero.
struct merged_recordings {
    struct recording_rows *rows;         // NULL to write nothing
    const struct export_settings *given; // the labels, and the options for inputs yet to export
    struct diagnostics *remarks;

    VECTOR(struct merged_recording) list; // by id, less one
    struct hash_table by_fingerprint;     // by its first half
    recording_row first; // that is no import, if there is one; its texts do not stay valid
    size_t first_position;
    bool has_incomplete;
    struct arena strings;
};

void merged_recordings_deinit(struct merged_recordings *recordings);

// Refuses an input that was exported with other options than the rest.
bool merged_recordings_add(struct merged_recordings *recordings, struct merge_input *input,
                           struct error *err);
