#include "perfdata/producer.h"

#include "perfdata/records/off_cpu.h"
#include "perfdata/records/parse.h"

// A batch is long enough that handing it over costs nothing, and short enough to stay in cache.
enum {
    BATCH_RECORDS = 8192,
    BATCH_BYTES = 1 << 20,
    BATCH_WINDOWS = 16, // and two for each stream
    RECORDS_FETCHED_AHEAD = 8,
};

static void batch_clear(struct batch *batch)
{
    vector_each (window, &batch->windows)
        window_release(*window);
    batch->windows.count = batch->records.count = batch->bytes = 0;
    arena_deinit(&batch->memory);
}

void batch_deinit(struct batch *batch)
{
    batch_clear(batch);
    vector_free(&batch->records);
    vector_free(&batch->windows);
}

void producer_deinit(struct producer *producer)
{
    sequencer_deinit(&producer->sequencer);
    sampled_reads_deinit(&producer->reads);
    deferred_chains_deinit(&producer->deferred);
    known_callers_deinit(&producer->callers);
}

// The static functions below give false when memory runs out.

// Keeps the record's bytes for as long as the batch.
static inline bool keep_bytes(struct producer *producer, struct batch *batch,
                              const struct raw_record *raw)
{
    batch->bytes += raw->size;
    if (LIKELY(raw->window->last_batch == producer->batch_number))
        return true;
    if (!vector_push(&batch->windows, raw->window))
        return false;
    window_hold(raw->window);
    raw->window->last_batch = producer->batch_number;
    return true;
}

// Room for a record after the batch's last, which it joins when the count is raised.
static inline struct record *next_slot(struct batch *batch)
{
    if (!vector_reserve(&batch->records, batch->records.count + 1))
        return NULL;
    // The other thread read this memory last, and getting it back takes longer than a record.
    size_t ahead =
        min_u64(batch->records.count + RECORDS_FETCHED_AHEAD, batch->records.capacity - 1);
    prefetch(&batch->records.items[ahead]);
    return &batch->records.items[batch->records.count];
}

static bool defer_sample(struct producer *producer, struct batch *batch, struct record *slot)
{
    if (event_is_traced(slot->event))
        slot->ticket = ++producer->last_ticket;
    if (!deferred_chains_hold(&producer->deferred, slot))
        return false;
    slot->type = RECORD_SAMPLE_TO_COME;
    batch->records.count += slot->ticket != 0;
    return true;
}

// Delivers the sample in the batch's next slot, now or when its chain is whole.
static inline bool deliver_sample(struct producer *producer, struct batch *batch,
                                  struct record *slot, const struct event_source *source)
{
    slot->event = &source->state->event;
    slot->guest_pid = source->guest_pid;
    // The other thread reads the event: do not write to its cache line more than once.
    if (UNLIKELY(!source->state->sampled))
        source->state->sampled = true;
    if (UNLIKELY(sample_is_deferred(&slot->sample)))
        return defer_sample(producer, batch, slot);
    hash_callers(slot);
    batch->records.count++;
    return true;
}

static void note_stray_sample(struct description *description)
{
    diagnostics_add(&description->diagnostics, DIAGNOSTIC_SKIPPED, "samples of unknown events", 1,
                    "Samples carry an id that none of the recording's events has; they were "
                    "skipped.");
}

// The raw payload is the leader's own, and would be misread as that of another event.
static bool drop_payload(struct sample *sample, struct arena *arena)
{
    if (!sample->extras || !cursor_left(&sample->extras->raw))
        return true;
    struct sample_extras *extras = arena_allocate(arena, sizeof *extras);
    if (!extras)
        return false;
    *extras = *sample->extras;
    extras->raw.end = extras->raw.at;
    sample->extras = extras;
    return true;
}

