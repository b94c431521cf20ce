// The gate's verdicts on runs of a made-up program: 10,000 samples in 30 functions, of which the
// first has a quarter, and the others less by their rank.
#pragma once

#include "query/compare/gate.h"
#include "support/random.h"

// Each comes on top of the sampling error, and of 2% by which each function varies.
enum noise {
    NOISE_PLAIN,
    NOISE_SHARED,   // the machine's speed varies by 10%
    NOISE_SKEWED,   // each function is log-normal, with a sigma of 0.5
    NOISE_OUTLIERS, // a run in ten is slower by half on average, and a function in twenty threefold
    NOISE_ABSENT,   // every second function is missing from half of the runs
    NOISE_UNEVEN,   // functions vary by 5% before, and by 15% after
    NOISE_COUNT,
};

struct trial {
    size_t runs[SIDE_COUNT];
    enum noise noise;
    double allowed;               // percent
    double of_whole, of_function; // the true growth, as a fraction
};

struct verdicts {
    int count[VERDICT_REGRESSED + 1];
};

struct verdicts simulate(const struct trial *trial, int times, struct random *random);
