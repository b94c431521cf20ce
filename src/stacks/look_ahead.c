#include "stacks/look_ahead.h"

// How many records before its turn each stage runs.
enum {
    RECORD_LEAD = 24,
    CACHES_LEAD = 16,
    OUTCOME_LEAD = 8,
};

enum {
    STACK_BYTES_FETCHED = 1024, // the unwinder fetches the rest as it goes
};

static void fetch_range(const unsigned char *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += CACHE_LINE)
        prefetch(bytes + at);
}

static void fetch_cache_entries(const struct stacks *stacks, const struct record *record)
{
    prefetch(chain_cache_set(&stacks->cache, record));
    struct machine *host = stacks->frames->machines->host;
    struct actor actor = {host, thread_find(&host->threads, record->tid)};
    struct code_address own = {record->sample.ip, record->mode, false};
    if (actor.thread)
        prefetch(frames_cache_slot(stacks->frames, actor, own).set);
}

static void fetch_stack(const struct stacks *stacks, const struct record *record)
{
    const struct sample *sample = &record->sample;
    const struct chain_set *set = chain_cache_set(&stacks->cache, record);
    if (!set || ((set->ways[0].key.callers_number != sample->callers_number) &
                 (set->ways[1].key.callers_number != sample->callers_number)))
        fetch_range(sample->chain.bytes, sample->chain.count * sizeof(uint64_t));
    if (sample->extras)
        fetch_range(sample->extras->user_stack.at,
                    min_u64(cursor_left(&sample->extras->user_stack), STACK_BYTES_FETCHED));
}

void look_ahead(const struct stacks *stacks, const struct record *records, size_t count)
{
    if (count > RECORD_LEAD)
        fetch_range((const unsigned char *)&records[RECORD_LEAD], sizeof *records);
    if (count > CACHES_LEAD && records[CACHES_LEAD].type == RECORD_SAMPLE)
        fetch_cache_entries(stacks, &records[CACHES_LEAD]);
    if (count > OUTCOME_LEAD && records[OUTCOME_LEAD].type == RECORD_SAMPLE)
        fetch_stack(stacks, &records[OUTCOME_LEAD]);
}
