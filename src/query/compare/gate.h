// Tells a regression from noise. The whole is tested, and the self cost of each function that has
// `min_percent` of either side. One has regressed if it grew by more than `allowed_percent`, with a
// p-value below SIGNIFICANCE after the correction for that number of tests.
#pragma once

#include "query/compare/comparison.h"

#define SIGNIFICANCE 0.05

// Set the first three fields, and call gate_count_tests.
struct gate {
    const struct comparison *comparison;
    double min_percent, allowed_percent;
    size_t tests;
};

struct finding {
    struct difference difference;
    double growth; // in percent; infinite for a function that is new
    double p_value;
    enum {
        FINDING_NONE,
        FINDING_WITHIN_CHANCE, // it grew by more than is allowed
        FINDING_REGRESSION,
    } kind;
};

void gate_count_tests(struct gate *gate);
// Of a function's self cost, or of the whole. The p-value of a function that is too small to be
// tested is corrected for the number of all functions.
struct finding gate_judge(const struct gate *gate, const struct compared *cost);
// In percent: a smaller growth of the whole could not be significant, with these runs' spread.
double gate_least_growth(const struct gate *gate);
