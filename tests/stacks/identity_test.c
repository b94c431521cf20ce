// Equal hashes never make two stacks one.
#include "perfdata/records/known_callers.h"
#include "stacks/chain_cache.h"
#include "support/test.h"

static uint32_t add(struct call_tree *tree, const uint32_t *frames, size_t count)
{
    struct error err = {0};
    uint32_t leaf = call_tree_add(tree, frames, count, &err), node = leaf;
    for (; count--; node = tree->nodes.items[node].parent)
        assert_int_equal(tree->nodes.items[node].frame, frames[count]);
    assert_int_equal(node, ROOT_PATH);
    return leaf;
}

static uint64_t last_hash(const struct call_tree *tree)
{
    return tree->last_path.items[tree->last_path.count - 1].hash;
}

static void paths_with_one_hash_get_their_own_nodes(void **state)
{
    (void)state;
    // The first two frames are worked out to collide. All longer starts then collide too.
    const uint32_t one[] = {1, 2798049634, 7, 8, 9, 7, 8, 9},
                   other[] = {1058115722, 1, 7, 8, 9, 7, 8, 9};
    struct call_tree tree;
    struct error err = {0};
    assert_true(call_tree_init(&tree, &err));
    for (size_t count = 2; count <= COUNT_OF(one); count++) {
        uint32_t first = add(&tree, one, count);
        uint64_t hash = last_hash(&tree);
        uint32_t second = add(&tree, other, count);
        assert_int_equal(last_hash(&tree), hash);
        for (uint32_t frame = 0; frame < 1000; frame++) // the table grows
            add(&tree, (uint32_t[]){(uint32_t)count, frame}, 2);
        assert_int_equal(add(&tree, one, count), first);
        assert_int_equal(add(&tree, other, count), second);
    }
    call_tree_deinit(&tree);
}

static struct record sample_of(const uint64_t *chain, size_t count)
{
    return (struct record){.mode = MODE_USER,
                           .sample = {.ip = chain[1], .chain = {(const void *)chain, count}}};
}

// All get one hash.
static uint64_t number_of(struct known_callers *known, const uint64_t *chain, size_t count)
{
    struct record record = sample_of(chain, count);
    assert_true(known_callers_number(known, &record, 1));
    assert_int_not_equal(record.sample.callers_number, 0);
    return record.sample.callers_number;
}

static void callers_share_a_number_only_if_their_words_are_equal(void **state)
{
    (void)state;
    const uint64_t words[] = {PERF_CONTEXT_USER, 0x10, 0x20, 0x30},
                   other_leaf[] = {PERF_CONTEXT_USER, 0x11, 0x20, 0x30},
                   other_caller[] = {PERF_CONTEXT_USER, 0x10, 0x20, 0x31};
    struct known_callers known = {0};
    uint64_t last = number_of(&known, words, 4);
    assert_int_equal(number_of(&known, other_leaf, 4), last);
    for (size_t i = 0; i < KNOWN_CALLERS_CODES; i++) { // the memory fills, and no number recurs
        uint64_t next = i % 3 == 0   ? number_of(&known, other_caller, 4)
                        : i % 3 == 1 ? number_of(&known, words, 4)
                                     : number_of(&known, words, 3);
        assert_true(next > last);
        last = next;
    }
    known_callers_deinit(&known);
}

static void callers_that_differ_in_any_bit_are_told_apart(void **state)
{
    (void)state;
    struct known_callers known = {0};
    for (size_t bit = 0; bit < 128; bit++) {
        uint64_t words[] = {PERF_CONTEXT_USER, 0x10, 0, 0};
        uint64_t plain = number_of(&known, words, 4);
        words[2 + bit / 64] ^= (uint64_t)1 << bit % 64;
        uint64_t changed = number_of(&known, words, 4);
        assert_int_not_equal(changed, plain);
        assert_int_equal(number_of(&known, words, 4), changed);
    }
    known_callers_deinit(&known);
}

static void a_chain_with_a_link_serves_only_its_own_leaf(void **state)
{
    (void)state;
    const uint64_t words[] = {PERF_CONTEXT_USER, 0x10, 0x20},
                   other_leaf[] = {PERF_CONTEXT_USER, 0x14, 0x20};
    struct record kept = sample_of(words, 3), other = sample_of(other_leaf, 3);
    struct chain_key key = {.callers_number = 1, .leaf_frame = 1},
                     newer = {.callers_number = 2, .leaf_frame = 1};
    struct chain_cache cache;
    assert_true(chain_cache_init(&cache, LINK_IN_CHAIN));
    struct stack first = {0}, second = {0};
    chain_cache_keep(&cache, cache.sets, &key, &kept, &first);
    chain_cache_keep(&cache, cache.sets, &newer, &other, &second);
    assert_int_not_equal(first.slot, second.slot);
    assert_int_equal(chain_cache_find(&cache, cache.sets, &key, &kept)->slot, first.slot);
    assert_int_equal(chain_cache_find(&cache, cache.sets, &newer, &other)->slot, second.slot);
    assert_null(chain_cache_find(&cache, cache.sets, &key, &other));
    chain_cache_deinit(&cache);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_with_one_hash_get_their_own_nodes),
        cmocka_unit_test(callers_share_a_number_only_if_their_words_are_equal),
        cmocka_unit_test(callers_that_differ_in_any_bit_are_told_apart),
        cmocka_unit_test(a_chain_with_a_link_serves_only_its_own_leaf),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
