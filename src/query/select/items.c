#include "query/select/items.h"

// --time asks for times itself, as a thread's name needs none.
const struct item_column item_columns[ITEM_FIELD_COUNT] = {
    [ITEM_MACHINE] = {.name = "machine_id"},
    [ITEM_THREAD] = {.name = "thread_id", .needs = STORE_THREADS},
    [ITEM_COMM] = {.name = "comm_id", .needs = STORE_THREADS},
    [ITEM_CPU] = {.name = "cpu", .needs = STORE_CPUS},
    [ITEM_TIME] = {.name = "time"},
    [ITEM_STATE] = {.name = "state", .is_text = true, .is_made = true},
    [ITEM_ID] = {.name = "id", .is_made = true},
    [ITEM_PATH] = {.name = "call_path_id"},
    [ITEM_SYMBOL] = {.name = "symbol_id"},
    [ITEM_OFFSET] = {.name = "sym_offset"},
    [ITEM_DURATION] = {.name = "duration", .is_made = true},
    [ITEM_SAMPLES] = {.name = "samples", .is_made = true},
    [ITEM_PERIOD] = {.name = "period"},
};

bool items_require(const struct store *store, unsigned fields, const char *dashes, const char *who,
                   struct error *err)
{
    for (enum item_field field = 0; field < ITEM_FIELD_COUNT; field++)
        if (fields & ~SUMMED_FIELDS & READS(field) &&
            !store_require(store, item_columns[field].needs, dashes, who, err))
            return false;
    return true;
}
