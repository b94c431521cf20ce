// The queries of docs/sql.md, each with the figures that it must give.
#include "support/extension_rig.h"
#include "support/sketch.h"

#define CART "void com.shop.cart.Cart.add(int)"
#define LIST "int java.util.List.size()"

// In the page's order. Those of stock SQL run with no extension.
static const struct {
    const char *rows;
    bool has_stock_form;
} recipes[] = {
    {"3\n", true},
    {"17\n", true},
    {"leaf|39\nparse|16\n" LIST "|8\n", true},
    {"|55\njava.util|8\n", false},
    {"* com.shop.cart.*|8\n* java.util.*|8\n", true},
    {"main;parse|600\n", true},
    {"copy|[kernel.kallsyms]|16|16\n" LIST
     "|app|8|8\nleaf|app|7|7\nmain|app|0|31\nparse|app|0|19\n" CART "|app|0|8\nhelper|app|0|2\n",
     false},
    {"app|parse|19\n", false},
    {"leaf|7|32\nmain|31|32\n", false},
    {"1\n", false},
};

static void sketch_shop(struct scratch *scratch)
{
    static const char *const stacks[] = {"main|parse|parse#2|leaf", "main|parse|helper|leaf",
                                         "main|leaf", "main|" CART "|" LIST "|" CART "|" LIST,
                                         "main|parse|k:copy"};
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_event(b, .name = "cpu-clock/freq=99/", .type = PERF_TYPE_SOFTWARE);
    add_event(b, .name = "kmem:kmalloc", .type = PERF_TYPE_SOFTWARE, .config = 2);
    struct sketch sketch = {scratch, b, 10, 0x100000, {0}};
    sketch_start(&sketch);
    for (size_t i = 0; i < COUNT_OF(stacks); i++)
        sketch_sample(&sketch, stacks[i], .period = 1U << i, .time = 1 + i);
    sketch_sample(&sketch, "main|parse", .event = 1, .period = 1, .time = 6);
    sketch_sample(&sketch, "main|parse", .event = 1, .period = 1, .time = 7);
    sketch_sample(&sketch, "main|leaf", .period = 32, .time = 6000000000);
    sketch_export(&sketch, "", "out.db");
    scratch_run(
        scratch,
        "forge out.db \"UPDATE dsos SET short_name = 'app' WHERE short_name GLOB '*JIT*'; "
        "INSERT INTO sample_fields VALUES (1, 6, 'bytes_req', 200), (2, 7, 'bytes_req', 400)\"");
}

static void each_recipe_gives_its_figures(void **state)
{
    sketch_shop(*state);
    int blocks =
        atoi(scratch_run(*state, "awk '/^```/ { to = /sql/ ? ++n \".sql\" : \"\"; next } "
                                 "to { print > to } END { print n }' \"$PROJECT\"/docs/sql.md"));
    int block = 0;
    for (size_t i = 0; i < COUNT_OF(recipes); i++) {
        const char *rows = scratch_run(
            *state, EXTENSIBLE_SHELL " -bail -readonly -cmd '.load " EXTENSION "' out.db < %d.sql",
            ++block);
        assert_string_equal(rows, recipes[i].rows);
        if (recipes[i].has_stock_form)
            assert_string_equal(
                scratch_run(*state, "sqlite3 -bail -readonly out.db < %d.sql", ++block), rows);
    }
    assert_int_equal(block, blocks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(each_recipe_gives_its_figures)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
