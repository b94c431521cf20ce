// What a parser hands its findings to. For each sample, it pushes the frames, leaf first, takes
// their path, and adds the sample and then its fields. Every failure is left in `err`.
#pragma once

#include "export/fingerprint.h"
#include "import/names.h"
#include "import/source.h"
#include "import/threads.h"

enum {
    MOST_FRAMES = 1 << 16, // of a stack
    MOST_EVENTS = 4096,
};

// Set the first five fields, and leave the rest zero.
struct importer {
    struct source *source;
    const struct export_settings *settings;
    struct workers *workers;
    struct export_outcome *outcome;
    struct error *err;

    recording_row row; // a parser may set what the file says of itself; the text must last
    struct profile_writer profile;
    struct import_names names;
    struct import_threads threads;
    VECTOR(event_part_row) events; // by id, less one
    VECTOR(uint32_t) stack;
    struct row_batch samples;
    int64_t last_field_id;
    uint64_t cut_by_option;
    struct fingerprint print;
};

struct imported_sample {
    uint32_t event_id;
    uint32_t path, leaf; // the leaf is a frame, or 0; it may come without a path
    uint64_t ip, offset;
    int64_t period;
    struct thread_ids ids;
    int64_t time, cpu; // -1 if not known
};

// Deinit it after a failure too.
bool importer_init(struct importer *importer, struct row_sink *sink);
void importer_deinit(struct importer *importer);

// `part` has the position, and what is known of the rate. Gives the id, or 0.
uint32_t importer_event(struct importer *importer, const char *name, const char *unit,
                        event_part_row part);

bool importer_fail_too_deep(const struct importer *importer);

// Takes the result of names_frame, and so fails for 0.
static inline bool importer_push(struct importer *importer, uint32_t frame)
{
    if (UNLIKELY(importer->stack.count == MOST_FRAMES))
        return importer_fail_too_deep(importer);
    return frame && (vector_push(&importer->stack, frame) || fail_no_memory(importer->err));
}

// For one who has pushed the leaf last.
void importer_reverse_stack(struct importer *importer);
// Sets the sample's path and leaf, and empties the stack. `is_cut` if it lacks outer frames.
bool importer_take_stack(struct importer *importer, bool is_cut, struct imported_sample *sample);
bool importer_sample(struct importer *importer, const struct imported_sample *sample);
// Of the last sample.
bool importer_field(struct importer *importer, struct cursor name, struct cell value);

bool importer_finish(struct importer *importer);

static inline struct cell text_cell(struct cursor text)
{
    return (struct cell){
        .type = CELL_TEXT, .bytes = (const char *)text.at, .length = cursor_left(&text)};
}
