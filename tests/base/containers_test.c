#include "base/containers/hash_table.h"
#include "base/containers/sort.h"
#include "base/workers.h"
#include "support/random.h"
#include "support/test.h"

static void sorting_is_stable_for_any_spread_of_keys(void **state)
{
    (void)state;
    struct random random = {1};
    struct sort_pair pairs[3000];
    for (int round = 0; round < 100; round++) {
        size_t count = random_below(&random, round % 2 ? 60 : COUNT_OF(pairs));
        uint64_t mask = random_next(&random) >> random_below(&random, 64)
                                                    << random_below(&random, 64);
        uint64_t sum = 0;
        for (size_t i = 0; i < count; i++) {
            pairs[i] = (struct sort_pair){random_next(&random) & mask, i};
            sum += pairs[i].key * (i + 1);
        }
        assert_true(sort_pairs(pairs, count));
        for (size_t i = 0; i < count; i++) {
            sum -= pairs[i].key * (pairs[i].value + 1);
            assert_true(!i || pairs[i - 1].key < pairs[i].key ||
                        (pairs[i - 1].key == pairs[i].key && pairs[i - 1].value < pairs[i].value));
        }
        assert_int_equal(sum, 0);
    }
}

static void a_hash_table_finds_every_entry_of_a_key(void **state)
{
    (void)state;
    struct hash_table table = {0};
    for (uint64_t i = 0; i < 3000; i++)
        assert_true(hash_table_add_number(&table, i % 1000 << 32, i + 1));
    for (uint64_t key = 0; key < 1000; key++) {
        struct hash_search search = {.key = key << 32};
        uint64_t sum = 0;
        for (struct hash_slot *slot; (slot = hash_table_next(&table, &search));)
            sum += slot->number;
        assert_int_equal(sum, 3 * (key + 1) + 3000);
    }
    assert_int_equal(hash_table_number(&table, 1), 0);
    hash_table_deinit(&table);
}

static void count_run(void *counter)
{
    ++*(int *)counter;
}

static void a_task_runs_once_with_any_number_of_threads(void **state)
{
    (void)state;
    for (unsigned threads = 0; threads <= 8; threads++) {
        struct error err;
        struct workers *workers = threads ? workers_create(threads, &err) : NULL;
        struct task tasks[20];
        int runs[COUNT_OF(tasks)] = {0};
        for (size_t i = 0; i < COUNT_OF(tasks); i++)
            task_start(&tasks[i], workers, count_run, &runs[i]);
        task_abandon(&tasks[0]);
        assert_in_range(runs[0], 0, threads > 1);
        for (size_t i = COUNT_OF(tasks); --i;) {
            task_wait(&tasks[i]);
            task_wait(&tasks[i]);
            assert_int_equal(runs[i], 1);
        }
        workers_destroy(workers);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorting_is_stable_for_any_spread_of_keys),
        cmocka_unit_test(a_hash_table_finds_every_entry_of_a_key),
        cmocka_unit_test(a_task_runs_once_with_any_number_of_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