static bool deliver_counters(struct producer *producer, struct batch *batch, struct record sample,
                             const struct event_state *leader, struct cursor counters)
{
    struct description *description = producer->sequencer.description;
    struct counter_walk walk = counter_walk_begin(counters, &leader->event, sample.tid);
    for (struct counter_advance advance; cursor_left(&walk.counters);) {
        if (!sampled_reads_next(&producer->reads, &description->events, &walk, &advance))
            return false;
        if (!advance.source)
            note_stray_sample(description);
        if (!advance.source || !advance.amount)
            continue;
        struct record *slot = next_slot(batch);
        if (!slot)
            return false;
        *slot = sample;
        slot->sample.period = advance.amount;
        if ((advance.source->state != leader && !drop_payload(&slot->sample, &batch->memory)) ||
            !deliver_sample(producer, batch, slot, advance.source))
            return false;
    }
    return true;
}

static bool add_sample(struct producer *producer, struct batch *batch, const struct raw_record *raw)
{
    struct description *description = producer->sequencer.description;
    if (UNLIKELY(raw->source == NO_SOURCE)) {
        note_stray_sample(description);
        return true;
    }
    const struct event_source *source = &description->events.sources.items[raw->source];
    const struct event_state *state = source->state;
    struct sample_extras *extras = NULL;
    struct record *slot = next_slot(batch);
    if (!slot || !keep_bytes(producer, batch, raw) ||
        (state->has_extras && !(extras = arena_allocate(&batch->memory, sizeof *extras))))
        return false;

    make_blank(slot, RECORD_SAMPLE, raw->misc);
    struct sample_remainder remainder;
    if (UNLIKELY(!parse_sample(raw, &state->event, slot, extras, &remainder) ||
                 (state->event.is_off_cpu && !off_cpu_unpack(slot, extras)))) {
        note_damaged_record(&description->diagnostics, raw->type);
        return true;
    }
    producer->losses.samples_kept++;
    producer->losses.aux_bytes += remainder.aux_size;
    if (UNLIKELY(event_has_sampled_reads(&state->event)))
        return deliver_counters(producer, batch, *slot, state, remainder.counters);
    return deliver_sample(producer, batch, slot, source);
}

// A blank record with what the trailer tells.
static struct record parse_origin(const struct events *events, const struct raw_record *raw)
{
    struct record record;
    make_blank(&record, RECORD_SAMPLE, raw->misc);
    if (raw->type < TYPE_FIRST_OF_PERF && raw->source != NO_SOURCE) {
        const struct event_source *source = &events->sources.items[raw->source];
        record.event = &source->state->event;
        record.guest_pid = source->guest_pid;
        parse_trailer(raw, source->state, &record);
    }
    return record;
}

static bool add_side_band(struct producer *producer, struct batch *batch,
                          const struct raw_record *raw)
{
    struct description *description = producer->sequencer.description;
    struct record record = parse_origin(&description->events, raw);
    struct cursor body = raw_record_body(raw);
    if (!keep_bytes(producer, batch, raw) || !parse_side_band(raw, &body, &record, &batch->memory))
        return false;
    if (body.overrun) {
        note_damaged_record(&description->diagnostics, raw->type);
        return true;
    }
    if (record.type == RECORD_EXIT)
        deferred_chains_release_thread(&producer->deferred, record.task.tid);
    return vector_push(&batch->records, record);
}

static bool add_user_chain(struct producer *producer, const struct raw_record *raw)
{
    struct description *description = producer->sequencer.description;
    struct cursor body = raw_record_body(raw);
    uint64_t cookie = cursor_u64(&body), count = cursor_u64(&body);
    struct words chain = take_words(&body, count);
    if (body.overrun) {
        note_damaged_record(&description->diagnostics, raw->type);
        return true;
    }
    int32_t tid = parse_origin(&description->events, raw).tid;
    return deferred_chains_supply(&producer->deferred, tid, cookie, chain);
}

static bool add_released(struct producer *producer, struct batch *batch)
{
    struct record sample;
    if (!deferred_chains_take(&producer->deferred, &sample, &batch->memory, &batch->bytes,
                              &producer->sequencer.description->diagnostics))
        return false;
    hash_callers(&sample);
    return vector_push(&batch->records, sample);
}

static bool is_delivered(uint32_t type)
{
    return record_needs_order(type) || type == TYPE_BUILD_ID;
}

