// The stages of reading, from the bytes up:
//
//     container, input     the files or the pipe; file_header and features describe the recording
//     stream, window       whole records, decompressed
//     sequencer            time order
//     producer, parse_*    batches of parsed records
//
// This file hands the batches over. While `task` is started it owns the producer, the windows, the
// diagnostics and the batch being filled; the caller then only reads the other batches and the
// description.
#include "perfdata/reader.h"

#include "perfdata/container/file_header.h"
#include "perfdata/producer.h"
#include "perfdata/simpleperf/simpleperf.h"

struct reader {
    struct description description;
    struct workers *workers;
    struct interruption interruption;
    struct container container;
    struct window_pool windows;
    bool gave_build_ids, gathered_symbols, finished;

    struct task task;
    struct batch batches[3];    // the caller's, one that it has peeked at, and one being filled
    struct record_batch peeked; // empty if there is none
    unsigned filling;
    bool failed;
    struct error error;
    struct producer producer;
};

static bool add_stream(struct reader *reader, const struct input *input, uint64_t start,
                       uint64_t end, struct error *err)
{
    struct stream_spec spec = {
        .input = input,
        .start = start,
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an open container has an input
        .end = input->is_pipe ? UINT64_MAX : end,
        .swap = reader->container.swap,
        .abridges = !reader->container.is_pipe_form && !input->is_pipe && !reader->container.swap &&
                    recording_copies_stacks(&reader->description.recording),
        .windows = &reader->windows,
        .interruption = &reader->interruption,
    };
    return sequencer_add_stream(&reader->producer.sequencer, spec, err);
}

static bool open_pipe_form(struct reader *reader, struct error *err)
{
    const struct input *input = &reader->container.inputs.items[0];
    reader->description.recording.is_live = input->is_pipe;
    if (!add_stream(reader, input, PIPE_HEADER_SIZE, input->size, err) ||
        !producer_read_lead(&reader->producer, err))
        return false;
    return reader->description.recording.event_count ||
           FAIL(err, ERROR_INPUT, "%s: the recording describes no event%s", input->name,
                reader->producer.pending.type
                    ? " before its records, as with `perf record --tail-synthesize -o -`. Record "
                      "to a file, or without that option"
                    : ", as when perf record fails to start");
}

static bool add_section(struct reader *reader, struct file_section section, struct error *err)
{
    return add_stream(reader, &reader->container.inputs.items[0], section.offset,
                      section.offset + section.size, err);
}

static bool open_file_form(struct reader *reader, struct error *err)
{
    const struct container *container = &reader->container;
    struct record_sections records;
    if (!file_header_read(container, &reader->description, &records, err) ||
        (records.first_maps.size && !add_section(reader, records.first_maps, err)) ||
        !add_section(reader, records.main, err))
        return false;
    for (size_t i = 1; i < container->inputs.count; i++) {
        const struct input *input = &container->inputs.items[i];
        if (!add_stream(reader, input, 0, input->size, err))
            return false;
    }
    // If only samples have times, sorting them would part them from the maps that they need.
    reader->producer.sequencer.keeps_file_order =
        !reader->description.recording.events[0]->sample_id_all;
    return true;
}

static void fill_batch(void *argument)
{
    struct reader *reader = argument;
    reader->failed =
        !producer_fill(&reader->producer, &reader->batches[reader->filling], &reader->error);
}

void reader_read_ahead(struct reader *reader)
{
    if (!task_is_started(&reader->task) && !reader->failed && !reader->producer.ended &&
        !producer_awaits_reader(&reader->producer))
        task_start(&reader->task, reader->workers, fill_batch, reader);
}

