#include "perfdata/records/events.h"

#include "perfdata/records/event_names.h"
#include "perfdata/records/off_cpu.h"

#include <time.h>

enum {
    MAX_EVENTS = 65536, // all of a kernel's tracepoints are a few thousand
    MAX_IDS = 1 << 24,  // each was an open file descriptor of perf's
};

// Positions among the bit-fields of perf_event_attr.
enum {
    FLAG_INHERIT = 1,
    FLAG_EXCLUDE_USER = 4,
    FLAG_EXCLUDE_KERNEL = 5,
    FLAG_EXCLUDE_HYPERVISOR = 6,
    FLAG_FREQUENCY = 10,
    FLAG_PRECISE_IP = 15,
    FLAG_SAMPLE_ID_ALL = 18,
    FLAG_EXCLUDE_HOST = 19,
    FLAG_EXCLUDE_GUEST = 20,
    FLAG_EXCLUDE_CALLCHAIN_USER = 22,
    FLAG_COMM_EXEC = 24,
    FLAG_USE_CLOCKID = 25,
};

enum {
    ID_FIELDS = PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER,
    TRAILER_FIELDS =
        ID_FIELDS | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU,
    PLAIN_FIELDS = TRAILER_FIELDS | PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ |
                   PERF_SAMPLE_CALLCHAIN,
};

// The size of those of these one-word fields that the event samples.
static size_t size_of_fields(const struct event *event, uint64_t fields)
{
    return sizeof(uint64_t) * __builtin_popcountll(event->sample_type & fields);
}

// Fields past the end of a short attr read as zeros, which is what they mean.
static void parse_attr(struct cursor c, struct perf_event_attr *attr)
{
    *attr = (struct perf_event_attr){.type = cursor_u32(&c)};
    attr->size = cursor_u32(&c);
    attr->config = cursor_u64(&c);
    attr->sample_period = cursor_u64(&c);
    attr->sample_type = cursor_u64(&c);
    attr->read_format = cursor_u64(&c);
    uint64_t flags = cursor_u64(&c);
    attr->wakeup_events = cursor_u32(&c);
    attr->bp_type = cursor_u32(&c);
    attr->bp_addr = cursor_u64(&c);
    attr->bp_len = cursor_u64(&c);
    attr->branch_sample_type = cursor_u64(&c);
    attr->sample_regs_user = cursor_u64(&c);
    attr->sample_stack_user = cursor_u32(&c);
    attr->clockid = (int32_t)cursor_u32(&c);
    attr->sample_regs_intr = cursor_u64(&c);
    attr->aux_watermark = cursor_u32(&c);
    attr->sample_max_stack = cursor_u16(&c);

    bool big = cursor_is_big_endian(&c);
    attr->inherit = bit_field(flags, FLAG_INHERIT, 1, big) & 1;
    attr->exclude_user = bit_field(flags, FLAG_EXCLUDE_USER, 1, big) & 1;
    attr->exclude_kernel = bit_field(flags, FLAG_EXCLUDE_KERNEL, 1, big) & 1;
    attr->exclude_hv = bit_field(flags, FLAG_EXCLUDE_HYPERVISOR, 1, big) & 1;
    attr->freq = bit_field(flags, FLAG_FREQUENCY, 1, big) & 1;
    attr->precise_ip = bit_field(flags, FLAG_PRECISE_IP, 2, big) & 3;
    attr->sample_id_all = bit_field(flags, FLAG_SAMPLE_ID_ALL, 1, big) & 1;
    attr->exclude_host = bit_field(flags, FLAG_EXCLUDE_HOST, 1, big) & 1;
    attr->exclude_guest = bit_field(flags, FLAG_EXCLUDE_GUEST, 1, big) & 1;
    attr->exclude_callchain_user = bit_field(flags, FLAG_EXCLUDE_CALLCHAIN_USER, 1, big) & 1;
    attr->comm_exec = bit_field(flags, FLAG_COMM_EXEC, 1, big) & 1;
    attr->use_clockid = bit_field(flags, FLAG_USE_CLOCKID, 1, big) & 1;
}

static bool is_software(const struct event *event, uint64_t config)
{
    return event->type == PERF_TYPE_SOFTWARE && event->config == config;
}