static bool add_record(struct producer *producer, struct batch *batch, const struct raw_record *raw)
{
    if (LIKELY(raw->type == PERF_RECORD_SAMPLE))
        return add_sample(producer, batch, raw);
    if (raw->type == TYPE_CALLCHAIN_DEFERRED)
        return add_user_chain(producer, raw);
    if (!is_delivered(raw->type) || raw->type == PERF_RECORD_LOST)
        losses_count_record(&producer->losses, producer->sequencer.description, raw);
    return !is_delivered(raw->type) || add_side_band(producer, batch, raw);
}

// A stream abridges by size alone, and may have left out more than bytes of the stack.
static bool read_what_is_needed(const struct producer *producer, struct batch *batch,
                                struct raw_record *raw, struct error *err)
{
    const struct events *events = &producer->sequencer.description->events;
    return raw->source == NO_SOURCE ||
           parse_sample(raw, &events->sources.items[raw->source].state->event, &(struct record){0},
                        &(struct sample_extras){0}, &(struct sample_remainder){0}) ||
           abridged_sample_restore(raw, &batch->memory, err);
}

static bool is_full(const struct producer *producer, const struct batch *batch)
{
    return batch->records.count >= BATCH_RECORDS || batch->bytes >= BATCH_BYTES ||
           batch->windows.count >= BATCH_WINDOWS + 2 * producer->sequencer.strands.count;
}

static bool add_records(struct producer *producer, struct batch *batch, struct error *err)
{
    struct raw_record *raw = &producer->pending;
    while (!is_full(producer, batch)) {
        if (UNLIKELY(deferred_chains_has_released(&producer->deferred))) {
            if (!add_released(producer, batch))
                return fail_no_memory(err);
            continue;
        }
        enum read_step step =
            raw->type ? STEP_RECORD : sequencer_next(&producer->sequencer, raw, err);
        if (LIKELY(step == STEP_RECORD)) {
            if (UNLIKELY(raw->type >= TYPE_FIRST_OF_PERF && producer_awaits_reader(producer)))
                return true;
            if (UNLIKELY(raw->is_abridged) && !read_what_is_needed(producer, batch, raw, err))
                return false;
            if (!add_record(producer, batch, raw))
                return fail_no_memory(err);
        }
        raw->type = 0;
        if (UNLIKELY(step == STEP_END)) {
            deferred_chains_release_all(&producer->deferred);
            producer->ended = !deferred_chains_has_released(&producer->deferred);
        }
        if (UNLIKELY(step == STEP_FAILED || producer->ended ||
                     (step == STEP_IDLE && batch->records.count)))
            return step != STEP_FAILED;
    }
    return true;
}

bool producer_fill(struct producer *producer, struct batch *batch, struct error *err)
{
    batch_clear(batch);
    producer->batch_number++;
    if (!add_records(producer, batch, err))
        return false;
    if (!known_callers_number(&producer->callers, batch->records.items, batch->records.count))
        return fail_no_memory(err);
    if (producer->ended) // the memory is better spent on the closing tables
        known_callers_deinit(&producer->callers);
    return true;
}

bool producer_apply_pending(struct producer *producer, struct error *err)
{
    if (!producer_awaits_reader(producer))
        return true;
    bool ok = description_add_record(producer->sequencer.description, &producer->pending, err);
    producer->pending.type = 0;
    return ok;
}

bool producer_read_lead(struct producer *producer, struct error *err)
{
    struct raw_record *raw = &producer->pending;
    for (;; raw->type = 0) {
        enum read_step step = sequencer_next(&producer->sequencer, raw, err);
        if (step == STEP_IDLE)
            continue;
        if (step != STEP_RECORD) {
            raw->type = 0;
            return step == STEP_END;
        }
        if (is_delivered(raw->type))
            return true;
        if (!producer_awaits_reader(producer))
            losses_count_record(&producer->losses, producer->sequencer.description, raw);
        else if (!producer_apply_pending(producer, err))
            return false;
    }
}
