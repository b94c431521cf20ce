#include "base/containers/range_map.h"
#include "support/random.h"
#include "support/test.h"

enum {
    SPACE = 96,
    COPIES = 4,
};

// What each byte of a small address space maps to; a NULL owner is a hole.
struct model {
    void *owner[SPACE];
    uint64_t offset[SPACE];
};

static void assert_matches(const struct range_map *map, const struct model *model, uint64_t base)
{
    for (uint64_t i = 0; i < SPACE; i++) {
        const struct range *range = range_map_find(map, base + i);
        assert_ptr_equal(range ? range->owner : NULL, model->owner[i]);
        if (range)
            assert_int_equal(range->offset + (base + i - range->start), model->offset[i]);
    }
    uint64_t at = 0;
    for (const struct range *range; (range = range_map_next(map, at)); at = range->end)
        assert_true(at <= range->start && range->start < range->end);
}

static void change_at_random(struct range_map *map, struct model *model, uint64_t base, void *owner,
                             struct random *random)
{
    uint64_t start = random_below(random, SPACE);
    uint64_t end =
        min_u64(start + random_below(random, random_below(random, 8) ? 6 : SPACE), SPACE);
    struct range range = {base + start, base + end, random_next(random), owner};
    bool fills = random_below(random, 4) == 0;
    assert_true(fills ? range_map_fill_gaps(map, range) : range_map_overlay(map, range));
    for (uint64_t i = start; i < end; i++) {
        if (fills && model->owner[i])
            continue;
        model->owner[i] = owner;
        model->offset[i] = range.offset + (i - start);
    }
}

static void overlays_merges_and_copies_match_a_byte_model(void **state)
{
    (void)state;
    char owners[300];
    for (uint64_t seed = 0; seed < 60; seed++) {
        struct random random = {seed};
        uint64_t base = seed % 2 ? UINT64_MAX - SPACE : 0;
        struct range_map maps[COPIES] = {0};
        struct model models[COPIES] = {0};
        for (size_t step = 0; step < sizeof owners; step++) {
            size_t changed = random_below(&random, COPIES), other = random_below(&random, COPIES);
            if (step % 7 == 0 && other != changed) {
                range_map_deinit(&maps[changed]);
                maps[changed] = range_map_copy(&maps[other]);
                models[changed] = models[other];
            } else if (step % 7 == 0) { // or else there would soon be no gaps to fill
                range_map_deinit(&maps[changed]);
                models[changed] = (struct model){0};
            }
            change_at_random(&maps[changed], &models[changed], base, &owners[step], &random);
            for (size_t i = 0; i < COPIES; i++)
                assert_matches(&maps[i], &models[i], base);
        }
        for (size_t i = 0; i < COPIES; i++)
            range_map_deinit(&maps[i]);
    }
}

static void a_range_that_only_touches_others_stays_whole(void **state)
{
    (void)state;
    char owner;
    struct range_map map = {0};
    assert_true(range_map_overlay(&map, (struct range){0, 10, 0, &owner}));
    assert_true(range_map_overlay(&map, (struct range){20, 30, 0, &owner}));
    assert_true(range_map_fill_gaps(&map, (struct range){10, 20, 7, &owner}));
    for (uint64_t start = 0; start < 30; start += 10) {
        const struct range *range = range_map_next(&map, start);
        assert_int_equal(range->start, start);
        assert_int_equal(range->end, start + 10);
    }
    range_map_deinit(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overlays_merges_and_copies_match_a_byte_model),
        cmocka_unit_test(a_range_that_only_touches_others_stays_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
