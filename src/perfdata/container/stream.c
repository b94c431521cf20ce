#include "perfdata/container/stream.h"

#include "perfdata/container/abridged.h"

#include <linux/perf_event.h>
#include <zstd_errors.h>

// Against decompression bombs. Stack copies of 64 KB that differ in nothing but their time are the
// most that a real recording repeats, and they shrink some 2,000 times.
enum {
    MAX_INFLATION = 4096,
    FREE_INFLATION = 16 << 20,
};

// A read costs about as much as copying 4 KiB.
enum {
    LEAST_HEAD_SIZE = 1024,
    USUAL_HEAD_SIZE = 4096,
    LEAST_UNREAD_SIZE = 6144,
};

enum framing {
    FRAMING_WHOLE,
    FRAMING_PARTIAL,
    FRAMING_INVALID,
    FRAMING_INTERNAL, // a whole record that the stream itself must act on
    FRAMING_LONG,     // only the header of a record that no window need hold
    FRAMING_MAGIC,    // the start of a recording
};

struct stream stream_over(struct stream_spec spec)
{
    return (struct stream){
        .spec = spec,
        .offset = spec.start,
        .read_size = WINDOW_SIZE,
        .inflation_allowance = FREE_INFLATION,
    };
}

void stream_deinit(struct stream *stream)
{
    window_release(stream->plain.window);
    window_release(stream->inflated.window);
    stream->plain = stream->inflated = (struct lane){0};
    ZSTD_freeDCtx(stream->zstd);
    stream->zstd = NULL;
    text_deinit(&stream->long_body);
    text_deinit(&stream->pieces);
}

static size_t lane_left(const struct lane *lane)
{
    return lane->filled - lane->taken;
}

// When the window is full, carries the start of a record at its end over to a new one.
static bool make_room(struct stream *stream, struct lane *lane, struct error *err)
{
    if (!interruption_check(stream->spec.interruption, err))
        return false;
    if (lane->window && lane->filled < WINDOW_SIZE)
        return true;
    struct lane fresh = {.window = window_take(stream->spec.windows), .filled = lane_left(lane)};
    if (!fresh.window)
        return fail_no_memory(err);
    if (lane->window)
        memcpy(fresh.window->bytes, lane->window->bytes + lane->taken, fresh.filled);
    window_release(lane->window);
    *lane = fresh;
    return true;
}

static inline enum framing cut_record(struct lane *lane, bool swap, struct raw_record *record)
{
    if (lane_left(lane) < RECORD_HEADER_SIZE)
        return FRAMING_PARTIAL;
    struct cursor c = cursor_over(lane->window->bytes + lane->taken, lane_left(lane), swap);
    uint32_t type = cursor_u32(&c);
    uint16_t misc = cursor_u16(&c), size = cursor_u16(&c);
    if (UNLIKELY(type >= TYPE_FIRST_OF_SIMPLEPERF)) {
        struct cursor header = cursor_over(c.at - RECORD_HEADER_SIZE, RECORD_HEADER_SIZE, swap);
        if (cursor_u64(&header) == RECORDING_MAGIC)
            return FRAMING_MAGIC;
        if (misc && type_is_simpleperfs(type)) {
            lane->taken += RECORD_HEADER_SIZE;
            *record = (struct raw_record){
                .type = type, .size = ((uint32_t)misc << 16 | size) - RECORD_HEADER_SIZE};
            return FRAMING_LONG;
        }
    }
    if (UNLIKELY(size < RECORD_HEADER_SIZE || !type))
        return FRAMING_INVALID;
    if (UNLIKELY(size > lane_left(lane)))
        return FRAMING_PARTIAL;
    lane->taken += size;
    *record = (struct raw_record){
        .body = c.at,
        .window = lane->window,
        .type = type,
        .size = size - RECORD_HEADER_SIZE,
        .misc = misc,
        .swap = swap,
    };
    return FRAMING_WHOLE;
}

static enum read_step end(struct stream *stream, enum stream_flaw flaw)
{
    stream->ended = true;
    stream->flaw = flaw;
    stream->flaw_offset = stream->offset - lane_left(&stream->plain);
    stream_deinit(stream);
    return STEP_END;
}

