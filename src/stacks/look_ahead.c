#include "stacks/look_ahead.h"

// How many records before its turn each stage runs.
enum {
    RECORD_LEAD = 24,
    CACHES_LEAD = 16,
    OUTCOME_LEAD = 8,
    CALLERS_LEAD = 2,
};

static void fetch_cache_entries(const struct stacks *stacks, const struct record *record)
{
    prefetch(chain_cache_set(&stacks->cache, record));
    struct machine *host = stacks->frames->machines->host;
    struct actor actor = {host, thread_find(&host->threads, record->tid)};
    struct code_address own = {.address = record->sample.ip, .mode = record->mode};
    if (actor.thread)
        prefetch(frames_cache_slot(stacks->frames, actor, own).set);
}

// Whether its chain's words will not be read.
static bool seems_known(const struct stacks *stacks, const struct record *record)
{
    if (ready_chains_may_have(&stacks->ready, record))
        return true;
    const struct chain_set *set = chain_cache_set(&stacks->cache, record);
    uint64_t number = record->sample.callers_number;
    return set && (set->ways[0].key.callers_number == number) |
                      (set->ways[1].key.callers_number == number);
}

static void fetch_stack(const struct stacks *stacks, const struct record *record)
{
    const struct sample *sample = &record->sample;
    if (!seems_known(stacks, record))
        prefetch_range(sample->chain.bytes, sample->chain.count * sizeof(uint64_t));
}

// The chain starts with a marker and the ip.
static void fetch_places(const struct stacks *stacks, const struct record *record)
{
    struct machine *host = stacks->frames->machines->host;
    const struct thread *thread = thread_find(&host->threads, record->tid);
    uint32_t user_version = thread ? thread->space->version : 0;
    for (size_t i = 2; i < record->sample.chain.count; i++) {
        struct code_address code = {.address = words_at(record->sample.chain, i),
                                    .is_return =
                                        words_at(record->sample.chain, i - 1) < CHAIN_FIRST_MARKER};
        uint32_t version = code.address > INT64_MAX ? host->kernel_version : user_version;
        prefetch(place_slot_of(stacks->frames, code_key_in(version, code)).set);
    }
}

void look_ahead(const struct stacks *stacks, const struct record *records, size_t count)
{
    if (count > RECORD_LEAD)
        prefetch_range(&records[RECORD_LEAD], sizeof *records);
    if (count > CACHES_LEAD && records[CACHES_LEAD].type == RECORD_SAMPLE)
        fetch_cache_entries(stacks, &records[CACHES_LEAD]);
    if (count > OUTCOME_LEAD && records[OUTCOME_LEAD].type == RECORD_SAMPLE)
        fetch_stack(stacks, &records[OUTCOME_LEAD]);
    if (count > CALLERS_LEAD && records[CALLERS_LEAD].type == RECORD_SAMPLE &&
        !seems_known(stacks, &records[CALLERS_LEAD]))
        fetch_places(stacks, &records[CALLERS_LEAD]);
}