static void describe(struct event_state *state, const struct perf_event_attr *attr)
{
    struct event *event = &state->event;
    *event = (struct event){
        .type = attr->type,
        .config = attr->config,
        .sample_type = attr->sample_type,
        .read_format = attr->read_format,
        .branch_sample_type = attr->branch_sample_type,
        .sample_regs_user = attr->sample_regs_user,
        .sample_regs_intr = attr->sample_regs_intr,
        .sample_period = attr->sample_period,
        .sample_stack_user = attr->sample_stack_user,
        .sample_max_stack = attr->sample_max_stack,
        .uses_frequency = attr->freq,
        .sample_id_all = attr->sample_id_all,
        .comm_exec = attr->comm_exec,
        .is_precise = attr->precise_ip,
        .exclude_kernel = attr->exclude_kernel,
        .exclude_callchain_user = attr->exclude_callchain_user,
        .uses_monotonic_clock = attr->use_clockid && attr->clockid == CLOCK_MONOTONIC,
    };
    event->is_dummy = is_software(event, PERF_COUNT_SW_DUMMY);
    event->address_is_data = is_software(event, PERF_COUNT_SW_PAGE_FAULTS) ||
                             is_software(event, PERF_COUNT_SW_PAGE_FAULTS_MIN) ||
                             is_software(event, PERF_COUNT_SW_PAGE_FAULTS_MAJ);
    // Every branch is sampled only in a branch trace: Intel BTS, or one that perf inject decoded.
    event->address_is_code = attr->type == PERF_TYPE_HARDWARE &&
                             (uint32_t)attr->config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS &&
                             !attr->freq && attr->sample_period == 1;

    state->inherit = attr->inherit;
    state->exclude_user = attr->exclude_user;
    state->scale = 1;
    state->has_extras = attr->sample_type & ~(uint64_t)PLAIN_FIELDS;
    state->time_in_sample =
        size_of_fields(event, PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID);
    state->trailer_size = attr->sample_id_all ? size_of_fields(event, TRAILER_FIELDS) : 0;
}

// An id that was given before passes to this event.
static bool add_source(struct events *events, struct event_state *state, uint64_t id)
{
    uint64_t known = hash_table_number(&events->source_by_id, id);
    if (known) {
        events->sources.items[known].state = state;
        return true;
    }
    return vector_push(&events->sources, (struct event_source){.state = state}) &&
           hash_table_add_number(&events->source_by_id, id, events->sources.count - 1);
}

bool events_add_ids(struct events *events, struct event_state *state, struct cursor ids,
                    const char *name, struct error *err)
{
    if (events->sources.count + cursor_left(&ids) / sizeof(uint64_t) > MAX_IDS)
        return FAIL(err, ERROR_INPUT, "%s: has more than the limit of %d event ids", name, MAX_IDS);
    while (cursor_left(&ids) >= sizeof(uint64_t))
        if (!add_source(events, state, cursor_u64(&ids)))
            return fail_no_memory(err);
    return true;
}

static bool add_event(struct events *events, struct cursor attr_bytes)
{
    struct event_state *state = arena_allocate(&events->memory, sizeof *state);
    if (!state)
        return false;
    struct perf_event_attr attr;
    parse_attr(attr_bytes, &attr);
    describe(state, &attr);
    state->event.index = (uint32_t)events->list.count;
    state->event.name = event_default_name(&attr, &events->memory);
    if (!state->event.name || !events_update_unit(events, state))
        return false;

    if (!events->sources.count &&
        !vector_push(&events->sources, (struct event_source){.state = state}))
        return false;
    events->ids_matter |= events->list.count > 0;
    return vector_push(&events->list, &state->event);
}

bool events_add(struct events *events, struct cursor attr, struct cursor ids, const char *name,
                struct error *err)
{
    if (events->list.count == MAX_EVENTS)
        return FAIL(err, ERROR_INPUT, "%s: has more than the limit of %d events", name, MAX_EVENTS);
    if (events->list.count && !(events->list.items[0]->sample_type & ID_FIELDS))
        return FAIL(err, ERROR_INPUT,
                    "%s: has several events, but its samples carry no id to tell them apart", name);
    if (!add_event(events, attr))
        return fail_no_memory(err);
    return events_add_ids(events, events_at(events, events->list.count - 1), ids, name, err);
}

