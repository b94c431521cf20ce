#include "export/waits/sched_events.h"

#include "base/containers/hash.h"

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

static enum sched_role role_of(const struct event *event, const char *name)
{
    if (event->type != PERF_TYPE_TRACEPOINT)
        return event_is_traced(event) ? ROLE_LEAVES : ROLE_NONE;
    return strcmp(name, "sched:sched_switch") == 0   ? ROLE_SWITCHES
           : strcmp(name, "sched:sched_waking") == 0 ? ROLE_WAKES
           : strcmp(name, "sched:sched_wakeup") == 0 ? ROLE_READIES
                                                     : ROLE_NONE;
}

static bool decide_role(struct sched_event *decided, const struct reader *reader,
                        const struct event *event)
{
    struct traced_event traced;
    bool ok = traced_event_init(&traced, reader, event);
    if (ok) {
        decided->role = role_of(event, traced.name);
        bool switches = decided->role == ROLE_SWITCHES;
        decided->flags = traced_event_field(&traced, "common_flags");
        decided->own = traced_event_field(&traced, switches ? "prev_pid" : "common_pid");
        decided->subject = traced_event_field(&traced, switches ? "prev_pid" : "pid");
        decided->name = traced_event_field(&traced, "comm");
        decided->state = traced_event_field(&traced, "prev_state");
        decided->next = traced_event_field(&traced, "next_pid");
        read_letters(decided, traced.format);
    }
    traced_event_deinit(&traced);
    return ok;
}

static int64_t read_field(const struct trace_field *field, struct cursor payload, bool *missing)
{
    int64_t value = 0;
    *missing |= !trace_field_number(field, payload, &value);
    return value;
}

static uint64_t hash_name(const struct trace_field *field, struct cursor payload)
{
    struct cursor name = trace_field_bytes(field, payload);
    size_t size = cursor_left(&name);
    return size ? hash_bytes(name.at, strnlen((const char *)name.at, size), 0) : 0;
}

static struct sched_sample read_payload(const struct sched_event *event, struct cursor payload)
{
    struct sched_sample sample = {.role = event->role};
    bool missing = false;
    sample.own = (int32_t)read_field(&event->own, payload, &(bool){false});
    sample.subject = (int32_t)read_field(&event->subject, payload, &missing);
    if (event->role != ROLE_SWITCHES) {
        sample.in_interrupt = read_field(&event->flags, payload, &missing) & FLAGS_OF_INTERRUPTS;
        sample.name_hash = hash_name(&event->name, payload);
        return missing ? (struct sched_sample){.role = ROLE_NONE} : sample;
    }
    sample.next = (int32_t)read_field(&event->next, payload, &missing);
    sample.state = decode_state(event, read_field(&event->state, payload, &missing));
    return missing ? (struct sched_sample){.role = ROLE_LEAVES} : sample;
}

bool sched_events_read(struct sched_events *events, const struct reader *reader,
                       const struct record *record, struct sched_sample *sample, struct error *err)
{
    while (events->by_index.count <= record->event->index)
        if (!vector_push(&events->by_index, (struct sched_event){0}))
            return fail_no_memory(err);
    struct sched_event *event = &events->by_index.items[record->event->index];
    if (event->role == ROLE_UNDECIDED && !decide_role(event, reader, record->event))
        return fail_no_memory(err);
    bool has_payload = event->role != ROLE_NONE && event->role != ROLE_LEAVES;
    *sample = has_payload ? read_payload(event, payload_of(record))
                          : (struct sched_sample){.role = event->role};
    return true;
}

void sched_events_deinit(struct sched_events *events)
{
    vector_free(&events->by_index);
}
