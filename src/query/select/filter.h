// Turns the options that narrow a report into a condition on a row of `items`.
#pragma once

#include "query/select/selection_state.h"

struct interval;

// Sets the selection's condition, and what the filters say of it. A filter that is malformed is a
// usage error; one on a field that was not recorded, or on a name that nothing had, is an input
// error.
bool apply_filters(struct selection *selection, struct error *err);

// How many of the filters keep a part of a recording, and not all of it or none.
size_t filters_within_recordings(const struct selection_options *options);

// Appends the filters as they would be typed.
void filter_describe(const struct selection_options *options, struct text *description);

// Each kind of filter appends a condition that needs no brackets next to an AND.
typedef bool filter_function(struct selection *selection, const char *value, struct text *condition,
                             struct error *err);
filter_function add_time_filter, add_comm_filter, add_host_filter, add_recording_filter,
    add_label_filter, add_focus_filter, add_ignore_filter, add_dso_filter, add_state_filter;

// Appends, as literals, those of the names in the query `known` that the list stands for. If there
// is none, the message says that there is no such `what`.
bool find_listed_names(const struct selection *selection, const char *list, const char *what,
                       const char *known, struct text *names, struct error *err);

// Sorts them and joins those that touch. Gives how many are left.
size_t merge_intervals(struct interval *ranges, size_t count);

// A binary search in merged ranges.
void append_in_ranges(struct text *condition, const char *column, const struct interval *ranges,
                      size_t count);
