#include "export/fingerprint.h"

#include "base/containers/hash.h"
#include "base/utf8.h"

#include <inttypes.h>
#include <stdio.h>

static uint64_t hash_sample(const struct record *record)
{
    const struct event *event = record->event;
    const struct sample_extras *extras = record->sample.extras;
    uint64_t hash = fingerprint_mix(record->sample.callers_hash, event->config);
    hash = fingerprint_mix(hash, pack_u32(event->type, record->cpu));
    if (!extras)
        return hash;
    hash = fingerprint_mix(fingerprint_mix(hash, extras->address), extras->weight);
    size_t size = cursor_left(&extras->raw);
    return size ? hash_bytes(extras->raw.at, size, hash) : hash;
}

static uint64_t hash_mapping(const struct mapping *mapping)
{
    uint64_t hash = fingerprint_mix(hash_string(mapping->path, mapping->start), mapping->offset);
    return hash_bytes(mapping->build_id.bytes, mapping->build_id.size, hash);
}

static uint64_t hash_body(const struct record *record)
{
    switch (record->type) {
    case RECORD_SAMPLE:
        return hash_sample(record);
    case RECORD_MMAP:
        return hash_mapping(record->mapping);
    case RECORD_COMM:
        return hash_string(record->comm.name, 0);
    default:
        return record->type;
    }
}

void fingerprint_add_record(struct fingerprint *print, const struct record *record)
{
    // `perf inject -b` adds these to a recording that stays the same.
    if (record->type != RECORD_BUILD_ID)
        print->of_rest +=
            fingerprint_mix(fingerprint_mix(record->time, record->pid), hash_body(record));
}

bool fingerprint_finish(struct fingerprint print, const struct recording *recording,
                        char text[FINGERPRINT_SIZE], struct error *err)
{
    const char *facts[] = {recording->hostname, recording->os_release, recording->arch,
                           recording->command_line};
    struct text stored = {0};
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        if (facts[i])
            text_append_utf8(&stored, facts[i], strlen(facts[i]));
        text_append(&stored, "", 1);
    }
    uint64_t seed = print.of_rows + (recording->has_wall_clock ? recording->wall_clock_offset : 0);
    snprintf(text, FINGERPRINT_SIZE, "%016" PRIx64 "%016" PRIx64,
             hash_bytes(text_string(&stored), stored.length, seed), print.of_rest);
    bool ok = !stored.failed || fail_no_memory(err);
    text_deinit(&stored);
    return ok;
}
