// What a report is about: the samples of one event in one database that pass the filters.
//
// Every report reads the same few tables of costs, which a WITH clause defines. Without filters
// they are the exporter's roll-ups (sql/reports/parts/rollups.sql); with filters they are counted
// again from the samples: in memory (recount.h), or by the query that --sql prints (recount.sql).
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
    bool is_filtered;
    // A query for call_path_id, symbol_id, samples and period, in which a path may come many times.
    struct text leaves;
};

// `path` and the options' strings are borrowed. Needs a close even after a failure.
bool selection_open(struct selection *selection, const char *path,
                    const struct selection_options *options, struct error *err);
void selection_close(struct selection *selection);

bool selection_is_empty(const struct selection *selection, bool *is_empty, struct error *err);

// Both append the body of that WITH clause. The first reads roll-ups whose tables' names start with
// `prefix`. The second needs nothing but the database; `schema` is as in filter_to_sql.
void selection_read_rollups(const struct selection *selection, const char *prefix,
                            struct text *sql);
bool selection_define_costs(const struct selection *selection, const char *schema, struct text *sql,
                            struct error *err);
