#include "query/compare/gate.h"

#include "query/compare/shuffles.h"

#include <math.h>

enum {
    CHOICES_FOR_FUNCTIONS = 20, // with fewer, chance alone puts the true one first too often
    CHOICES_FOR_A_HALF = 40,    // the same, for half of SIGNIFICANCE
    LEAST_ADVISED_RUNS = 4,     // which give more choices than that
};

// With few choices, each run after must cost 1 + GROSS / choices times as much as any before.
#define GROSS 3.0
// A function leaves the verdict open if it is above the limit with such a corrected p-value.
#define SUSPICION 0.5

static bool is_whole(const struct gate *gate, const struct compared *cost)
{
    return cost == &gate->comparison->whole;
}

static bool is_tested(const struct gate *gate, const struct compared *cost)
{
    return fmax(comparison_share(gate->comparison, BEFORE, &cost->self[BEFORE]),
                comparison_share(gate->comparison, AFTER, &cost->self[AFTER])) >= gate->min_percent;
}

static struct estimate self_of(const struct gate *gate, const struct compared *cost, enum side side)
{
    return estimate_from(&cost->self[side], gate->comparison->runs[side]);
}

static double percent_of_before(const struct gate *gate, const struct compared *cost, double change)
{
    double before = self_of(gate, cost, BEFORE).mean;
    return before > 0 ? 100 * change / before : change > 0 ? INFINITY : 0;
}

// One function's few runs say little of how much more their side varies, but all functions' do.
void gate_prepare(struct gate *gate)
{
    const struct runs *runs = gate->comparison->runs;
    double variation[SIDE_COUNT] = {0};
    vector_each (function, &gate->comparison->functions) {
        if (!is_tested(gate, function))
            continue;
        gate->tested++;
        if (function->self[BEFORE].count + function->self[AFTER].count <
            (double)(runs[BEFORE].count + runs[AFTER].count))
            continue;
        for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
            struct estimate estimate = self_of(gate, function, side);
            variation[side] += pow(estimate.spread / estimate.mean, 2);
        }
    }
    enum side fewer = runs[BEFORE].count < runs[AFTER].count ? BEFORE : AFTER;
    double ratio = variation[fewer] / variation[!fewer];
    gate->unevenness = isfinite(ratio) && ratio > 1 ? ratio : 1;
}

// Bonferroni's factor. That of functions is doubled, since a t-test is trusted less far out in its
// tail.
static double correction(const struct gate *gate, const struct compared *cost)
{
    if (is_whole(gate, cost))
        return 1;
    return 2 * (double)(is_tested(gate, cost) ? gate->tested : gate->comparison->functions.count);
}

struct finding gate_measure(const struct gate *gate, const struct compared *cost)
{
    struct finding finding = {
        .difference = comparison_difference(gate->comparison, cost->self, gate->unevenness)};
    finding.growth = percent_of_before(gate, cost, finding.difference.change);
    finding.p_value = correction(gate, cost) * p_value(&finding.difference);
    finding.p_value = finding.p_value > 1 ? 1 : finding.p_value;
    return finding;
}

double gate_most_growth(const struct gate *gate)
{
    const struct compared *whole = &gate->comparison->whole;
    struct difference difference = gate_measure(gate, whole).difference;
    if (!(difference.freedom > 0))
        return INFINITY;
    return percent_of_before(gate, whole,
                             difference.change + least_change(&difference, 2 * SIGNIFICANCE));
}

static double allowed_change(const struct gate *gate, const struct compared *cost)
{
    return self_of(gate, cost, BEFORE).mean * gate->allowed_percent / 100;
}

static bool is_significant(const struct gate *gate, const struct compared *cost)
{
    struct finding finding = gate_measure(gate, cost);
    return finding.growth > gate->allowed_percent && finding.p_value < SIGNIFICANCE;
}

enum verdict gate_judge(const struct gate *gate, const struct compared *cost)
{
    if (!is_tested(gate, cost))
        return VERDICT_PASSED;
    if (is_significant(gate, cost) &&
        (is_whole(gate, cost) ? gate->whole_stands_out
                              : gate->stands_out[cost - gate->comparison->functions.items]))
        return VERDICT_REGRESSED;
    if (is_whole(gate, cost))
        return gate_most_growth(gate) > gate->allowed_percent ? VERDICT_INCONCLUSIVE
                                                              : VERDICT_PASSED;
    struct difference beyond = gate_measure(gate, cost).difference;
    beyond.change -= allowed_change(gate, cost);
    return beyond.change > 0 && correction(gate, cost) * p_value(&beyond) < SUSPICION
               ? VERDICT_INCONCLUSIVE
               : VERDICT_PASSED;
}

// `columns` has each function's, from 1, or 0 to leave it out; it may be NULL. The whole is first.
static bool fill_table(const struct comparison *comparison, const size_t *columns, bool with_whole,
                       struct run_table *table)
{
    table->before_runs = runs_apart(comparison->runs[BEFORE]);
    table->after_runs = runs_apart(comparison->runs[AFTER]);
    table->cells =
        calloc((table->before_runs + table->after_runs) * table->costs + 1, sizeof *table->cells);
    for (enum side side = BEFORE; table->cells && side < SIDE_COUNT; side++) {
        struct runs runs = comparison->runs[side];
        vector_each (cost, &comparison->run_costs[side]) {
            size_t run = cost->run + (side == AFTER ? table->before_runs : 0);
            double *row = table->cells + run * table->costs;
            double self = cost->self / (runs.are_apart ? 1 : (double)runs.count);
            row[0] += with_whole ? self : 0;
            if (columns && columns[cost->function])
                row[columns[cost->function]] = self;
        }
    }
    return table->cells;
}

