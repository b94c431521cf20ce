// The recordings that `list`, `pull` and `trend` are about, and each one's part in each event.
// Their rows stream past; some 500 bytes of each stay.
#pragma once

#include "calltree/tallies.h"
#include "fleet/details.h"
#include "fleet/schema.h"
#include "tables/recording_rows.h"

enum {
    MOST_LABELS = 32,
};

#define ALL_SUMS "all the sums that were pushed"

// All zeros selects everything.
struct fleet_filters {
    uint64_t since, until;         // seconds since 1970; `until` is exclusive, or 0
    const char *hosts, *processes; // lists of names and globs
    const char *event;
    const char *fingerprint;             // its start
    const char *labels[MOST_LABELS + 1]; // KEY=VALUE, up to the first NULL
};

// Valid during its visit.
struct selected_recording {
    uint32_t id; // from 1, oldest first
    const char *fingerprint;
    uint32_t recorded_at;
    recording_row row; // as far as the fleet has it
    uint64_t label_count, diagnostic_count;
    struct reply_row labels, diagnostics; // at their first tuple
    uint64_t samples;                     // of the chosen events
};

struct selected_event {
    const char *name, *unit; // pooled
    struct cost fetched;     // by a pull, so far
};

struct event_part {
    uint32_t recording_id;
    const char *fingerprint; // pooled
    struct cell thinned;
    uint32_t event; // its index
    uint64_t frequency, interval, rows;
    struct cost cost;
    struct cost self, total; // of a function
    bool is_counted;
};

typedef bool recording_visitor(void *context, struct selected_recording *recording,
                               struct error *err);

// Set the first five fields, and leave the rest zero.
struct fleet_selection {
    struct server *server;
    const struct fleet_filters *filters;
    recording_visitor *visit; // may be NULL
    void *context;
    bool wants_details;

    struct fleet_settings settings;
    uint32_t count;
    VECTOR(struct selected_event) events; // as they first come
    VECTOR(struct event_part) parts;      // by recording
    const char *other_options;            // says which recordings' stacks cannot be added, or NULL

    struct statements sql;
    struct sql_value values[7];   // {days}, {process}, {events}, {self}, {total} and {sums}
    struct tuple_table contents;  // the table `wanted`
    VECTOR(uint32_t) first_parts; // by the content's number: an index plus one, or a mark
    struct tuple_table on_one_shard, on_several; // the contents, once sums are asked for
    struct details details;
    const char *event_condition;
    struct hash_table fingerprints;
    struct string_pool strings;
    recording_row first; // only its numbers stay valid
    const char *first_description;
};

bool fleet_selection_read(struct fleet_selection *selection, struct error *err);
void fleet_selection_deinit(struct fleet_selection *selection);

// An error if there are none.
bool fleet_selection_has_samples(const struct fleet_selection *selection, struct error *err);

// Keeps only the first event's parts for the queries that follow.
void fleet_selection_keep_first_event(struct fleet_selection *selection);

// Runs a query on {sums}, in which each row of the chosen recordings is once. It may run twice, for
// two sets of them.
bool fleet_selection_ask_sums(struct fleet_selection *selection, const char *pattern,
                              struct row_reader reader, struct error *err);

// Has the server count each part: its cost in the chosen processes, and in the rows of `sums` that
// meet the two conditions. Fails unless every row that was pushed is there.
bool fleet_selection_count_parts(struct fleet_selection *selection, const char *self,
                                 const char *total, struct error *err);

// -1 if no chosen recording has it.
int64_t fleet_selection_find_event(const struct fleet_selection *selection, const char *name,
                                   const char *unit);
