#include "support/test.h"
#include "web/time_cells.h"

enum {
    TALLIES = 20,
    LENGTH = 1000000,
    START = 7000,
};

static uint64_t overlap(uint64_t first, uint64_t end, uint64_t other_first, uint64_t other_end)
{
    first = max_u64(first, other_first);
    return max_u64(first, min_u64(end, other_end)) - first;
}

// Tally N waits once, from N * 10007 for N * 30011, and has one sample with no time.
static void check_waits(size_t most_cells, uint64_t width)
{
    struct time_cells cells = {.most_cells = most_cells};
    time_cells_set_axis(&cells, START, START + LENGTH);
    for (uint32_t tally = 1; tally <= TALLIES; tally++) {
        uint64_t length = (uint64_t)tally * 30011;
        assert_true(time_cells_add(&cells, tally, -1, 0, (struct cost){1, 5}));
        assert_true(time_cells_add(&cells, tally, (int64_t)tally * 10007, length,
                                   (struct cost){1, length}));
    }
    assert_int_equal(cells.width, width);
    assert_int_equal(cells.was_coarsened, width > 2000);

    struct cost sum = {0};
    vector_each (cell, &cells.list) {
        uint64_t end = cells.start + cell->slice * width, tally = cell->tally;
        assert_int_equal(cell->cost.period,
                         cell->slice == NO_TIME
                             ? 5
                             : overlap(end - width, end, tally * 10007, tally * (10007 + 30011)));
        cost_add(&sum, cell->cost);
    }
    assert_int_equal(sum.samples, 2 * TALLIES);
    assert_int_equal(sum.period, 5 * TALLIES + 30011 * TALLIES * (TALLIES + 1) / 2);
    time_cells_deinit(&cells);
}

static void a_wait_is_shared_among_its_slices(void **state)
{
    (void)state;
    check_waits(SIZE_MAX, 2000);
}

static void too_many_cells_widen_the_slices_and_lose_nothing(void **state)
{
    (void)state;
    check_waits(1000, 8000);
    check_waits(1, 64000); // no wider, or too few would be left
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wait_is_shared_among_its_slices),
        cmocka_unit_test(too_many_cells_widen_the_slices_and_lose_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
