// A sample's `sample_fields`, for field('NAME') and --by field:NAME.
#pragma once

#include "store/store.h"

// The sample that an item is, or at which its wait began.
#define SAMPLE_OF(id) "iif(" id " > 0, " id ", (SELECT sample_id FROM waits WHERE id = -" id "))"

// It is an input error, with the nearest names, if no sample has the field.
bool field_require(const struct store *store, const char *name, struct error *err);

// Appends a subquery. `value` and `sample` are SQL.
void append_field(struct text *sql, const char *value, const char *sample, const char *name);

bool field_is_number(const struct store *store, const char *name, bool *is_number,
                     struct error *err);
