// The fields of an item. Whatever a weighing counts, its table `items` has these columns.
// A filter or a key says which of them it reads, and all else follows from this one list.
#pragma once

#include "store/contents.h"

enum item_field {
    // A key may read these.
    ITEM_MACHINE,
    ITEM_THREAD,
    ITEM_COMM,
    ITEM_CPU,
    ITEM_TIME, // only through the name that its thread had then
    ITEM_STATE,
    ITEM_ID,
    KEYED_FIELD_COUNT,

    ITEM_PATH = KEYED_FIELD_COUNT,
    ITEM_SYMBOL,
    ITEM_OFFSET,
    ITEM_DURATION,
    ITEM_SAMPLES,
    ITEM_PERIOD,
    ITEM_FIELD_COUNT,
};

#define READS(field) (1U << (field))
// All that the roll-ups keep.
#define SUMMED_FIELDS \
    (READS(ITEM_PATH) | READS(ITEM_SYMBOL) | READS(ITEM_SAMPLES) | READS(ITEM_PERIOD))

struct item_column {
    const char *name;
    enum store_content needs;
    bool is_text;
    bool is_made; // `samples` has no such column: a sample has a rowid, counts 1, and has no others
};

extern const struct item_column item_columns[ITEM_FIELD_COUNT];

// As store_require, for all that the fields need.
bool items_require(const struct store *store, unsigned fields, const char *dashes, const char *who,
                   struct error *err);