static enum read_step out_of_memory(struct error *err)
{
    fail_no_memory(err);
    return STEP_FAILED;
}

// With `perf record -o - 2>&1`, perf's closing message follows the last record.
static bool is_closing_message(const struct lane *lane)
{
    static const char start[] = "[ perf record:";
    return lane_left(lane) >= strlen(start) &&
           memcmp(lane->window->bytes + lane->taken, start, strlen(start)) == 0;
}

// Passes over the middle of the sample whose start is at hand. Returns how much of it is left to
// read.
static size_t abridge(struct stream *stream, size_t size)
{
    struct lane *lane = &stream->plain;
    size_t head = lane_left(lane), rest = size - head;
    if (rest < LEAST_UNREAD_SIZE + ABRIDGED_TAIL_SIZE || rest > stream->spec.end - stream->offset)
        return rest;
    abridged_sample_make(lane->window->bytes + lane->taken, head,
                         (struct unread_bytes){stream->spec.input, stream->offset, rest});
    stream->offset += rest - ABRIDGED_TAIL_SIZE;
    stream->next_is_abridged = true;
    return ABRIDGED_TAIL_SIZE;
}

// After a long sample, most likely another comes, so only its head is read. Else reads grow again.
static size_t plan_read(struct stream *stream)
{
    const struct lane *lane = &stream->plain;
    struct perf_event_header header;
    struct cursor at_hand = cursor_over(lane->window->bytes + lane->taken, lane_left(lane), false);
    cursor_copy(&at_hand, &header, sizeof header);
    if (!stream->spec.abridges || stream->next_is_abridged || header.type != PERF_RECORD_SAMPLE ||
        header.size < USUAL_HEAD_SIZE + LEAST_UNREAD_SIZE + ABRIDGED_TAIL_SIZE)
        return min_u64(2 * stream->read_size, WINDOW_SIZE);
    return USUAL_HEAD_SIZE + (lane_left(lane) < LEAST_HEAD_SIZE ? 0 : abridge(stream, header.size));
}

// The steps below give STEP_RECORD to mean that there may now be one.

static enum read_step read_more(struct stream *stream, struct error *err)
{
    struct lane *lane = &stream->plain;
    if (stream->offset == stream->spec.end) {
        bool cut = (lane_left(lane) && !is_closing_message(lane)) || lane_left(&stream->inflated) ||
                   stream->outside_left || stream->is_split;
        return end(stream, cut ? STREAM_CUT : STREAM_SOUND);
    }
    if (!make_room(stream, lane, err))
        return STEP_FAILED;

    stream->read_size = plan_read(stream);
    size_t wanted = min_u64(stream->read_size, WINDOW_SIZE - lane->filled);

    const struct input *input = stream->spec.input;
    unsigned char *room = lane->window->bytes + lane->filled;
    struct pipe_read got = {min_u64(wanted, stream->spec.end - stream->offset), false};
    if (input->is_pipe ? !input_read_pipe(input, room, got.size, &got, err)
                       : !input_read_at(input, room, got.size, stream->offset, err))
        return STEP_FAILED;
    lane->filled += got.size;
    stream->offset += got.size;
    if (got.ended)
        stream->spec.end = stream->offset;
    return got.size || got.ended ? STEP_RECORD : STEP_IDLE;
}

static enum read_step inflate_more(struct stream *stream, struct error *err)
{
    struct lane *lane = &stream->inflated;
    if (stream->payload_spent) {
        stream->inflating = false;
        return STEP_RECORD;
    }
    if (!make_room(stream, lane, err))
        return STEP_FAILED;

