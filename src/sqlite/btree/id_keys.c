#include "sqlite/btree/id_keys.h"

#include "base/containers/memory.h"

enum {
    KEYS_FETCHED_AHEAD = 16,
};

size_t id_keys_take(struct id_keys *keys, struct integer_rows rows, size_t column)
{
    size_t held = keys->values.count, most = min_u64(rows.count, MOST_ID_KEYS - held), taken = 0;
    if (!vector_reserve(&keys->values, held + most))
        return 0;
    if (!held)
        keys->first_rowid = rows.values[0];
    uint32_t *out = keys->values.items + held;
    uint64_t next_rowid = (uint64_t)keys->first_rowid + held;
    for (const int64_t *row = rows.values; taken < most && (uint64_t)row[column] < MOST_ID_KEYS &&
                                           (uint64_t)row[0] == next_rowid + taken;
         row += rows.column_count)
        out[taken++] = (uint32_t)row[column];
    keys->values.count += taken;
    return taken;
}

// Fills `positions` in the order of their values. `starts` is zeros, one for each value.
static void sort_by_counting(const uint32_t *values, uint32_t count, uint32_t *starts,
                             size_t value_count, uint32_t *positions)
{
    for (uint32_t i = 0; i < count; i++)
        starts[values[i]]++;
    for (uint32_t value = 0, start = 0; value < value_count; value++) {
        uint32_t size = starts[value];
        starts[value] = start;
        start += size;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (i + KEYS_FETCHED_AHEAD < count)
            prefetch(&positions[starts[values[i + KEYS_FETCHED_AHEAD]]]);
        positions[starts[values[i]]++] = i;
    }
}

bool id_keys_write(const struct id_keys *keys, struct btree *index, struct error *err)
{
    const uint32_t *values = keys->values.items;
    uint32_t count = (uint32_t)keys->values.count;
    size_t value_count = 0;
    for (uint32_t i = 0; i < count; i++)
        value_count = max_u64(value_count, values[i] + 1);
    if (!value_count)
        return true;
    uint32_t *starts = allocate_array(value_count + count + KEYS_FETCHED_AHEAD, sizeof *starts);
    if (!starts)
        return fail_no_memory(err);
    uint32_t *positions = starts + value_count;
    sort_by_counting(values, count, starts, value_count, positions);

    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++) {
        prefetch(&values[positions[i + KEYS_FETCHED_AHEAD]]);
        ok = btree_add_index_entry(index, id_keys_at(keys, positions[i]), err);
    }
    free(starts);
    return ok;
}
