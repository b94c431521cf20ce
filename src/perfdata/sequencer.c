#include "perfdata/sequencer.h"

#include "perfdata/records/parse.h"

#include <inttypes.h>

enum {
    SURVEY_STEP = WINDOW_SIZE,
    SURVEY_THRESHOLD = 8 << 20,
    MAX_QUEUE_BYTES = 256 << 20,
    QUEUE_BYTES_PER_STREAM = 4 * WINDOW_SIZE, // on top of that
};

bool sequencer_add_stream(struct sequencer *sequencer, struct stream_spec spec, struct error *err)
{
    return vector_push(&sequencer->strands, (struct strand){.stream = stream_over(spec)}) ||
           fail_no_memory(err);
}

void sequencer_deinit(struct sequencer *sequencer)
{
    vector_each (strand, &sequencer->strands) {
        stream_deinit(&strand->stream);
        vector_free(&strand->least_time_from);
    }
    vector_free(&sequencer->strands);
    time_queue_deinit(&sequencer->queue);
}

static bool is_round(const struct sequencer *sequencer, const struct raw_record *record)
{
    return record->type == TYPE_FINISHED_ROUND && sequencer->strands.count == 1;
}

static bool note_time(struct strand *strand, size_t step, uint64_t time)
{
    while (strand->least_time_from.count <= step)
        if (!vector_push(&strand->least_time_from, UINT64_MAX))
            return false;
    uint64_t *least = &strand->least_time_from.items[step];
    *least = min_u64(*least, time);
    return true;
}

// Gives up at a round: the first one was merely long.
static bool survey_strand(struct sequencer *sequencer, struct strand *strand, struct error *err)
{
    struct stream scout = stream_over(strand->stream.spec);
    struct raw_record record;
    enum read_step step;
    for (uint64_t position = 0; (step = stream_next(&scout, &record, err)) == STEP_RECORD;
         position = scout.position) {
        if (is_round(sequencer, &record)) {
            vector_free(&strand->least_time_from);
            break;
        }
        uint64_t time = UINT64_MAX;
        if (record_needs_order(record.type)) {
            events_identify(&sequencer->description->events, &record);
            time = record.time;
        }
        if (!note_time(strand, position / SURVEY_STEP, time)) {
            fail_no_memory(err);
            step = STEP_FAILED;
            break;
        }
    }
    stream_deinit(&scout);

    uint64_t *least = strand->least_time_from.items;
    for (size_t i = strand->least_time_from.count; i > 1; i--)
        least[i - 2] = min_u64(least[i - 2], least[i - 1]);
    return step != STEP_FAILED;
}

static bool survey_if_needed(struct sequencer *sequencer, struct error *err)
{
    if (sequencer->has_rounds || sequencer->surveyed ||
        sequencer->queue.held_bytes < SURVEY_THRESHOLD ||
        sequencer->strands.items[0].stream.spec.input->is_pipe)
        return true;
    sequencer->surveyed = true;
    vector_each (strand, &sequencer->strands)
        if (!survey_strand(sequencer, strand, err))
            return false;
    return true;
}

// No record still to come from the strand is older than this.
static uint64_t horizon(const struct strand *strand)
{
    size_t step = strand->stream.position / SURVEY_STEP;
    return step < strand->least_time_from.count ? strand->least_time_from.items[step] : 0;
}

// Turns to the strand that lags, and makes due all that is no later than its horizon.
static void choose_strand(struct sequencer *sequencer)
{
    struct strand *chosen = NULL;
    vector_each (strand, &sequencer->strands)
        if (!strand->stream.ended && (!chosen || horizon(strand) < horizon(chosen)))
            chosen = strand;
    sequencer->current = chosen;
    sequencer->ended = !chosen;
    sequencer->due = chosen ? horizon(chosen) : UINT64_MAX;
    if (chosen)
        sequencer->step_end = (chosen->stream.position / SURVEY_STEP + 1) * SURVEY_STEP;
}

