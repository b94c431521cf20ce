// A sample holds the fields of its event's sample_type, in the order of perf_event_open(2), which
// is not the order of their bits.
#include "perfdata/records/parse.h"

enum {
    BRANCH_WORDS = 3,
    REGISTERS_HAVE_SIMD = 4, // a bit of the ABI word
};

static void put_word(struct words words, size_t index, uint64_t word)
{
    memcpy((unsigned char *)words.bytes + index * sizeof word, &word, sizeof word);
}

static void swap_words(struct words words)
{
    for (size_t i = 0; i < words.count; i++)
        put_word(words, i, __builtin_bswap64(words_at(words, i)));
}

struct words take_words(struct cursor *c, uint64_t count)
{
    struct words words = {.bytes = cursor_take_array(c, count, sizeof(uint64_t))};
    words.count = words.bytes ? count : 0;
    if (UNLIKELY(c->swap))
        swap_words(words);
    return words;
}

static inline uint64_t take_if(struct cursor *c, uint64_t sampled, uint64_t otherwise)
{
    return sampled ? cursor_u64(c) : otherwise;
}

static struct cursor take_counters(struct cursor *c, uint64_t format)
{
    size_t times = __builtin_popcountll(
        format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
    size_t words_each = 1 + __builtin_popcountll(format & (PERF_FORMAT_ID | READ_FORMAT_LOST));
    struct cursor counters = *c;
    uint64_t count = take_if(c, format & PERF_FORMAT_GROUP, 1);
    cursor_take_array(c, times, sizeof(uint64_t));
    cursor_take_array(c, count, words_each * sizeof(uint64_t));
    counters.end = c->at;
    return counters;
}

// Lays the bit-fields of perf_branch_entry out as a little-endian compiler does.
static uint64_t mirror_branch_flags(uint64_t flags)
{
    // mispred, predicted, in_tx, abort, cycles, type, spec, new_type, priv
    static const unsigned widths[] = {1, 1, 1, 1, 16, 4, 2, 4, 3};
    uint64_t mirrored = 0;
    for (unsigned i = 0, at = 0; i < COUNT_OF(widths); at += widths[i++])
        mirrored |= bit_field(flags, at, widths[i], true) << at;
    return mirrored;
}

static struct words take_branches(struct cursor *c, uint64_t branch_type)
{
    uint64_t count = min_u64(cursor_u64(c), UINT32_MAX);
    take_if(c, branch_type & PERF_SAMPLE_BRANCH_HW_INDEX, 0);
    struct words branches = take_words(c, count * BRANCH_WORDS);
    if (cursor_is_big_endian(c))
        for (size_t i = BRANCH_WORDS - 1; i < branches.count; i += BRANCH_WORDS)
            put_word(branches, i, mirror_branch_flags(words_at(branches, i)));
    if (branch_type & BRANCH_SAMPLE_COUNTERS)
        cursor_take_array(c, count, sizeof(uint64_t));
    return branches;
}

static struct registers take_registers(struct cursor *c, uint64_t mask)
{
    uint64_t abi = cursor_u64(c);
    struct registers registers = {abi & ~(uint64_t)REGISTERS_HAVE_SIMD,
                                  take_words(c, abi ? __builtin_popcountll(mask) : 0)};
    if (UNLIKELY(abi & REGISTERS_HAVE_SIMD)) {
        // The number of vector registers and the words in each, then the same for predicates.
        uint64_t shape[4];
        for (size_t i = 0; i < COUNT_OF(shape); i++)
            shape[i] = min_u64(cursor_u64(c), UINT16_MAX);
        cursor_take_array(c, shape[0] * shape[1] + shape[2] * shape[3], sizeof(uint64_t));
    }
    return registers;
}

// The copy has the size that was asked for, and is followed by how much of it the kernel filled.
static struct cursor take_stack(struct cursor *c)
{
    uint64_t size = cursor_u64(c);
    struct cursor copy = cursor_split(c, size);
    struct cursor valid = cursor_split(&copy, take_if(c, size, 0));
    c->overrun |= valid.overrun;
    return valid;
}

// The same where the sample's middle is unread. That must lie inside the copy.
static void take_abridged_stack(struct cursor *c, struct sample_extras *extras)
{
    uint64_t size = cursor_u64(c);
    struct cursor head;
    struct unread_bytes middle = abridged_take(c, &head);
    uint64_t before_tail = cursor_left(&head) + middle.size;
    cursor_take(c, size - before_tail);
    uint64_t valid = cursor_u64(c);
    c->overrun |= size < before_tail || valid > size;
    extras->user_stack = cursor_split(&head, min_u64(valid, cursor_left(&head)));
    extras->unread_stack = middle;
    extras->unread_stack.size = valid - cursor_left(&extras->user_stack);
}

// Parses all that follows the chain. False if the sample is damaged.
static bool parse_extras(struct cursor c, const struct event *event, bool is_abridged,
                         struct sample_extras *extras, uint64_t *aux_size)
{
    uint64_t fields = event->sample_type;
    extras->raw = extras->user_stack = cursor_over("", 0, c.swap);
    if (fields & PERF_SAMPLE_RAW) {
        uint32_t size = cursor_u32(&c);
        extras->raw = cursor_split(&c, size);
    }
    if (fields & PERF_SAMPLE_BRANCH_STACK)
        extras->branches = take_branches(&c, event->branch_sample_type);
    if (fields & PERF_SAMPLE_REGS_USER)
        extras->user_registers = take_registers(&c, event->sample_regs_user);
    if (is_abridged)
        take_abridged_stack(&c, extras);
    else if (fields & PERF_SAMPLE_STACK_USER)
        extras->user_stack = take_stack(&c);
    extras->weight = take_if(&c, fields & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT), 0);
    if (fields & PERF_SAMPLE_WEIGHT_STRUCT) {
        extras->weight2 = (uint16_t)(extras->weight >> 32);
        extras->weight3 = (uint16_t)(extras->weight >> 48);
        extras->weight = (uint32_t)extras->weight;
    }
    extras->data_source = take_if(&c, fields & PERF_SAMPLE_DATA_SRC, DATA_SOURCE_NONE);
    extras->transaction = take_if(&c, fields & PERF_SAMPLE_TRANSACTION, 0);
    if (fields & PERF_SAMPLE_REGS_INTR)
        extras->interrupt_registers = take_registers(&c, event->sample_regs_intr);
    extras->physical_address = take_if(&c, fields & PERF_SAMPLE_PHYS_ADDR, 0);
    extras->cgroup = take_if(&c, fields & PERF_SAMPLE_CGROUP, 0);
    extras->data_page_size = take_if(&c, fields & PERF_SAMPLE_DATA_PAGE_SIZE, 0);
    extras->code_page_size = take_if(&c, fields & PERF_SAMPLE_CODE_PAGE_SIZE, 0);
    *aux_size = take_if(&c, fields & PERF_SAMPLE_AUX, 0);
    cursor_take(&c, *aux_size);
    return !c.overrun;
}