    ZSTD_outBuffer out = {lane->window->bytes, WINDOW_SIZE, lane->filled};
    size_t result = ZSTD_decompressStream(stream->zstd, &out, &stream->payload);
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        return out_of_memory(err);
    if (ZSTD_isError(result))
        return end(stream, ZSTD_getErrorCode(result) == ZSTD_error_prefix_unknown ? STREAM_HEADLESS
                                                                                  : STREAM_DAMAGED);
    if (out.pos - lane->filled > stream->inflation_allowance) {
        error_set(err, ERROR_INPUT,
                  "%s: compressed records grow to more than the limit of %d times their size",
                  stream->spec.input->name, MAX_INFLATION);
        return STEP_FAILED;
    }
    stream->inflation_allowance -= out.pos - lane->filled;
    lane->filled = out.pos;
    stream->payload_spent = stream->payload.pos == stream->payload.size && out.pos < out.size;
    return STEP_RECORD;
}

static enum read_step begin_payload(struct stream *stream, const struct raw_record *record,
                                    struct error *err)
{
    struct cursor payload = raw_record_body(record);
    if (record->type == TYPE_COMPRESSED2) {
        uint64_t size = cursor_u64(&payload);
        payload = cursor_split(&payload, size);
    }
    if (payload.overrun)
        return end(stream, STREAM_DAMAGED);
    if (!stream->zstd && !(stream->zstd = ZSTD_createDCtx()))
        return out_of_memory(err);
    stream->payload = (ZSTD_inBuffer){payload.at, cursor_left(&payload), 0};
    stream->inflation_allowance += (uint64_t)MAX_INFLATION * stream->payload.size;
    stream->inflating = true;
    stream->payload_spent = !stream->payload.size;
    return STEP_RECORD;
}

static enum read_step begin_long_body(struct stream *stream, uint32_t type, uint32_t size)
{
    stream->outside_left = size;
    stream->outside_type = type;
    text_clear(&stream->long_body);
    return size > MAX_LONG_RECORD_SIZE ? end(stream, STREAM_DAMAGED) : STEP_RECORD;
}

// Collects a long body, or passes over a hardware trace, which in a file need not even be read.
// While more of either is to come, the plain lane is left empty.
static void pass_outside(struct stream *stream)
{
    struct lane *lane = &stream->plain;
    size_t size = min_u64(stream->outside_left, lane_left(lane));
    if (size && stream->outside_type)
        text_append(&stream->long_body, lane->window->bytes + lane->taken, size);
    lane->taken += size;
    stream->outside_left -= size;
    if (!stream->outside_type && !stream->spec.input->is_pipe) {
        uint64_t unread = min_u64(stream->outside_left, stream->spec.end - stream->offset);
        stream->offset += unread;
        stream->outside_left -= unread;
    }
}

// Has a size, and the data after it. simpleperf once gave such a record perf's type, whose own has
// no more than the size and some padding.
static bool has_tracing_data_inside(const struct raw_record *record)
{
    return record->type == TYPE_STORED_TRACING_DATA ||
           (record->type == TYPE_TRACING_DATA && record->size > sizeof(uint64_t));
}

static enum read_step give(struct raw_record *record, uint32_t type, struct cursor body)
{
    if (type == TYPE_STORED_TRACING_DATA) {
        type = TYPE_TRACING_DATA;
        body = cursor_split(&body, cursor_u32(&body));
    }
    *record = (struct raw_record){
        .body = body.at, .type = type, .size = (uint32_t)cursor_left(&body), .swap = body.swap};
    return STEP_RECORD;
}

static struct cursor over_text(const struct stream *stream, const struct text *text)
{
    return cursor_over(text_string(text), text->length, stream->spec.swap);
}

static enum read_step give_long_body(struct stream *stream, struct raw_record *record,
                                     struct error *err)
{
    uint32_t type = stream->outside_type;
    stream->outside_type = 0;
    return stream->long_body.failed ? out_of_memory(err)
                                    : give(record, type, over_text(stream, &stream->long_body));
}

static enum read_step add_piece(struct stream *stream, const struct raw_record *record,
                                struct error *err)
{
    if (!stream->is_split)
        text_clear(&stream->pieces);
    stream->is_split = true;
    if (stream->pieces.length + record->size > MAX_LONG_RECORD_SIZE)
        return end(stream, STREAM_DAMAGED);
    text_append(&stream->pieces, record->body, record->size);
    return stream->pieces.failed ? out_of_memory(err) : STEP_RECORD;
}

