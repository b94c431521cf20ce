// The values of one key. Its SQL runs once for each distinct input, and not for each item.
#pragma once

#include "base/containers/string_pool.h"
#include "base/containers/tuple_table.h"
#include "query/select/selection.h"
#include "store/memory_table.h"

// Set the first three fields, and leave the rest zero.
struct key_values {
    const struct selection *selection;
    const struct key *key;
    struct string_pool *texts; // so that equal values have equal pointers
    struct rows query;
    struct tuple_table inputs;
    VECTOR(const char *) values; // by the input's number, less one
};

// *value is NULL where there is none. `fields` is by `enum item_field`; the state is a pooled
// string.
bool key_value_of_item(struct key_values *values, const uint64_t *fields, const char **value,
                       struct error *err);
// `file` is pooled too, or NULL.
bool key_value_of_frame(struct key_values *values, int64_t symbol_id, const char *file,
                        const char **value, struct error *err);
void key_values_deinit(struct key_values *values);