// The fields that a sample and a trailer have in the same order. Returns the address among them.
static inline uint64_t take_origin(struct cursor *c, uint64_t fields, struct record *record)
{
    if (fields & PERF_SAMPLE_TID) {
        record->pid = (int32_t)cursor_u32(c);
        record->tid = (int32_t)cursor_u32(c);
    }
    uint64_t time = take_if(c, fields & PERF_SAMPLE_TIME, TIME_UNKNOWN);
    record->time = time_is_made_up(time) ? TIME_UNKNOWN : time;
    uint64_t address = take_if(c, fields & PERF_SAMPLE_ADDR, 0);
    take_if(c, fields & PERF_SAMPLE_ID, 0);
    take_if(c, fields & PERF_SAMPLE_STREAM_ID, 0);
    if (fields & PERF_SAMPLE_CPU) {
        record->cpu = (int32_t)cursor_u32(c);
        cursor_u32(c);
    }
    return address;
}

static bool parse_fields(struct cursor c, const struct event *event, bool is_abridged,
                         struct record *record, struct sample_extras *extras,
                         struct sample_remainder *remainder)
{
    uint64_t fields = event->sample_type;
    take_if(&c, fields & PERF_SAMPLE_IDENTIFIER, 0);
    record->sample.ip = take_if(&c, fields & PERF_SAMPLE_IP, 0);
    uint64_t address = take_origin(&c, fields, record);
    record->sample.period = take_if(&c, fields & PERF_SAMPLE_PERIOD, event->sample_period);
    if (UNLIKELY(fields & PERF_SAMPLE_READ))
        remainder->counters = take_counters(&c, event->read_format);
    if (fields & PERF_SAMPLE_CALLCHAIN) {
        uint64_t count = cursor_u64(&c);
        record->sample.chain = take_words(&c, count);
    }
    record->sample.extras = extras;
    remainder->aux_size = 0;
    if (!extras)
        return !c.overrun;
    extras->address = address;
    return parse_extras(c, event, is_abridged, extras, &remainder->aux_size);
}

// Flattened, with a copy for each byte order, so that the cursor stays in registers and no field
// tests the order.
__attribute__((flatten)) bool parse_sample(const struct raw_record *raw, const struct event *event,
                                           struct record *record, struct sample_extras *extras,
                                           struct sample_remainder *remainder)
{
    if (UNLIKELY(raw->is_abridged) && !(event->sample_type & PERF_SAMPLE_STACK_USER))
        return false;
    if (UNLIKELY(raw->swap))
        return parse_fields(cursor_over(raw->body, raw->size, true), event, false, record, extras,
                            remainder);
    return parse_fields(cursor_over(raw->body, raw->size, false), event, raw->is_abridged, record,
                        extras, remainder);
}

void parse_trailer(const struct raw_record *raw, const struct event_state *state,
                   struct record *record)
{
    struct cursor c = raw_record_body(raw);
    if (state->trailer_size && cursor_take(&c, raw->size - state->trailer_size))
        take_origin(&c, state->event.sample_type & ~(uint64_t)PERF_SAMPLE_ADDR, record);
}