struct reader *reader_open(const struct reader_options *options, struct error *err)
{
    struct reader *reader = calloc(1, sizeof *reader);
    if (!reader)
        return null_for_no_memory(err);
    reader->workers = options->workers;
    reader->container.other = options->other;
    reader->interruption.cancelled = options->cancelled;
    reader->producer.sequencer.description = &reader->description;
    if (container_open(&reader->container, options->path, &reader->description,
                       &reader->interruption, err) &&
        (reader->container.is_pipe_form ? open_pipe_form(reader, err)
                                        : open_file_form(reader, err)))
        return reader;
    reader_destroy(reader);
    return NULL;
}

void reader_destroy(struct reader *reader)
{
    if (!reader)
        return;
    reader->interruption.closing = true;
    task_abandon(&reader->task);
    for (size_t i = 0; i < COUNT_OF(reader->batches); i++)
        batch_deinit(&reader->batches[i]);
    producer_deinit(&reader->producer);
    window_pool_deinit(&reader->windows);
    container_close(&reader->container);
    description_deinit(&reader->description);
    free(reader);
}

static bool apply_pending(struct reader *reader, struct error *err)
{
    struct producer *producer = &reader->producer;
    if (record_stores_symbols(producer->pending.type) && !reader->gathered_symbols &&
        !reader->container.is_pipe_form) {
        reader->gathered_symbols = true;
        vector_each (strand, &producer->sequencer.strands)
            if (!simpleperf_gather_symbols(&reader->description, strand->stream.spec, err))
                return false;
    }
    return producer_apply_pending(producer, err);
}

// Leaves a batch that is empty only at the end.
static bool await_batch(struct reader *reader, struct error *err)
{
    struct batch *batch = &reader->batches[reader->filling];
    task_wait(&reader->task);
    while (!reader->failed && !batch->records.count && !reader->producer.ended) {
        reader->failed = !apply_pending(reader, &reader->error);
        if (!reader->failed)
            fill_batch(reader);
    }
    if (reader->failed)
        *err = reader->error;
    return !reader->failed;
}

static struct record_batch give(struct reader *reader, const struct record *records, size_t count)
{
    struct record_batch batch = {.records = records, .count = count};
    sequencer_progress(&reader->producer.sequencer, &batch.bytes_read, &batch.bytes_total);
    return batch;
}

static struct record_batch give_filled(struct reader *reader)
{
    const struct batch *filled = &reader->batches[reader->filling];
    reader->filling = (reader->filling + 1) % COUNT_OF(reader->batches);
    reader->batches[reader->filling].records.count = 0;
    return give(reader, filled->records.items, filled->records.count);
}

static bool finish(struct reader *reader, struct error *err)
{
    struct description *description = &reader->description;
    if (!reader->finished) {
        reader->finished = true;
        description->recording.complete = !description->incomplete;
        description->recording.lost_samples =
            losses_report(&reader->producer.losses, &description->diagnostics);
    }
    return !description->diagnostics.failed || fail_no_memory(err);
}

bool reader_next(struct reader *reader, struct record_batch *batch, struct error *err)
{
    if (reader->peeked.count) {
        *batch = reader->peeked;
        reader->peeked.count = 0;
    } else if (!reader->gave_build_ids && reader->description.build_ids.count) {
        reader->gave_build_ids = true;
        *batch =
            give(reader, reader->description.build_ids.items, reader->description.build_ids.count);
    } else if (await_batch(reader, err)) {
        *batch = give_filled(reader);
    } else {
        return false;
    }
    reader_read_ahead(reader);
    return batch->count || finish(reader, err);
}

struct record_batch reader_peek(struct reader *reader)
{
    task_wait(&reader->task);
    if (!reader->failed && reader->batches[reader->filling].records.count)
        reader->peeked = give_filled(reader);
    return reader->peeked;
}

const struct recording *reader_recording(const struct reader *reader)
{
    return &reader->description.recording;
}

const struct diagnostics *reader_diagnostics(const struct reader *reader)
{
    return &reader->description.diagnostics;
}

const struct trace_formats *reader_trace_formats(const struct reader *reader)
{
    return &reader->description.trace_formats;
}
