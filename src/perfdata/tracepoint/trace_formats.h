// The tracepoint formats in a recording's tracing data: copies of tracefs's `format` files.
#pragma once

#include "base/containers/arena.h"
#include "base/containers/hash_table.h"
#include "base/cursor.h"

struct trace_format {
    const char *name;   // "system:event"
    struct cursor text; // the whole file
};

// All zeros is an empty set.
struct trace_formats {
    struct hash_table by_id;
    unsigned long_size; // of the recorded kernel
    struct arena memory;
};

// Copies what it needs. Damage leaves `data` overrun, and keeps the formats before it. False when
// memory runs out.
bool trace_formats_load(struct trace_formats *formats, struct cursor *data);
void trace_formats_deinit(struct trace_formats *formats);

// A format's id is the `config` of its event. NULL if it was not recorded.
static inline const struct trace_format *trace_formats_find(const struct trace_formats *formats,
                                                            uint64_t id)
{
    return hash_table_pointer(&formats->by_id, id);
}
