// The one writer of profiles whose stacks have their names already, wherever they come from:
//
//     profile_recording(&profile, (recording_row){.hostname = ...}, err);
//     event = add_event_row(&profile.rows, ...);
//     dso = profile_dso(&profile.names, ...); symbol = profile_symbol(&profile.names, ...);
//     path = profile_path(&profile, ROOT_PATH, (struct frame){.symbol_id = symbol}, err); ...
//     profile_count(&profile, event, path, symbol, cost, err);
//     write_event_part(&profile.rows, ...);
//     profile_writer_finish(&profile, workers, &outcome, err);
//
// Names and paths stay in memory until the finish, so one who only reads them needs no sink.
#pragma once

#include "calltree/counted_tree.h"
#include "export/exporter.h"
#include "profile/profile_names.h"
#include "tables/recording_rows.h"

struct profile_writer {
    struct recording_rows rows;
    struct profile_names names;
    struct counted_tree counted;
    VECTOR(struct frame) frames;
    struct hash_table frames_by_content;
    struct hash_table children; // by parent and frame
};

// Deinit it after a failure too.
bool profile_writer_init(struct profile_writer *profile, struct row_sink *sink, struct error *err);
void profile_writer_deinit(struct profile_writer *profile);

// A recording whose one machine is its host. Both have the id that this gives; 0 on failure.
uint32_t profile_recording(struct profile_writer *profile, recording_row row, struct error *err);

// A frame's number, or 0 on failure. Its `file` is copied, and its `inlined_into` is only 0 or 1.
// One who has whole stacks gives these to call_tree_add, which is faster, in place of profile_path.
uint32_t profile_frame(struct profile_writer *profile, struct frame frame, struct error *err);

// The child of `parent` for such a frame. 0 on failure.
uint32_t profile_path(struct profile_writer *profile, uint32_t parent, struct frame frame,
                      struct error *err);

// Adds the cost of samples that end at `path`, or with path 0, of those in a symbol and no chain.
bool profile_count(struct profile_writer *profile, uint32_t event_id, uint32_t path,
                   uint32_t symbol_id, struct cost cost, struct error *err);

// Writes the events, the names, the paths and the roll-ups, and counts the outcome's paths and
// frames.
bool profile_writer_finish(struct profile_writer *profile, struct workers *workers,
                           struct export_outcome *outcome, struct error *err);