static void note_flaw(struct description *description, const struct stream *stream)
{
    const struct input *input = stream->spec.input;
    uint64_t offset = stream->flaw_offset;
    if (stream->flaw == STREAM_FOLLOWED)
        description_note_excess(description, input->name, offset,
                                input->is_pipe ? 0 : input->size - offset, true);
    else if (stream->flaw == STREAM_HEADLESS &&
             recorded_with(&description->recording, " --switch-o"))
        description_note_incomplete(
            description, input->name,
            "is a later one of `perf record -z --switch-output`, which compresses all its files as "
            "one stream, so that only the first can be unpacked. Record without -z");
    else if (stream->flaw != STREAM_SOUND)
        description_note_incomplete(
            description, input->name, "%s offset %" PRIu64 ". The records before that are exported",
            stream->flaw == STREAM_CUT ? "is cut short inside a record, at" : "is damaged at",
            offset);
}

static bool hold_back(struct sequencer *sequencer, const struct raw_record *record,
                      struct error *err)
{
    if (UNLIKELY(record->time < sequencer->forced_time))
        diagnostics_add(&sequencer->description->diagnostics, DIAGNOSTIC_SKIPPED, "time order", 1,
                        "Records were more than %d MB from their place in time, and were exported "
                        "late. Record with smaller buffers (-m).",
                        MAX_QUEUE_BYTES >> 20);
    return time_queue_push(&sequencer->queue, record) || fail_no_memory(err);
}

static bool is_overfull(const struct sequencer *sequencer)
{
    return sequencer->queue.held_bytes >
           MAX_QUEUE_BYTES + sequencer->strands.count * QUEUE_BYTES_PER_STREAM;
}

// Whether the record must wait its turn. Also identifies any record of the kernel's.
static bool must_wait(const struct sequencer *sequencer, struct raw_record *record)
{
    if (record->type >= TYPE_FIRST_OF_PERF)
        return false;
    events_identify(&sequencer->description->events, record);
    if (UNLIKELY(!record->time) && record->type == PERF_RECORD_SAMPLE)
        record->time = sequencer->queue.latest_time;
    return record->time && record_needs_order(record->type) && !sequencer->keeps_file_order;
}

static NOT_INLINED enum read_step read_until_due(struct sequencer *sequencer,
                                                 struct raw_record *record, struct error *err)
{
    struct time_queue *queue = &sequencer->queue;
    while (!time_queue_has_due(queue, sequencer->due)) {
        sequencer->due = 0;
        if (UNLIKELY(is_overfull(sequencer))) {
            time_queue_pop(queue, record);
            sequencer->forced_time = min_u64(record->time, queue->latest_time);
            return STEP_RECORD;
        }
        if (UNLIKELY(sequencer->ended))
            return STEP_END;
        struct stream *stream = sequencer->current ? &sequencer->current->stream : NULL;
        if (UNLIKELY(!stream || stream->position >= sequencer->step_end)) {
            if (!survey_if_needed(sequencer, err))
                return STEP_FAILED;
            choose_strand(sequencer);
            continue;
        }

        enum read_step step = stream_next(stream, record, err);
        if (UNLIKELY(step == STEP_END)) {
            note_flaw(sequencer->description, stream);
            sequencer->current = NULL;
        } else if (UNLIKELY(step != STEP_RECORD)) {
            return step;
        } else if (is_round(sequencer, record)) {
            sequencer->has_rounds = true;
            sequencer->due = sequencer->round_time;
            sequencer->round_time = queue->latest_time;
        } else if (!must_wait(sequencer, record)) {
            return STEP_RECORD;
        } else if (!hold_back(sequencer, record, err)) {
            return STEP_FAILED;
        }
    }
    time_queue_pop(queue, record);
    return STEP_RECORD;
}

enum read_step sequencer_next(struct sequencer *sequencer, struct raw_record *record,
                              struct error *err)
{
    if (UNLIKELY(!time_queue_has_due(&sequencer->queue, sequencer->due)))
        return read_until_due(sequencer, record, err);
    time_queue_pop(&sequencer->queue, record);
    return STEP_RECORD;
}

void sequencer_progress(const struct sequencer *sequencer, uint64_t *bytes_read,
                        uint64_t *bytes_total)
{
    *bytes_read = *bytes_total = 0;
    vector_each (strand, &sequencer->strands) {
        const struct stream_spec *spec = &strand->stream.spec;
        *bytes_read += strand->stream.offset - spec->start;
        *bytes_total += spec->input->is_pipe ? 0 : spec->end - spec->start;
    }
}
