#include "calltree/tallies.h"

uint32_t tallies_add(struct tallies *tallies, uint32_t series, uint32_t subject, struct error *err)
{
    if (!vector_push(&tallies->list, (struct tally){.series = series, .subject = subject}))
        return fail_no_memory(err);
    return (uint32_t)tallies->list.count;
}

uint32_t tallies_find(struct tallies *tallies, uint32_t series, uint32_t subject, struct error *err)
{
    uint64_t key = pack_u32(series, subject);
    uint64_t number = hash_table_number(&tallies->positions, key);
    if (number)
        return (uint32_t)number;
    number = tallies_add(tallies, series, subject, err);
    if (number && !hash_table_add_number(&tallies->positions, key, number))
        return fail_no_memory(err);
    return (uint32_t)number;
}

void tallies_deinit(struct tallies *tallies)
{
    vector_free(&tallies->list);
    hash_table_deinit(&tallies->positions);
}
