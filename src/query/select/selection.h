// What a report is about: the items of one database that pass the filters. An item is a sample of
// the chosen event, or whatever else the weighing counts.
//
// All that follows reads a selection through tables of a WITH clause, so a filter or a weighing
// that is added here reaches every report.
#pragma once

#include "query/select/filter.h"
#include "query/store.h"

// All zeros selects all samples of the first event that has any.
struct selection_options {
    const char *event; // a name, with or without its modifiers, or an id
    struct filter filter;
    bool by_samples; // weigh by samples, not by period
};

struct selection {
    struct store store;
    struct selection_options options;
    int64_t event_id;
    struct text event;
    struct text other_events; // those that have samples too, with commas between them
    bool is_whole_event;      // so that the exporter's roll-ups hold its sums
    struct text items;        // selection_define_items() for the database itself
};

// `path` and the options' strings are borrowed. Needs a close even after a failure.
bool selection_open(struct selection *selection, const char *path,
                    const struct selection_options *options, struct error *err);
void selection_close(struct selection *selection);

// Starts a query that may read the facts, `items` and `selected`.
struct rows selection_rows(const struct selection *selection, const char *query, struct error *err);

// These append to a WITH clause; `schema` is as in `struct filter_context`. The first appends any
// part of a query, with its {db} and {event} filled in.
void selection_expand(const struct selection *selection, const char *pattern, const char *schema,
                      struct text *sql);
// The tables of facts.sql, whatever the database's format.
void selection_define_facts(const struct selection *selection, const char *schema,
                            struct text *sql);
// The facts, `items`, and those of them that are `selected`.
bool selection_define_items(const struct selection *selection, const char *schema, struct text *sql,
                            struct error *err);
