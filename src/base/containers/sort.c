#include "base/containers/sort.h"

#include "base/containers/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    DIGIT_BITS = 11,
    DIGITS = 1 << DIGIT_BITS,
    FEW_PAIRS = 48, // below this, clearing the counters would cost more than inserting
};

static void sort_by_insertion(struct sort_pair *pairs, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct sort_pair moved = pairs[i];
        size_t at = i;
        for (; at > 0 && pairs[at - 1].key > moved.key; at--)
            pairs[at] = pairs[at - 1];
        pairs[at] = moved;
    }
}

static void distribute(const struct sort_pair *from, struct sort_pair *to, size_t count, int shift)
{
    size_t next[DIGITS] = {0};
    for (size_t i = 0; i < count; i++)
        next[(from[i].key >> shift) % DIGITS]++;
    for (size_t digit = 0, start = 0; digit < DIGITS; digit++) {
        size_t size = next[digit];
        next[digit] = start;
        start += size;
    }
    for (size_t i = 0; i < count; i++)
        to[next[(from[i].key >> shift) % DIGITS]++] = from[i];
}

bool sort_pairs(struct sort_pair *pairs, size_t count)
{
    if (count < FEW_PAIRS) {
        sort_by_insertion(pairs, count);
        return true;
    }
    uint64_t differing = 0;
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        differing |= pairs[i].key ^ pairs[0].key;
        sorted &= pairs[i - 1].key <= pairs[i].key;
    }
    if (sorted)
        return true;

    struct sort_pair *spare =
        prefer_huge_pages(malloc(count * sizeof *spare), count * sizeof *spare);
    if (!spare)
        return false;
    struct sort_pair *from = pairs;
    while (differing) {
        int shift = __builtin_ctzll(differing);
        struct sort_pair *to = from == pairs ? spare : pairs;
        distribute(from, to, count, shift);
        from = to;
        differing &= ~((uint64_t)(DIGITS - 1) << shift);
    }
    if (from != pairs)
        memcpy(pairs, from, count * sizeof *pairs);
    free(spare);
    return true;
}
