// What a report is about: the samples of one event in one database that pass the filters.
//
// Every report reads the same few tables of costs, which a WITH clause defines. Without filters
// they are the exporter's roll-ups (sql/reports/parts/rollups.sql); with filters they are counted
// again from the samples (recount.sql).
#pragma once

#include "query/filter.h"
#include "query/store.h"

// All zeros selects all samples of the first event that has any.
struct selection_options {
    const char *event; // a name, with or without its modifiers, or an id
    struct filter filter;
    bool by_samples;    // weigh by samples, not by period
    const char *schema; // "NAME." if the queries will run with the database attached as NAME
};

struct selection {
    struct store store;
    struct selection_options options;
    int64_t event_id;
    struct text event;
    struct text other_events; // those that have samples too, with commas between them
    struct text costs;        // the body of that WITH clause
};

// `path` and the options' strings are borrowed. Needs a close even after a failure.
bool selection_open(struct selection *selection, const char *path,
                    const struct selection_options *options, struct error *err);
void selection_close(struct selection *selection);