// The pieces hold a header too. Only simpleperf's own records can be long enough to be split.
static enum read_step give_pieces(struct stream *stream, struct raw_record *record)
{
    struct cursor whole = over_text(stream, &stream->pieces);
    uint32_t type = cursor_u32(&whole), size = (uint32_t)cursor_u16(&whole) << 16;
    size |= cursor_u16(&whole);
    if (!stream->is_split || type < TYPE_FIRST_OF_SIMPLEPERF || size != stream->pieces.length)
        return end(stream, STREAM_DAMAGED);
    stream->is_split = false;
    return give(record, type, whole);
}

// Whether the record is about the bytes themselves.
static bool is_framing(uint32_t type)
{
    return type >= TYPE_FIRST_OF_PERF &&
           (type == TYPE_COMPRESSED || type == TYPE_COMPRESSED2 || type == TYPE_TRACING_DATA ||
            type == TYPE_AUXTRACE || type == TYPE_SPLIT || type == TYPE_SPLIT_END ||
            type == TYPE_STORED_TRACING_DATA);
}

static inline enum framing cut_next(struct stream *stream, struct raw_record *record)
{
    struct lane *lane = stream->inflating ? &stream->inflated : &stream->plain;
    enum framing framing = cut_record(lane, stream->spec.swap, record);
    if (UNLIKELY(framing != FRAMING_WHOLE))
        return framing;
    if (UNLIKELY(is_framing(record->type)))
        return FRAMING_INTERNAL;
    stream->position += RECORD_HEADER_SIZE + record->size;
    return FRAMING_WHOLE;
}

// All but the usual case, kept apart so that the usual one saves no registers.
static NOT_INLINED enum read_step work_toward_record(struct stream *stream, enum framing framing,
                                                     struct raw_record *record, struct error *err)
{
    for (; framing != FRAMING_WHOLE; framing = cut_next(stream, record)) {
        enum read_step step;
        if (stream->ended) {
            step = STEP_END;
        } else if (framing == FRAMING_PARTIAL) {
            step = stream->inflating ? inflate_more(stream, err) : read_more(stream, err);
        } else if (framing == FRAMING_INTERNAL && record->type == TYPE_SPLIT) {
            step = add_piece(stream, record, err);
        } else if (framing == FRAMING_INTERNAL && record->type == TYPE_SPLIT_END) {
            return give_pieces(stream, record);
        } else if (framing == FRAMING_INTERNAL && has_tracing_data_inside(record)) {
            return give(record, TYPE_STORED_TRACING_DATA, raw_record_body(record));
        } else if (framing == FRAMING_INVALID || stream->inflating) { // none below is compressed
            step = end(stream, STREAM_DAMAGED);
        } else if (framing == FRAMING_MAGIC) {
            step = end(stream, STREAM_FOLLOWED);
        } else if (framing == FRAMING_LONG) {
            step = begin_long_body(stream, record->type, record->size);
        } else if (record->type == TYPE_AUXTRACE) {
            struct cursor body = raw_record_body(record);
            stream->outside_left = cursor_u64(&body);
            pass_outside(stream);
            return STEP_RECORD;
        } else if (record->type == TYPE_TRACING_DATA) {
            struct cursor body = raw_record_body(record);
            step = begin_long_body(stream, record->type, cursor_u32(&body));
        } else {
            step = begin_payload(stream, record, err);
        }
        if (step != STEP_RECORD)
            return step;
        pass_outside(stream);
        if (stream->outside_type && !stream->outside_left)
            return give_long_body(stream, record, err);
    }
    record->is_abridged = stream->next_is_abridged;
    stream->next_is_abridged = false;
    return STEP_RECORD;
}

enum read_step stream_next(struct stream *stream, struct raw_record *record, struct error *err)
{
    enum framing framing = cut_next(stream, record);
    return LIKELY(framing == FRAMING_WHOLE) ? STEP_RECORD
                                            : work_toward_record(stream, framing, record, err);
}
