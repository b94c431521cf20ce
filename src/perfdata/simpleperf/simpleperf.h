// What Android's simpleperf adds to a recording's description, in header features and records of
// its own. container/stream.c puts its long records together.
#pragma once

#include "perfdata/container/stream.h"
#include "perfdata/description.h"

// These leave a damaged body overrun, and give false when memory runs out.
bool simpleperf_parse_meta_info(struct description *description, struct cursor *body);
bool simpleperf_parse_files(struct description *description, struct cursor *body);
bool simpleperf_parse_files2(struct description *description, struct cursor *body);

// Ids that an event gained while it was recorded, as for a CPU that came online.
bool simpleperf_add_event_ids(struct description *description, struct cursor *body,
                              struct error *err);

static inline bool record_stores_symbols(uint32_t type)
{
    return type == TYPE_STORED_KALLSYMS || type == TYPE_STORED_FILE || type == TYPE_STORED_SYMBOL;
}

// A symbol's record comes only just before its first sample, but a file's names are taken once. So
// at the first such record, this reads ahead for all of them. The input must be a file.
bool simpleperf_gather_symbols(struct description *description, struct stream_spec records,
                               struct error *err);
