#include "export/sched_events.h"

#include "perfdata/tracepoint/tracepoint.h"

#include <linux/perf_event.h>

enum {
    FLAGS_OF_INTERRUPTS = 0x08 | 0x10 | 0x40, // in common_flags: hard, soft, non-maskable
};

const char *wait_state_name(enum wait_state state)
{
    static const char *const names[] = {
        [STATE_BLOCKED] = "blocked",   [STATE_PREEMPTED] = "preempted",
        [STATE_SLEEPING] = "sleeping", [STATE_UNINTERRUPTIBLE] = "uninterruptible",
        [STATE_STOPPED] = "stopped",   [STATE_TRACED] = "traced",
        [STATE_PARKED] = "parked",     [STATE_IDLE] = "idle",
        [STATE_DEAD] = "dead",
    };
    return names[state];
}

// The bits have moved between kernels, but `print fmt` lists them: { 0x0002, "D" }. The bit that
// marks a preemption is in no such pair.
static void read_letters(struct sched_event *event, const char *format)
{
    bool listed = false;
    for (const char *at = strstr(format, "print fmt:"); at && (at = strchr(at, '{'));) {
        char *end;
        uint64_t bit = strtoull(++at, &end, 0);
        end += strspn(end, "UL ,");
        if (__builtin_popcountll(bit) == 1 && bit < 1U << STATE_BITS && end[0] == '"') {
            event->letters[__builtin_ctzll(bit)] = end[1];
            listed = true;
        }
    }
    if (!listed)
        strcpy(event->letters, "SDTtXZPI"); // as since Linux 4.14
}

static enum wait_state state_of_letter(char letter)
{
    switch (letter) {
    case 'S':
        return STATE_SLEEPING;
    case 'D':
        return STATE_UNINTERRUPTIBLE;
    case 'T':
        return STATE_STOPPED;
    case 't':
        return STATE_TRACED;
    case 'P':
        return STATE_PARKED;
    case 'I':
    case 'N':
        return STATE_IDLE;
    case 'X':
    case 'x':
    case 'Z':
        return STATE_DEAD;
    default:
        return STATE_BLOCKED;
    }
}

// Old kernels give several bits. The highest that has a word decides: D|K is uninterruptible, and
// D|N idle.
static enum wait_state decode_state(const struct sched_event *event, uint64_t bits)
{
    enum wait_state state = STATE_PREEMPTED;
    for (bits &= (1U << STATE_BITS) - 1; bits; bits &= bits - 1) {
        char letter = event->letters[__builtin_ctzll(bits)];
        if (letter && (state == STATE_PREEMPTED || state_of_letter(letter) != STATE_BLOCKED))
            state = state_of_letter(letter);
    }
    return state;
}

static struct sched_field find_field(const struct trace_layout *layout, const char *name)
{
    vector_each (field, &layout->fields)
        if (field->contents == CONTAINS_NUMBER && strcmp(field->name, name) == 0)
            return (struct sched_field){field->offset, field->size};
    return (struct sched_field){0};
}

static bool find_fields(struct sched_event *event, const struct trace_format *format,
                        unsigned long_size)
{
    struct trace_layout layout = {0};
    struct arena names = {0};
    bool ok = trace_layout_parse(&layout, format, long_size, &names);
    event->flags = find_field(&layout, "common_flags");
    event->subject = find_field(&layout, event->role == ROLE_WAKES ? "pid" : "prev_pid");
    event->state = find_field(&layout, "prev_state");
    event->next = find_field(&layout, "next_pid");
    read_letters(event, (const char *)format->text.at);
    vector_free(&layout.fields);
    arena_deinit(&names);
    return ok;
}

// An event's name may go on with modifiers or terms.
static bool is_called(const char *name, const char *tracepoint)
{
    size_t length = strlen(tracepoint);
    return strncmp(name, tracepoint, length) == 0 && strchr(":/", name[length]);
}

static bool decide_role(struct sched_event *decided, const struct event *event,
                        const struct trace_formats *formats)
{
    decided->role = ROLE_NONE;
    if (event->type == PERF_TYPE_SOFTWARE && event->config == PERF_COUNT_SW_CONTEXT_SWITCHES)
        decided->role = ROLE_LEAVES;
    if (event->type != PERF_TYPE_TRACEPOINT)
        return true;
    const struct trace_format *format = trace_formats_find(formats, event->config);
    const char *name = format ? format->name : event->name;
    if (is_called(name, "sched:sched_switch"))
        decided->role = ROLE_SWITCHES;
    else if (is_called(name, "sched:sched_waking") || is_called(name, "sched:sched_wakeup"))
        decided->role = ROLE_WAKES;
    return decided->role == ROLE_NONE || !format ||
           find_fields(decided, format, formats->long_size);
}

static uint64_t read_field(struct sched_field field, struct cursor payload, bool *missing)
{
    cursor_take(&payload, field.offset);
    uint64_t value = cursor_unsigned(&payload, field.size);
    *missing |= !field.size || payload.overrun;
    return value;
}

static struct sched_sample read_payload(const struct sched_event *event, struct cursor payload)
{
    struct sched_sample sample = {.role = event->role};
    bool missing = false;
    sample.subject = (int32_t)read_field(event->subject, payload, &missing);
    if (event->role == ROLE_WAKES) {
        sample.in_interrupt = read_field(event->flags, payload, &missing) & FLAGS_OF_INTERRUPTS;
        return missing ? (struct sched_sample){.role = ROLE_NONE} : sample;
    }
    sample.next = (int32_t)read_field(event->next, payload, &missing);
    sample.state = decode_state(event, read_field(event->state, payload, &missing));
    return missing ? (struct sched_sample){.role = ROLE_LEAVES} : sample;
}

bool sched_events_read(struct sched_events *events, const struct reader *reader,
                       const struct record *record, struct sched_sample *sample, struct error *err)
{
    while (events->by_index.count <= record->event->index)
        if (!vector_push(&events->by_index, (struct sched_event){0}))
            return fail_no_memory(err);
    struct sched_event *event = &events->by_index.items[record->event->index];
    if (event->role == ROLE_UNDECIDED &&
        !decide_role(event, record->event, reader_trace_formats(reader)))
        return fail_no_memory(err);

    const struct sample_extras *extras = record->sample.extras;
    if (event->role == ROLE_SWITCHES || event->role == ROLE_WAKES)
        *sample = read_payload(
            event, extras && cursor_left(&extras->raw) ? extras->raw : cursor_over("", 0, false));
    else
        *sample = (struct sched_sample){.role = event->role};
    return true;
}

void sched_events_deinit(struct sched_events *events)
{
    vector_free(&events->by_index);
}
