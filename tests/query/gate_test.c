// The test behind --fail-above: against published values, and in a simulation.
#include "query/compare/gate.h"

#include "support/simulated_runs.h"
#include "support/test.h"

#include <math.h>

static struct estimate estimate_of(const double *costs, size_t count, size_t runs)
{
    struct observed observed = {0};
    for (size_t i = 0; i < count; i++)
        observed_add(&observed, costs[i], (uint64_t)costs[i]);
    return estimate_from(&observed, (struct runs){runs, runs > 1, true});
}

static void assert_near(double value, double expected, double tolerance)
{
    if (!(fabs(value - expected) <= tolerance))
        fail_msg("%g is not %g", value, expected);
}

// The upper critical values of Student's t, as any table has them.
static void tails_are_those_of_the_tables(void **state)
{
    (void)state;
    static const struct {
        double freedom, p, t;
    } rows[] = {
        {1, 0.05, 6.314},  {1, 0.001, 318.309}, {2, 0.01, 6.965},    {4, 0.025, 2.776},
        {8, 0.001, 4.501}, {30, 0.10, 1.310},   {100, 0.005, 2.626}, {INFINITY, 0.025, 1.960},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct difference difference = {-2 * rows[i].t, 2, rows[i].freedom, 0};
        assert_near(p_value(&difference) / rows[i].p, 2, 0.004);
        assert_near(least_change(&difference, 2 * rows[i].p), 2 * rows[i].t, 0.002);
    }
}

static void the_error_and_freedom_are_welchs(void **state)
{
    (void)state;
    // The variances are 1 and 4, so those of the means are 1/3 and 4/3.
    struct estimate before = estimate_of((double[]){9, 10, 11}, 3, 3);
    struct estimate after = estimate_of((double[]){13, 15, 17}, 3, 3);
    struct difference difference = difference_of(&before, &after, 1);
    assert_near(difference.change, 5, 1e-12);
    assert_near(difference.error, sqrt(5 / 3.0), 1e-12);
    assert_near(difference.freedom, 50 / 17.0, 1e-12);
    // A change of one standard deviation takes 17 runs, in the usual tables of power.
    assert_int_equal(runs_to_show(&(struct difference){.variances = 2}, 1, 0.05, 1000), 17);
}

static void a_run_without_the_function_counts_as_zero(void **state)
{
    (void)state;
    struct estimate estimate = estimate_of((double[]){3, 6}, 2, 3);
    assert_near(estimate.mean, 3, 1e-12);
    assert_near(estimate.spread, 3, 1e-12);
}

static void few_and_equal_runs_claim_no_small_spread(void **state)
{
    (void)state;
    struct estimate hundred = estimate_of((double[]){100}, 1, 1),
                    more = estimate_of((double[]){125}, 1, 1);
    struct difference single = difference_of(&hundred, &more, 1);
    assert_near(single.error, 15, 1e-12);
    assert_true(isnan(p_value(&single)));

    struct estimate varied = estimate_of((double[]){80, 100, 120}, 3, 3),
                    twins = estimate_of((double[]){125, 125}, 2, 2);
    assert_near(difference_of(&varied, &more, 1).error, 20 * sqrt(1 + 1 / 3.0), 1e-12);
    assert_near(difference_of(&twins, &varied, 1).error, 20 * sqrt(1 / 2.0 + 1 / 3.0), 1e-12);

    struct estimate threes = estimate_of((double[]){3, 3}, 2, 2),
                    fours = estimate_of((double[]){4, 4}, 2, 2);
    struct difference one_sample = difference_of(&threes, &fours, 1);
    assert_true(p_value(&one_sample) > SIGNIFICANCE);
}

// tests/full/gate_simulation_test.c has every number of runs.
static void alarms_are_seldom_false(void **state)
{
    (void)state;
    static const size_t runs[][2] = {{1, 1}, {2, 2}, {3, 3}, {10, 1}, {10, 2}, {2, 10}, {5, 5}};
    enum {
        TRIALS = 40
    };
    struct random random = {1};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        struct trial trial = {.runs = {runs[i][0], runs[i][1]}};
        int alarms = 0;
        for (; trial.noise < NOISE_COUNT; trial.noise++)
            alarms += simulate(&trial, TRIALS, &random).count[VERDICT_REGRESSED];
        assert_in_range(alarms, 0, TRIALS * NOISE_COUNT / 20);
    }
}

static void verdicts_are_reached_where_the_runs_allow(void **state)
{
    (void)state;
    static const struct {
        struct trial trial;
        enum verdict verdict;
    } rows[] = {
        {{{5, 5}, .allowed = 5, .of_function = 0.25}, VERDICT_REGRESSED},
        {{{3, 3}, .allowed = 5, .of_function = 1}, VERDICT_REGRESSED},
        {{{10, 2}, .allowed = 5, .of_function = 0.5}, VERDICT_REGRESSED},
        {{{25, 25}, NOISE_SHARED, .allowed = 5, .of_whole = 0.16}, VERDICT_REGRESSED},
        {{{2, 2}, .allowed = 5, .of_whole = 1}, VERDICT_REGRESSED},
        {{{10, 1}, .allowed = 5, .of_whole = 0.5}, VERDICT_REGRESSED},
        {{{5, 5}, .allowed = 5}, VERDICT_PASSED},
        {{{5, 5}, NOISE_SHARED, .allowed = 1}, VERDICT_INCONCLUSIVE},
        {{{1, 1}, .allowed = 5, .of_whole = 1}, VERDICT_INCONCLUSIVE},
    };
    struct random random = {2};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        int count = simulate(&rows[i].trial, 50, &random).count[rows[i].verdict];
        if (count < 40)
            fail_msg("row %zu has its verdict %d times in 50", i, count);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tails_are_those_of_the_tables),
        cmocka_unit_test(the_error_and_freedom_are_welchs),
        cmocka_unit_test(a_run_without_the_function_counts_as_zero),
        cmocka_unit_test(few_and_equal_runs_claim_no_small_spread),
        cmocka_unit_test(alarms_are_seldom_false),
        cmocka_unit_test(verdicts_are_reached_where_the_runs_allow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
