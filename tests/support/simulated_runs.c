#include "support/simulated_runs.h"

#include "support/test.h"

#include <math.h>

enum {
    FUNCTIONS = 30,
    SAMPLES_OF_FIRST = 2500,
};

static double uniform(struct random *random)
{
    return ((double)random_below(random, 1U << 30) + 1) / (1U << 30);
}

static double normal(struct random *random)
{
    double radius = sqrt(-2 * log(uniform(random)));
    return radius * cos(2 * M_PI * uniform(random));
}

static double noise_of_run(enum noise noise, struct random *random)
{
    if (noise == NOISE_SHARED)
        return exp(0.1 * normal(random));
    return noise == NOISE_OUTLIERS && !random_below(random, 10) ? 1 - log(uniform(random)) / 2 : 1;
}

static double noise_of_function(enum noise noise, enum side side, int function,
                                struct random *random)
{
    switch (noise) {
    case NOISE_SKEWED:
        return exp(0.5 * normal(random));
    case NOISE_OUTLIERS:
        return random_below(random, 20) ? 1 : 3;
    case NOISE_ABSENT:
        return function % 2 && random_below(random, 2) ? 0 : 1;
    case NOISE_UNEVEN:
        return fmax(0, 1 + (side == AFTER ? 0.15 : 0.05) * normal(random));
    default:
        return 1;
    }
}

static void add_run(struct comparison *comparison, const struct trial *trial, enum side side,
                    struct random *random)
{
    double whole = 0, speed = noise_of_run(trial->noise, random);
    for (int i = 0; i < FUNCTIONS; i++) {
        double growth = side == AFTER ? trial->of_whole + (i ? 0 : trial->of_function) : 0;
        double expected = SAMPLES_OF_FIRST / (i + 1.0) * (1 + growth) * speed;
        expected *= noise_of_function(trial->noise, side, i, random);
        double samples =
            fmax(0, round(expected + hypot(sqrt(expected), 0.02 * expected) * normal(random)));
        assert_true(comparison_observe(comparison, side, &comparison->functions.items[i], samples,
                                       (uint64_t)samples));
        whole += samples;
    }
    observed_add(&comparison->whole.self[side], whole, (uint64_t)whole);
}

struct verdicts simulate(const struct trial *trial, int times, struct random *random)
{
    struct verdicts verdicts = {0};
    while (times--) {
        struct comparison comparison = {0};
        for (int i = 0; i < FUNCTIONS; i++)
            assert_true(vector_push(&comparison.functions, (struct compared){0}));
        for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
            comparison.runs[side] = (struct runs){trial->runs[side], trial->runs[side] > 1, true};
            for (size_t run = 0; run < trial->runs[side]; run++)
                add_run(&comparison, trial, side, random);
        }
        struct gate gate = {
            .comparison = &comparison, .min_percent = 1, .allowed_percent = trial->allowed};
        gate_prepare(&gate);
        assert_true(gate_decide(&gate));
        verdicts.count[gate.verdict]++;
        gate_deinit(&gate);
        comparison_deinit(&comparison);
    }
    return verdicts;
}