static double correlate(const struct gate *gate, const struct compared *cost,
                        struct run_table *table, size_t column)
{
    struct estimate before = self_of(gate, cost, BEFORE), after = self_of(gate, cost, AFTER);
    return standardise(table, column, least_variance(&before, &after));
}

static bool is_gross(const struct run_table *wholes, double choices)
{
    double most_before = 0, least_after = INFINITY;
    for (size_t run = 0; run < wholes->before_runs; run++)
        most_before = fmax(most_before, wholes->cells[run]);
    for (size_t run = 0; run < wholes->after_runs; run++)
        least_after = fmin(least_after, wholes->cells[wholes->before_runs + run]);
    return least_after >= (1 + GROSS / choices) * most_before;
}

// Which functions are shuffled must not depend on which runs are after. So it is those that have
// `min_percent` of any run, among which are all that are tested.
static bool shuffle_functions(struct gate *gate, const struct run_table *wholes, bool with_whole)
{
    const struct comparison *comparison = gate->comparison;
    size_t count = comparison->functions.count, *columns = calloc(count + 1, sizeof *columns);
    struct run_table table = {.costs = 1};
    for (enum side side = BEFORE; columns && side < SIDE_COUNT; side++)
        vector_each (cost, &comparison->run_costs[side]) {
            double whole = wholes->cells[cost->run + (side == AFTER ? wholes->before_runs : 0)];
            if (!columns[cost->function] && 100 * cost->self >= gate->min_percent * whole)
                columns[cost->function] = table.costs++;
        }
    double *correlations = calloc(count + 1, sizeof *correlations), least = 0;
    bool ok = columns && correlations && fill_table(comparison, columns, with_whole, &table);
    double of_whole = ok && with_whole ? correlate(gate, &comparison->whole, &table, 0) : 0;
    for (size_t i = 0; ok && i < count; i++)
        if (columns[i])
            correlations[i] = correlate(gate, &comparison->functions.items[i], &table, columns[i]);
    ok = ok && correlation_to_exceed(&table, SIGNIFICANCE / 2, &least);
    for (size_t i = 0; ok && i < count; i++)
        gate->stands_out[i] = correlations[i] > least;
    gate->whole_stands_out = of_whole > least;
    free(table.cells);
    free(correlations);
    free(columns);
    return ok;
}

static bool shuffle(struct gate *gate)
{
    struct run_table wholes = {.costs = 1};
    if (!fill_table(gate->comparison, NULL, true, &wholes))
        return false;
    double choices = count_choices(wholes.before_runs, wholes.after_runs), least = 0;
    bool has_own_half = choices >= CHOICES_FOR_A_HALF;
    bool ok = gate->has_too_few_runs || shuffle_functions(gate, &wholes, !has_own_half);
    if (!has_own_half) {
        gate->whole_stands_out |= is_gross(&wholes, choices);
    } else {
        double correlation = correlate(gate, &gate->comparison->whole, &wholes, 0);
        ok = ok && correlation_to_exceed(&wholes, SIGNIFICANCE / 2, &least);
        gate->whole_stands_out = correlation > least;
    }
    free(wholes.cells);
    return ok;
}

// A growth above the limit is to be told from none, and one below it from the limit. Of one just
// below, noise is the likelier cause, so half of the limit is taken.
static size_t runs_to_decide(const struct gate *gate, const struct compared *cost)
{
    struct difference difference = gate_measure(gate, cost).difference;
    double limit = allowed_change(gate, cost);
    if (!(difference.freedom > 0))
        return ADVISED_RUNS;
    return difference.change > limit
               ? runs_to_show(&difference, difference.change, SIGNIFICANCE / correction(gate, cost),
                              MOST_ADVISED_RUNS)
               : runs_to_show(&difference, fmax(limit - difference.change, limit / 2),
                              2 * SIGNIFICANCE, MOST_ADVISED_RUNS);
}

bool gate_decide(struct gate *gate)
{
    const struct comparison *comparison = gate->comparison;
    bool needs_shuffles = is_significant(gate, &comparison->whole);
    vector_each (function, &comparison->functions)
        needs_shuffles |= is_tested(gate, function) && is_significant(gate, function);
    size_t before = runs_apart(comparison->runs[BEFORE]),
           after = runs_apart(comparison->runs[AFTER]);
    gate->has_too_few_runs = count_choices(before, after) < CHOICES_FOR_FUNCTIONS;
    if (!(gate->stands_out = calloc(comparison->functions.count + 1, sizeof(bool))) ||
        (needs_shuffles && !shuffle(gate)))
        return false;
    gate->verdict = gate->has_too_few_runs ? VERDICT_INCONCLUSIVE : VERDICT_PASSED;
    gate->runs_needed = max_u64(LEAST_ADVISED_RUNS, 1 + min_u64(before, after));
    for (size_t i = 0; i <= comparison->functions.count; i++) {
        const struct compared *cost = i ? &comparison->functions.items[i - 1] : &comparison->whole;
        enum verdict verdict = gate_judge(gate, cost);
        gate->verdict = verdict > gate->verdict ? verdict : gate->verdict;
        if (verdict == VERDICT_INCONCLUSIVE)
            gate->runs_needed = max_u64(gate->runs_needed, runs_to_decide(gate, cost));
    }
    return true;
}

void gate_deinit(struct gate *gate)
{
    free(gate->stands_out);
}
