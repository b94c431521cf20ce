#include "perfdata/records/off_cpu.h"

#include "perfdata/records/parse.h"

// Since perf 6.16 the sample's own fields tell of whoever ran the BPF program, and those of the
// thread that waited are in the payload.
static bool unpack_payload(struct record *record, struct sample_extras *extras)
{
    struct cursor payload = extras->raw;
    record->pid = (int32_t)cursor_u32(&payload);
    record->tid = (int32_t)cursor_u32(&payload);
    record->mode = MODE_USER;
    record->sample.period = cursor_u64(&payload);
    record->sample.chain = take_words(&payload, cursor_u64(&payload));
    record->sample.ip = words_at(record->sample.chain, 1); // after the marker
    extras->cgroup = cursor_u64(&payload);
    extras->raw.end = extras->raw.at;
    return !payload.overrun;
}

bool off_cpu_unpack(struct record *record, struct sample_extras *extras)
{
    if (record->time == TIME_UNKNOWN)
        record->cpu = -1; // a sum is of no one CPU; perf writes 0
    return !extras || !cursor_left(&extras->raw) || unpack_payload(record, extras);
}
