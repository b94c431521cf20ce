// Equal hashes never make two stacks one.
#include "stacks/chain_cache.h"
#include "support/test.h"

static struct path_entry add(struct call_tree *tree, const uint32_t *frames, size_t count)
{
    struct error err = {0};
    const struct path_entry *entry = call_tree_add(tree, frames, count, &err);
    assert_non_null(entry);
    return *entry;
}

static void paths_with_one_hash_get_their_own_nodes(void **state)
{
    (void)state;
    // A birthday search found the first two frames. All longer starts then collide too.
    const uint32_t one[] = {233120, 379461254, 7, 8, 9, 7, 8, 9, 7, 8, 9, 7, 8},
                   other[] = {118850, 1, 7, 8, 9, 7, 8, 9, 7, 8, 9, 7, 8};
    struct call_tree tree;
    struct error err = {0};
    assert_true(call_tree_init(&tree, &err));
    for (size_t count = 2; count <= COUNT_OF(one); count++) {
        struct path_entry first = add(&tree, one, count), second = add(&tree, other, count);
        assert_int_equal(first.hash, second.hash);
        assert_int_not_equal(first.node, second.node);
        for (uint32_t frame = 0; frame < 1000; frame++) // the table grows
            add(&tree, (uint32_t[]){(uint32_t)count, frame}, 2);
        assert_int_equal(add(&tree, one, count).node, first.node);
        assert_int_equal(add(&tree, other, count).node, second.node);
    }
    call_tree_deinit(&tree);
}

static struct record sample_of(const uint64_t *chain, size_t count)
{
    return (struct record){.mode = MODE_USER,
                           .sample = {.ip = chain[1], .chain = {(const void *)chain, count}}};
}

static void a_cached_chain_serves_only_its_own_words(void **state)
{
    (void)state;
    const uint64_t words[] = {PERF_CONTEXT_USER, 0x10, 0x20, 0x30},
                   other_leaf[] = {PERF_CONTEXT_USER, 0x11, 0x20, 0x30},
                   other_caller[] = {PERF_CONTEXT_USER, 0x10, 0x20, 0x31};
    struct record kept = sample_of(words, 4), same = sample_of(other_leaf, 4),
                  different = sample_of(other_caller, 4), shorter = sample_of(words, 3);
    struct chain_key key = {.leaf_frame = 1};
    struct chain_cache cache;
    assert_true(chain_cache_init(&cache, LINK_NONE));
    struct cached_chain *slot = &cache.entries[0];
    chain_cache_keep(&cache, slot, &key, &kept, (struct stack){0});
    assert_true(chain_cache_matches(&cache, slot, &key, &same));
    assert_false(chain_cache_matches(&cache, slot, &key, &different));
    assert_false(chain_cache_matches(&cache, slot, &key, &shorter));

    for (size_t i = 0; i < CHAIN_CACHE_WORDS / 2; i++) // its words are overwritten
        chain_cache_keep(&cache, slot + 1, &key, &different, (struct stack){0});
    assert_false(chain_cache_matches(&cache, slot, &key, &different));
    chain_cache_deinit(&cache);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_with_one_hash_get_their_own_nodes),
        cmocka_unit_test(a_cached_chain_serves_only_its_own_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
