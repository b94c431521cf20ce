// Tells a regression from noise, as docs/comparing.md sets out. The whole is tested, and the self
// cost of each function that has `min_percent` of either side. Each of the two has half of the
// false alarms that are allowed.
#pragma once

#include "query/compare/comparison.h"

#define SIGNIFICANCE 0.05

enum {
    ADVISED_RUNS = 5,
    MOST_ADVISED_RUNS = 1000,
};

enum verdict {
    VERDICT_PASSED,
    VERDICT_INCONCLUSIVE,
    VERDICT_REGRESSED,
};

// Set the first three fields, and leave the rest zero.
struct gate {
    const struct comparison *comparison;
    double min_percent, allowed_percent;

    size_t tested;     // functions
    double unevenness; // as difference_of takes it

    // What gate_decide finds.
    bool has_too_few_runs; // to test functions, or the whole for less than a gross change
    bool whole_stands_out, *stands_out;
    enum verdict verdict;
    size_t runs_needed; // on each side, if it is inconclusive
};

struct finding {
    struct difference difference;
    double growth;  // in percent; infinite for a function that is new
    double p_value; // corrected for the number of tests; NAN if no side tells the spread
};

// Enough for gate_measure.
void gate_prepare(struct gate *gate);
// Of a function's self cost, or of the whole. The p-value of a function that is too small to be
// tested is corrected for the number of all functions.
struct finding gate_measure(const struct gate *gate, const struct compared *cost);

// After gate_prepare. False if memory ran out.
bool gate_decide(struct gate *gate);
// After that, the verdict on one cost.
enum verdict gate_judge(const struct gate *gate, const struct compared *cost);
// In percent: the most by which the whole may have grown, for all that these runs tell.
double gate_most_growth(const struct gate *gate);

void gate_deinit(struct gate *gate);
