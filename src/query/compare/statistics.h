// Whether a cost differs between two sets of runs by more than chance explains: Welch's t-test.
#pragma once

#include "base/compiler.h"

// One cost over the runs of one side. All zeros has none.
struct observed {
    double sum;
    uint64_t samples;
    // Of the runs that were added, by Welford's method. The others had no such cost.
    double count, mean, squares;
};

void observed_add(struct observed *observed, double cost, uint64_t samples);

struct runs {
    size_t count;
    bool are_apart; // each was added by itself, and not all as one sum
};

struct estimate {
    double mean;
    double spread;   // the standard deviation of a run; NAN if the runs do not tell it
    double sampling; // the mean's standard error from counting samples alone
    double grain;    // what one sample weighs
    size_t runs;
};

struct estimate estimate_from(const struct observed *observed, struct runs runs);

struct difference {
    double change, error; // of the means, and its standard error
    double freedom;       // degrees; infinite where the error is that of sampling
};

struct difference difference_of(const struct estimate *before, const struct estimate *after);

// The chance of a change as large, in its direction, if there were none; times the number of
// `tests` that are made together, which is Bonferroni's correction.
double p_value(const struct difference *difference, size_t tests);
// The least change that would have this p-value.
double least_change(const struct difference *difference, size_t tests, double p);
