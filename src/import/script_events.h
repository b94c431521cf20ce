// The events of `perf script` text, and what its --header says of them and of the recording.
#pragma once

#include "import/importer.h"
#include "import/script_lines.h"

struct script_event {
    const char *name;
    int64_t rate; // 0 if the header does not give it
    bool is_frequency;
    bool has_payload;
    uint32_t id; // 0 before its first sample
};

// All zeros is none.
struct script_events {
    VECTOR(struct script_event) list;
    struct hash_table by_name;
    int64_t chain_limit; // 0 if the header does not give it
};

// `line` is trimmed.
bool script_read_comment(struct script_events *events, struct importer *importer,
                         struct cursor line);

// Sets the sample's event and period. NULL on failure.
const struct script_event *script_find_event(struct script_events *events,
                                             struct importer *importer,
                                             const struct script_header *header,
                                             struct imported_sample *sample);
void script_events_deinit(struct script_events *events);
