// The gate's false alarms and its power. It prints the tables of docs/comparing.md.
#include "support/simulated_runs.h"
#include "support/test.h"

enum {
    MOST_RUNS = 30,
    TRIALS = 1000,
    TRIALS_OF_POWER = 200,
};

static const size_t shown[][SIDE_COUNT] = {{1, 1}, {1, 2},  {2, 2},  {5, 1}, {10, 1}, {20, 1},
                                           {3, 3}, {10, 2}, {2, 10}, {5, 5}, {10, 10}};

// With a limit of 0%, any growth that is significant fails.
static void false_alarms_under_each_noise(void **state)
{
    (void)state;
    struct random random = {1};
    int worst = 0;
    for (size_t i = 0; i < COUNT_OF(shown); i++) {
        print_message("| %zu, %zu |", shown[i][BEFORE], shown[i][AFTER]);
        for (enum noise noise = 0; noise < NOISE_COUNT; noise++) {
            struct trial trial = {{shown[i][BEFORE], shown[i][AFTER]}, .noise = noise};
            int alarms = simulate(&trial, TRIALS, &random).count[VERDICT_REGRESSED];
            print_message(" %.1f |", 100.0 * alarms / TRIALS);
            // One run cannot tell that its side varies more.
            if (alarms > worst && (noise != NOISE_UNEVEN || trial.runs[AFTER] > 1))
                worst = alarms;
        }
        print_message("\n");
    }
    assert_in_range(worst, 0, TRIALS / 20);
}

// Each number of runs on one side meets each on the other, under each noise.
static void false_alarms_for_every_number_of_runs(void **state)
{
    (void)state;
    struct random random = {2};
    int alarms[SIDE_COUNT][MOST_RUNS] = {0}, worst = 0, all = 0;
    for (size_t pair = 0; pair < (size_t)MOST_RUNS * MOST_RUNS; pair++)
        for (enum noise noise = 0; noise < NOISE_UNEVEN; noise++) {
            size_t before = pair / MOST_RUNS, after = pair % MOST_RUNS;
            int count =
                simulate(&(struct trial){{before + 1, after + 1}, .noise = noise}, 4, &random)
                    .count[VERDICT_REGRESSED];
            alarms[BEFORE][before] += count;
            alarms[AFTER][after] += count;
            all += count;
        }
    for (int i = 0; i < SIDE_COUNT * MOST_RUNS; i++)
        worst = (int)max_u64(worst, alarms[i / MOST_RUNS][i % MOST_RUNS]);
    int each = 4 * NOISE_UNEVEN * MOST_RUNS;
    print_message("%.1f%% of all, and %.1f%% at worst for one number of runs\n",
                  100.0 * all / each / MOST_RUNS, 100.0 * worst / each);
    assert_in_range(worst, 0, each / 20);
}

static void power(void **state)
{
    (void)state;
    static const struct trial changes[] = {
        {.of_function = 0.15},
        {.of_function = 1},
        {.of_whole = 0.16},
        {.of_whole = 0.16, .noise = NOISE_SHARED},
        {.of_whole = 1, .noise = NOISE_SHARED},
        {.of_whole = 0},
    };
    struct random random = {3};
    for (size_t i = 0; i < COUNT_OF(shown); i++) {
        print_message("| %zu, %zu |", shown[i][BEFORE], shown[i][AFTER]);
        for (size_t j = 0; j < COUNT_OF(changes); j++) {
            struct trial trial = changes[j];
            memcpy(trial.runs, shown[i], sizeof trial.runs);
            trial.allowed = 5;
            bool is_equal = j + 1 == COUNT_OF(changes);
            int right = simulate(&trial, TRIALS_OF_POWER, &random)
                            .count[is_equal ? VERDICT_PASSED : VERDICT_REGRESSED];
            print_message(" %.0f |", 100.0 * right / TRIALS_OF_POWER);
            assert_true(i + 1 < COUNT_OF(shown) || right > TRIALS_OF_POWER * 3 / 4);
        }
        print_message("\n");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(false_alarms_under_each_noise),
        cmocka_unit_test(false_alarms_for_every_number_of_runs),
        cmocka_unit_test(power),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
