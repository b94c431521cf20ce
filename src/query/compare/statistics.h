// Whether a cost differs between two sets of runs by more than chance explains: a t-test.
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
    bool are_apart;   // each was added by itself, and not all as one sum
    bool are_sampled; // an item is one sample, and not a wait or a sum of samples
};

// Runs that are known only by their sum tell no more of the spread than one does.
static inline size_t runs_apart(struct runs runs)
{
    return runs.are_apart ? runs.count : 1;
}

struct estimate {
    double mean;
    double spread;   // the standard deviation of a run; NAN if the runs do not tell it
    double sampling; // the mean's standard error from counting samples alone
    double grain;    // the step in which the cost is measured
    size_t runs;     // that are apart
};

struct estimate estimate_from(const struct observed *observed, struct runs runs);

// Runs that agree to the sample have a variance too, below what counting can show.
static inline double least_variance(const struct estimate *before, const struct estimate *after)
{
    double grain = before->grain > after->grain ? before->grain : after->grain;
    return grain * grain / 4;
}

struct difference {
    double change, error; // of the means, and its standard error
    double freedom;       // degrees; 0 if no side tells the spread, and the error is of sampling
    double variances;     // of a run before and of one after, added
};

// The side with fewer runs may agree by luck, so its variance is taken as at least `unevenness`
// times the other's. With equal numbers of runs this is Welch's test.
struct difference difference_of(const struct estimate *before, const struct estimate *after,
                                double unevenness);

// The chance of a change as large in either direction, if there were none. NAN without freedom.
double p_value(const struct difference *difference);
// The least change that would have this p-value.
double least_change(const struct difference *difference, double p);
// How many runs on each side give such a change that p-value four times in five; at most `most`.
size_t runs_to_show(const struct difference *difference, double change, double p, size_t most);