void events_deinit(struct events *events)
{
    vector_free(&events->list);
    vector_free(&events->sources);
    hash_table_deinit(&events->source_by_id);
    arena_deinit(&events->memory);
}

struct event_source *events_find_source(const struct events *events, uint64_t id)
{
    uint64_t index = hash_table_number(&events->source_by_id, id);
    return index ? &events->sources.items[index] : NULL;
}

// 0 where the offset, which may have wrapped, is outside the body.
static inline uint64_t word_at(const struct raw_record *record, size_t offset)
{
    struct cursor c = raw_record_body(record);
    cursor_take(&c, offset);
    return cursor_u64(&c);
}

// All events keep the id in the same place, so the first one's layout finds it.
static uint64_t read_id(const struct event *first, const struct raw_record *record)
{
    bool is_sample = record->type == PERF_RECORD_SAMPLE;
    if (!(first->sample_type & ID_FIELDS) || (!is_sample && !first->sample_id_all))
        return 0;
    if (first->sample_type & PERF_SAMPLE_IDENTIFIER)
        return word_at(record, is_sample ? 0 : record->size - sizeof(uint64_t));
    if (is_sample)
        return word_at(record, size_of_fields(first, PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                                                         PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR));
    return word_at(record, record->size - size_of_fields(first, PERF_SAMPLE_ID | PERF_SAMPLE_CPU |
                                                                    PERF_SAMPLE_STREAM_ID));
}

// A record that perf made up has id 0. Any other is of use even if its event is unknown, but a
// sample is not.
static uint32_t find_source(const struct events *events, const struct raw_record *record)
{
    uint64_t id = read_id(events->list.items[0], record);
    uint32_t source = id ? (uint32_t)hash_table_number(&events->source_by_id, id) : 0;
    bool is_stray = id && !source && events->list.count > 1 && record->type == PERF_RECORD_SAMPLE;
    return is_stray ? NO_SOURCE : source;
}

void events_identify(const struct events *events, struct raw_record *record)
{
    record->time = 0;
    record->source = events->ids_matter   ? find_source(events, record)
                     : events->list.count ? 0
                                          : NO_SOURCE;
    if (UNLIKELY(record->source == NO_SOURCE))
        return;
    const struct event_state *state = events->sources.items[record->source].state;
    if (!(state->event.sample_type & PERF_SAMPLE_TIME))
        return;
    uint64_t time = 0;
    if (LIKELY(record->type == PERF_RECORD_SAMPLE))
        time = word_at(record, state->time_in_sample);
    else if (state->trailer_size && state->trailer_size <= record->size)
        time = word_at(record, record->size - state->trailer_size +
                                   size_of_fields(&state->event, PERF_SAMPLE_TID));
    if (UNLIKELY(time_is_made_up(time)))
        time = record->type == PERF_RECORD_SAMPLE && time != UINT64_MAX ? TIME_LAST : 0;
    record->time = time;
}

bool events_rename(struct events *events, struct event_state *state, const char *name)
{
    if (state->sampled || !*name)
        return true;
    if (!(name = arena_copy_string(&events->memory, name)))
        return false;
    state->event.name = name;
    state->has_recorded_name = true;
    state->event.is_off_cpu = has_prefix(name, OFF_CPU_EVENT_NAME);
    return events_update_unit(events, state);
}

bool events_update_unit(struct events *events, struct event_state *state)
{
    struct event *event = &state->event;
    if (state->sampled)
        return true;
    const char *unit = state->recorded_unit;
    if (is_software(event, PERF_COUNT_SW_CPU_CLOCK) ||
        is_software(event, PERF_COUNT_SW_TASK_CLOCK) || event->is_off_cpu)
        unit = "nanoseconds";
    else if (!unit || !*unit)
        unit = "events";
    else if (state->scale != 1 &&
             !(unit = arena_format(&events->memory, "%g %s", state->scale, unit)))
        return false;
    event->unit = unit;
    return true;
}
