#include "sqlite/btree/id_keys.h"

#include "base/containers/memory.h"

// Fills `positions` in the order of their values, and leaves in `ends` where each value's end.
static void sort_by_counting(const struct id_keys *keys, uint32_t *ends, size_t value_count,
                             uint32_t *positions)
{
    const uint32_t *values = keys->values.items;
    for (size_t i = 0; i < keys->values.count; i++)
        ends[values[i]]++;
    for (uint32_t value = 0, start = 0; value < value_count; value++) {
        uint32_t size = ends[value];
        ends[value] = start;
        start += size;
    }
    for (uint32_t i = 0; i < keys->values.count; i++)
        positions[ends[values[i]]++] = i;
}

bool id_keys_write(const struct id_keys *keys, struct btree *index, struct error *err)
{
    size_t value_count = 0;
    vector_each (value, &keys->values)
        value_count = max_u64(value_count, *value + 1);
    if (!value_count)
        return true;
    uint32_t *ends = allocate_array(value_count + keys->values.count, sizeof *ends);
    if (!ends)
        return fail_no_memory(err);
    uint32_t *positions = ends + value_count;
    sort_by_counting(keys, ends, value_count, positions);

    bool ok = true;
    for (uint32_t value = 0, at = 0; value < value_count; value++)
        for (; ok && at < ends[value]; at++)
            ok = btree_add_index_entry(
                index, (struct btree_key){value, keys->first_rowid + positions[at]}, err);
    free(ends);
    return ok;
}
