#include "query/compare/gate.h"

#include <math.h>

static bool is_tested(const struct gate *gate, const struct compared *cost)
{
    return fmax(comparison_share(gate->comparison, BEFORE, &cost->self[BEFORE]),
                comparison_share(gate->comparison, AFTER, &cost->self[AFTER])) >= gate->min_percent;
}

static double percent_of_before(const struct gate *gate, const struct compared *cost, double change)
{
    double before = estimate_from(&cost->self[BEFORE], gate->comparison->runs[BEFORE]).mean;
    return before > 0 ? 100 * change / before : change > 0 ? INFINITY : 0;
}

void gate_count_tests(struct gate *gate)
{
    gate->tests = 1;
    vector_each (function, &gate->comparison->functions)
        gate->tests += is_tested(gate, function);
}

struct finding gate_judge(const struct gate *gate, const struct compared *cost)
{
    bool tested = is_tested(gate, cost);
    struct finding finding = {.difference = comparison_difference(gate->comparison, cost->self)};
    finding.growth = percent_of_before(gate, cost, finding.difference.change);
    finding.p_value =
        p_value(&finding.difference, tested ? gate->tests : gate->comparison->functions.count + 1);
    if (tested && finding.growth > gate->allowed_percent)
        finding.kind = finding.p_value < SIGNIFICANCE ? FINDING_REGRESSION : FINDING_WITHIN_CHANCE;
    return finding;
}

double gate_least_growth(const struct gate *gate)
{
    const struct compared *whole = &gate->comparison->whole;
    struct difference difference = comparison_difference(gate->comparison, whole->self);
    return percent_of_before(gate, whole, least_change(&difference, gate->tests, SIGNIFICANCE));
}
