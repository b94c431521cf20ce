#include "perfdata/records/known_callers.h"

#include "base/containers/hash.h"
#include "base/containers/memory.h"

#include <linux/perf_event.h>
#include <stdlib.h>

// How many records before its turn a sample's entry in the table is fetched, and then its words.
enum {
    ENTRY_LEAD = 16,
    WORDS_LEAD = 8,
};

static struct words callers_of(const struct record *record)
{
    struct words chain = record->sample.chain;
    uint64_t own_marker = record->mode == MODE_KERNEL ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
    if (chain.count < 2 || words_at(chain, 0) != own_marker ||
        words_at(chain, 1) != record->sample.ip)
        return chain;
    return (struct words){chain.bytes + 2 * sizeof(uint64_t), chain.count - 2};
}

void hash_callers(struct record *record)
{
    if (!record->sample.chain.count)
        return;
    struct words callers = callers_of(record);
    // With the addition, the rest of one chain cannot pass for the whole of another.
    record->sample.callers_hash = XXH3_64bits(callers.bytes, callers.count * sizeof(uint64_t)) +
                                  (callers.count < record->sample.chain.count);
}

static bool has_chain(const struct record *record)
{
    return record->type == RECORD_SAMPLE && record->sample.chain.count;
}

static void forget_all(struct known_callers *known)
{
    known->forgotten_words += known->word_count;
    known->word_count = known->by_hash.count = 0;
    memset(known->by_hash.slots, 0, known->by_hash.capacity * sizeof *known->by_hash.slots);
}

static bool give_number(struct known_callers *known, struct record *record)
{
    struct sample *sample = &record->sample;
    struct words callers = callers_of(record);
    size_t size = callers.count * sizeof(uint64_t);
    uint64_t shape = pack_u32((uint32_t)sample->chain.count, (uint32_t)callers.count);
    struct hash_slot *slot = hash_table_find(&known->by_hash, sample->callers_hash);
    if (slot && known->words[slot->number - 1] == shape &&
        memcmp(&known->words[slot->number], callers.bytes, size) == 0) {
        sample->callers_number = known->forgotten_words + slot->number;
        return true;
    }

    // A chain is at most two records long, so it fits in the empty memory.
    if (known->word_count + 1 + callers.count > KNOWN_CALLERS_WORDS ||
        known->by_hash.count == MOST_KNOWN_CALLERS) {
        forget_all(known);
        slot = NULL;
    }
    size_t room = KNOWN_CALLERS_WORDS * sizeof *known->words;
    if (!known->words && !(known->words = prefer_huge_pages(malloc(room), room)))
        return false;
    known->words[known->word_count] = shape;
    size_t start = known->word_count + 1;
    memcpy(&known->words[start], callers.bytes, size);
    known->word_count = start + callers.count;
    sample->callers_number = known->forgotten_words + start;
    if (slot) // other callers with the same hash give way
        slot->number = start;
    return slot || hash_table_add_number(&known->by_hash, sample->callers_hash, start);
}

static void fetch_words(const struct known_callers *known, const struct sample *sample)
{
    size_t size = sample->chain.count * sizeof(uint64_t);
    uint64_t start = hash_table_number(&known->by_hash, sample->callers_hash);
    const char *kept = start ? (const char *)&known->words[start - 1] : NULL;
    for (size_t at = 0; kept && at < size; at += CACHE_LINE)
        prefetch(kept + at);
}

bool known_callers_number(struct known_callers *known, struct record *records, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (i + ENTRY_LEAD < count && has_chain(&records[i + ENTRY_LEAD]))
            prefetch(hash_table_home(&known->by_hash, records[i + ENTRY_LEAD].sample.callers_hash));
        if (i + WORDS_LEAD < count && has_chain(&records[i + WORDS_LEAD]))
            fetch_words(known, &records[i + WORDS_LEAD].sample);
        if (has_chain(&records[i]) && !give_number(known, &records[i]))
            return false;
    }
    return true;
}

void known_callers_deinit(struct known_callers *known)
{
    free(known->words);
    hash_table_deinit(&known->by_hash);
    *known = (struct known_callers){0};
}
