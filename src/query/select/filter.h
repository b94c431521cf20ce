// The options that narrow a report to some samples, written as `perf report` takes them.
#pragma once

#include "base/text.h"
#include "query/store.h"

// Each is NULL when not given.
struct filter {
    const char *pids, *tids, *cpus; // 1,4-6
    const char *comms;              // a,b
    // START,STOP in seconds, where either may be left out, and more such ranges after spaces; or
    // parts of the recording: 10%/2 is its second tenth, and 0%-10%,30%-40% are two ranges.
    const char *times;
};

// Appends a condition on a row of `samples`, or nothing when there is no filter. `schema` is empty,
// or an attached database's name and a dot. A filter that is malformed is a usage error; one on a
// field that was not recorded, or on a name that no thread had, is an input error.
bool filter_to_sql(const struct filter *filter, const struct store *store, const char *schema,
                   struct text *sql, struct error *err);

// Appends the filters as they would be typed.
void filter_describe(const struct filter *filter, struct text *description);
