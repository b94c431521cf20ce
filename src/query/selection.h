// What a report is about: the samples of one event in one database that pass the filters.
#pragma once

#include "query/connection.h"
#include "query/filter.h"

// All zeros selects all samples of the first event that has any.
struct selection_options {
    const char *event; // a name, with or without its modifiers, or an id
    struct filter filter;
    bool by_samples;    // weigh by samples, not by period
    const char *schema; // "NAME." if the queries will run with the database attached as NAME
};

struct selection {
    struct connection connection;
    struct selection_options options;
    int64_t event_id;
    struct text event;
    struct text other_events; // those that have samples too, with commas between them
    struct text condition;    // the filters in SQL; empty if there are none
};

// `path` and the options' strings are borrowed. Needs a close even after a failure.
bool selection_open(struct selection *selection, const char *path,
                    const struct selection_options *options, struct error *err);
void selection_close(struct selection *selection);
