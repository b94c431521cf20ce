#include "perfdata/records/known_callers.h"

#include "base/containers/hash.h"
#include "base/containers/memory.h"

#include <linux/perf_event.h>
#include <stdlib.h>

// How many records before its turn a sample's entry in the table is fetched, and then its codes.
enum {
    ENTRY_LEAD = 16,
    CODES_LEAD = 8,
};

enum {
    MOST_CODES_FOR_A_WORD = 3,
    CODES_IN_A_LINE = CACHE_LINE / sizeof(uint32_t),
    NEW_HIGH_HALF = 0, // a code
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

// Neighbours in a chain mostly share their high half, so a word's code is its low half, after
// NEW_HIGH_HALF and the high one where needed. The counts come first, so that no chain's codes are
// the start of another's. Returns how many there are.
static size_t encode(const struct record *record, uint32_t *codes)
{
    struct words callers = callers_of(record);
    uint32_t *out = codes, last_high = 0;
    *out++ = (uint32_t)(2 * callers.count + (callers.count < record->sample.chain.count));
    for (size_t i = 0; i < callers.count; i++) {
        uint64_t word = words_at(callers, i);
        if (UNLIKELY(word >> 32 != last_high || (uint32_t)word == NEW_HIGH_HALF)) {
            *out++ = NEW_HIGH_HALF;
            *out++ = last_high = (uint32_t)(word >> 32);
        }
        *out++ = (uint32_t)word;
    }
    return (size_t)(out - codes);
}

// A chain is at most two records long, so it fits in the empty memory.
static bool make_room(struct known_callers *known, size_t word_count)
{
    if (known->code_count + 1 + MOST_CODES_FOR_A_WORD * word_count > KNOWN_CALLERS_CODES ||
        known->by_hash.count == MOST_KNOWN_CALLERS) {
        known->forgotten_codes += known->code_count;
        known->code_count = known->by_hash.count = 0;
        memset(known->by_hash.slots, 0, known->by_hash.capacity * sizeof *known->by_hash.slots);
    }
    size_t size = KNOWN_CALLERS_CODES * sizeof *known->codes;
    if (!known->codes)
        known->codes = prefer_huge_pages(malloc(size), size);
    return known->codes;
}

static bool give_number(struct known_callers *known, struct record *record)
{
    struct sample *sample = &record->sample;
    if (!make_room(known, sample->chain.count))
        return false;
    uint32_t *codes = known->codes + known->code_count;
    size_t count = encode(record, codes);
    struct hash_slot *slot = hash_table_find(&known->by_hash, sample->callers_hash);
    uint32_t number = slot ? (uint32_t)slot->number : 0;
    uint64_t leaf_hash = hash_integer(sample->ip / LEAF_GRAIN + pack_u32(record->pid, 0));
    uint64_t leaf = pack_u32(1U << leaf_hash % 32, 0);
    if (slot && memcmp(known->codes + number - 1, codes, count * sizeof *codes) == 0) {
        sample->callers_number = known->forgotten_codes + number;
        record->is_novel = !(slot->number & leaf);
        if (record->is_novel)
            slot->number |= leaf;
        return true;
    }
    number = (uint32_t)known->code_count + 1;
    known->code_count += count;
    sample->callers_number = known->forgotten_codes + number;
    record->is_novel = true;
    if (slot) // other callers with the same hash give way
        slot->number = leaf | number;
    return slot || hash_table_add_number(&known->by_hash, sample->callers_hash, leaf | number);
}

static void fetch_codes(const struct known_callers *known, const struct sample *sample)
{
    uint64_t number = (uint32_t)hash_table_number(&known->by_hash, sample->callers_hash);
    size_t end = min_u64(number + sample->chain.count + CODES_IN_A_LINE, known->code_count);
    for (size_t at = number - 1; at < end; at += CODES_IN_A_LINE) // none if it is unknown
        prefetch(&known->codes[at]);
}

bool known_callers_number(struct known_callers *known, struct record *records, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (i + ENTRY_LEAD < count && has_chain(&records[i + ENTRY_LEAD]))
            prefetch(hash_table_home(&known->by_hash, records[i + ENTRY_LEAD].sample.callers_hash));
        if (i + CODES_LEAD < count && has_chain(&records[i + CODES_LEAD]))
            fetch_codes(known, &records[i + CODES_LEAD].sample);
        if (has_chain(&records[i]) && !give_number(known, &records[i]))
            return false;
    }
    return true;
}

void known_callers_deinit(struct known_callers *known)
{
    free(known->codes);
    hash_table_deinit(&known->by_hash);
    *known = (struct known_callers){0};
}
