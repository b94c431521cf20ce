// A selection's options and parts, which its filters and its weighing fill and all reports read.
#pragma once

#include "base/containers/vector.h"
#include "base/text.h"
#include "naming/stable_names.h"
#include "query/select/keys.h"
#include "query/select/timing/span_list.h"
#include "store/contents.h"

enum filter_kind {
    FILTER_PID, // 1,4-6, as are the thread's and the CPU's
    FILTER_TID,
    FILTER_COMM, // a,b
    FILTER_CPU,
    FILTER_TIME, // as in time_ranges.h
    FILTER_HOST,
    FILTER_RECORDING,
    FILTER_DSO,
    FILTER_STATE,
    // These may be repeated.
    FILTER_LABEL,
    FILTER_FOCUS,
    FILTER_IGNORE,
    FILTER_WHERE,
    FILTER_DURING,
    FILTER_SLOWER_THAN,
    // These also keep the items, and take frames from their stacks.
    FILTER_HIDE,
    FILTER_HIDE_DSO,
    FILTER_ONLY,
    FILTER_ONLY_DSO,
    FILTER_COUNT,
};

struct filter {
    enum filter_kind kind;
    const char *value;
};

enum {
    MOST_FILTERS = 100,
};

enum weighing {
    WEIGH_EVENT,   // the samples of one event
    WEIGH_OFF_CPU, // waits, by their length
    WEIGH_WALL,    // those, and samples by the running time that they stand for
    WEIGH_ELAPSED, // the samples of one event, each over the threads that ran then
    WEIGH_SPANS,   // spans, by their length
};

// All zeros selects all samples of the first event that has any.
struct selection_options {
    const char *event;                       // a name, with or without its modifiers, or an id
    struct filter filters[MOST_FILTERS + 1]; // up to the first with no value
    enum weighing weighing;
    const char *weight;    // SQL, in the place of the period; or NULL
    const char *spans;     // the names of those that are weighed, or NULL for all
    bool is_printed;       // its SQL is for any SQLite to run
    bool by_samples;       // weigh by samples, not by period
    const char *items_for; // the report, if it needs single items; else NULL
    bool compares;         // so a recording that lacks a part of what is weighed is left out
    const struct selection_options *without; // these filters and more, whose items go; or NULL

    const char *keys;     // as --by takes them, or NULL
    bool keys_are_frames; // the outermost of each stack
    bool hides_kernel;
    bool is_inverted;
    double least_percent; // with that: what is smaller, or deeper than the next, may be left out
    uint64_t most_depth;  // 0 for any
    const char *start;    // a function at which stacks start, and without which they go; or NULL
};

struct symbol_ids {
    VECTOR(int64_t) ids;
};

struct selection {
    struct store store;
    bool borrows_store;
    struct selection_options options;
    int64_t event_id; // 0 if time is weighed and no event was named
    struct text event;
    struct text other_events; // those that have samples too, with commas between them
    struct text remarks;      // for the user, each ending in a NUL

    // The parts of a WITH clause.
    struct text tables;              // that the filters need, each before a comma
    struct text condition;           // empty, or a WHERE clause on `items`
    struct text recording_condition; // its parts that read only machine_id, each after an AND
    struct text condition_on_items;  // more on machine_id, which needs `items`
    struct text weight;              // an expression on `items`, once --weight has been checked
    struct text items;               // those tables, `items`, and those of them that are `selected`
    // The same, but where the roll-ups serve, `selected` has only the sums by stack: call_path_id,
    // symbol_id, samples and period.
    struct text summed_items;

    bool needs_single_items; // the roll-ups do not serve
    bool scans_pages;        // no filter needs SQL
    bool has_null_weights;
    bool times_miss_recordings; // --time lies wholly outside them

    // What weighing_prepare found.
    bool has_stackless_waits;
    bool needs_rates; // the periods of some running samples are not time

    // The first two are the store's, or NULL; the others are empty unless spans are weighed.
    struct during *during;
    struct elapsed *elapsed;
    struct span_list spans;
    struct span_choice chosen_spans;

    struct key_list keys;
    struct stable_names stable; // for the key `function`, if there are several recordings
    struct symbol_ids hidden, start;
    bool has_copies; // some JIT function was compiled more than once
};

// The value of a filter that is not repeated, or NULL.
const char *selection_filter(const struct selection *selection, enum filter_kind kind);

static inline bool selection_hides_frames(const struct selection *selection)
{
    return selection->hidden.ids.count || selection->options.hides_kernel;
}

// Whether its stacks are other than the database's call paths.
static inline bool selection_is_reshaped(const struct selection *selection)
{
    const struct selection_options *options = &selection->options;
    return selection_hides_frames(selection) || selection->has_copies ||
           selection->has_stackless_waits || options->is_inverted || options->start ||
           (options->keys_are_frames && selection->keys.count);
}

static inline bool keys_add(struct key_list *keys, const char *list,
                            const struct selection *selection, struct error *err)
{
    return keys_parse(keys, list, &selection->store, err);
}

// Starts a query after the WITH clause `tables`, which is either form of the items.
struct rows selection_rows(const struct selection *selection, const char *tables, const char *query,
                           struct error *err);

// Appends a part of a query, with its {event} filled in.
void selection_expand(const struct selection *selection, const char *pattern, struct text *sql);

// Whoever is about to read `items` by SQL asks this first, as in store_check_samples.
bool selection_check_samples(const struct selection *selection, struct error *err);

// For the filters and the weighing. The first gives the condition, ready for one more part.
struct text *next_condition(struct selection *selection);
PRINTF_LIKE(2, 3) void selection_remark(struct selection *selection, const char *format, ...);

// Whether waits are among the items.
static inline bool weighs_time(const struct selection *selection)
{
    return selection->options.weighing == WEIGH_OFF_CPU ||
           selection->options.weighing == WEIGH_WALL;
}

// Whether the periods are the lengths of waits, and of running.
static inline bool weighs_lengths(const struct selection *selection)
{
    return weighs_time(selection) && !selection->options.weight;
}
