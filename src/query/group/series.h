// Reads a selection's items, and sorts them into series: one for each combination of values that
// some keys have.
#pragma once

#include "calltree/tallies.h"
#include "query/group/key_values.h"

struct item;

// All zeros has no keys, and so one series.
struct series {
    const struct key *keys[2 * MOST_KEYS];
    struct tuple_table values; // a series is a tuple's number; its width is how many keys there are
    struct string_pool texts;
    // Optional. It gets a scan's context and the next items, to fetch what their visits will touch.
    void (*prefetch)(void *context, const struct item *items, size_t count);
    bool with_places; // a scan gives single items, each with its symbol and the offset in it
};

// Adds those keys that are an item's, and not a frame's. They are borrowed.
void series_add_keys(struct series *series, const struct key_list *keys);
// What the series has for one of its keys; NULL if nothing.
const char *series_value(const struct series *series, uint32_t number, const char *key);
void series_deinit(struct series *series);

struct item {
    uint64_t path;      // 0 if it has no chain
    uint64_t symbol_id; // only then, or with places
    uint64_t sym_offset;
    struct cost cost;
    uint32_t series;
    uint32_t span_id;                              // if it is a span
    int64_t machine_id, thread_id, time, duration; // only where they are asked for
};

typedef bool item_visitor(void *context, const struct item *item, struct error *err);

// Unless `with_times`, or the keys or the filters need single items, one item may be the sum of a
// stack's. Samples come in the order of their ids.
bool series_scan(struct series *series, const struct selection *selection, bool with_times,
                 item_visitor *visit, void *context, struct error *err);
