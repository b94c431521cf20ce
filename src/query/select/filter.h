// The options that narrow a report to some samples, written as `perf report` takes them.
#pragma once

#include "base/text.h"
#include "query/store.h"

enum filter_kind {
    FILTER_PID, // 1,4-6, as are the thread's and the CPU's
    FILTER_TID,
    FILTER_COMM, // a,b
    FILTER_CPU,
    // START,STOP in seconds, where either may be left out, and more such ranges after spaces; or
    // parts of the recording: 10%/2 is its second tenth, and 0%-10%,30%-40% are two ranges.
    FILTER_TIME,
    FILTER_COUNT,
};

struct filter {
    const char *values[FILTER_COUNT]; // NULL where not given
};

struct filter_context {
    const struct store *store;
    const char *schema; // empty, or an attached database's name and a dot
};

// Writes a condition on a row of `items` to the empty `sql`, or nothing when there is no filter. A
// filter that is malformed is a usage error; one on a field that was not recorded, or on a name
// that no thread had, is an input error.
bool filter_to_sql(const struct filter *filter, const struct filter_context *context,
                   struct text *sql, struct error *err);

// Appends the filters as they would be typed.
void filter_describe(const struct filter *filter, struct text *description);
