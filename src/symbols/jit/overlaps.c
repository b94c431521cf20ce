#include "symbols/jit/overlaps.h"

#include <string.h>

// Comparing with each address's latest function is enough: if it ever held two different ones, two
// that followed each other differ. The ranges walked here are then replaced, so none is walked
// often.
bool contest_overlaps(struct range_map *contested, const struct range_map *visible,
                      const struct symbol *symbol)
{
    const struct range *old;
    for (uint64_t at = symbol->start;
         (old = range_map_next(visible, at)) && old->start < symbol->end; at = old->end) {
        const struct symbol *earlier = old->owner;
        struct range overlap = {.start = max_u64(old->start, symbol->start),
                                .end = min_u64(old->end, symbol->end)};
        if (strcmp(earlier->name, symbol->name) != 0 && !range_map_overlay(contested, overlap))
            return false;
    }
    return true;
}
