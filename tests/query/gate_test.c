// The test behind --fail-above: against published values, and in a simulation.
#include "query/compare/gate.h"

#include "support/random.h"
#include "support/test.h"

#include <math.h>

enum {
    FUNCTIONS = 200,
    RUNS = 5,
    SAMPLES = 10000, // of a run
    TRIALS = 400,
};

static struct estimate estimate_of(const double *costs, size_t count, size_t runs)
{
    struct observed observed = {0};
    for (size_t i = 0; i < count; i++)
        observed_add(&observed, costs[i], (uint64_t)costs[i]);
    return estimate_from(&observed, (struct runs){runs, runs > 1});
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
        struct difference difference = {-2 * rows[i].t, 2, rows[i].freedom};
        assert_near(p_value(&difference, 1) / rows[i].p, 1, 0.002);
        assert_near(p_value(&difference, 5) / rows[i].p, 5, 0.01);
        assert_near(least_change(&difference, 1, rows[i].p), 2 * rows[i].t, 0.002);
    }
}

static void the_error_and_freedom_are_welchs(void **state)
{
    (void)state;
    // The variances are 1 and 20/3, so those of the means are 1/3 and 5/3.
    struct estimate before = estimate_of((double[]){9, 10, 11}, 3, 3);
    struct estimate after = estimate_of((double[]){12, 14, 16, 18}, 4, 4);
    struct difference difference = difference_of(&before, &after);
    assert_near(difference.change, 5, 1e-12);
    assert_near(difference.error, sqrt(2), 1e-12);
    assert_near(difference.freedom, 4 / (1 / 18.0 + 25 / 27.0), 1e-12);
}

static void a_run_without_the_function_counts_as_zero(void **state)
{
    (void)state;
    struct estimate estimate = estimate_of((double[]){3, 6}, 2, 3);
    assert_near(estimate.mean, 3, 1e-12);
    assert_near(estimate.spread, 3, 1e-12);
}

static void single_and_equal_runs_still_have_an_error(void **state)
{
    (void)state;
    struct estimate hundred = estimate_of((double[]){100}, 1, 1),
                    more = estimate_of((double[]){125}, 1, 1);
    assert_near(difference_of(&hundred, &more).error, 15, 1e-12);

    struct estimate varied = estimate_of((double[]){80, 100, 120}, 3, 3);
    assert_near(difference_of(&varied, &more).error, 20 * sqrt(1 + 1 / 3.0), 1e-12);
    assert_near(difference_of(&more, &varied).freedom, 2, 0);

    struct estimate threes = estimate_of((double[]){3, 3}, 2, 2),
                    fours = estimate_of((double[]){4, 4}, 2, 2);
    struct difference one_sample = difference_of(&threes, &fours);
    assert_true(p_value(&one_sample, 2) > SIGNIFICANCE);
}

static double normal(struct random *random)
{
    double u = ((double)random_below(random, 1U << 30) + 1) / (1U << 30),
           v = (double)random_below(random, 1U << 30) / (1U << 30);
    return sqrt(-2 * log(u)) * cos(2 * M_PI * v);
}

// The first function has a fifth of the cost, and the others' falls with their rank. A function's
// cost varies by 2% between runs, with all others or by itself, and then by the error of sampling.
static bool gate_fails(struct random *random, double slowdown, bool varies_together)
{
    struct comparison comparison = {.runs = {{RUNS, true}, {RUNS, true}}};
    double harmonic = 0;
    for (int i = 0; i < FUNCTIONS; i++) {
        harmonic += i ? 1.0 / (i + 1) : 0;
        assert_true(vector_push(&comparison.functions, (struct compared){0}));
    }
    for (int run = 0; run < SIDE_COUNT * RUNS; run++) {
        enum side side = run / RUNS;
        double whole = 0, common = normal(random);
        for (int i = 0; i < FUNCTIONS; i++) {
            double share = i ? 0.8 / (i + 1) / harmonic : 0.2 * (side == AFTER ? 1 + slowdown : 1);
            double expected =
                SAMPLES * share * (1 + 0.02 * (varies_together ? common : normal(random)));
            double samples = fmax(0, round(expected + sqrt(expected) * normal(random)));
            observed_add(&comparison.functions.items[i].self[side], samples, (uint64_t)samples);
            whole += samples;
        }
        observed_add(&comparison.whole.self[side], whole, (uint64_t)whole);
    }
    struct gate gate = {.comparison = &comparison, .min_percent = 1, .allowed_percent = 5};
    gate_count_tests(&gate);
    bool fails = gate_judge(&gate, &comparison.whole).kind == FINDING_REGRESSION;
    vector_each (function, &comparison.functions)
        fails |= gate_judge(&gate, function).kind == FINDING_REGRESSION;
    comparison_deinit(&comparison);
    return fails;
}

static void alarms_are_seldom_false_and_slowdowns_seldom_missed(void **state)
{
    (void)state;
    struct random random = {1};
    for (int together = 0; together < 2; together++) {
        int false_alarms = 0, found = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            false_alarms += gate_fails(&random, 0, together);
            found += gate_fails(&random, 0.15, together);
        }
        print_message("of %d: %d false alarms, %d slowdowns found\n", TRIALS, false_alarms, found);
        assert_in_range(false_alarms, 0, TRIALS * 5 / 100);
        assert_in_range(found, TRIALS * 90 / 100, TRIALS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tails_are_those_of_the_tables),
        cmocka_unit_test(the_error_and_freedom_are_welchs),
        cmocka_unit_test(a_run_without_the_function_counts_as_zero),
        cmocka_unit_test(single_and_equal_runs_still_have_an_error),
        cmocka_unit_test(alarms_are_seldom_false_and_slowdowns_seldom_missed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
