#include "support/test.h"
#include "symbols/kernel/kallsyms.h"
#include "symbols/kernel/module_list.h"

static struct kallsyms *parse(const char *lines)
{
    struct text text = {0};
    struct kallsyms *kallsyms;
    text_append_string(&text, lines);
    assert_int_equal(kallsyms_parse("kallsyms", text, &kallsyms), 0);
    return kallsyms;
}

static void assert_symbol(const struct symbol_table *table, const char *name, uint64_t start,
                          uint64_t end)
{
    const struct symbol *symbol = symbol_table_find(table, start);
    assert_non_null(symbol);
    assert_string_equal(symbol->name, name);
    assert_int_equal(symbol->start, start);
    assert_int_equal(symbol->end, end);
    assert_ptr_equal(symbol_table_find(table, end - 1), symbol);
    assert_ptr_not_equal(symbol_table_find(table, end), symbol);
}

static void a_symbol_ends_where_the_next_starts_in_any_order(void **state)
{
    (void)state;
    struct kallsyms *k = parse("c0109000 T far\nc0100000 T first\nc0100040 t second\n");
    assert_symbol(&k->core, "first", 0xc0100000, 0xc0100040);
    assert_symbol(&k->core, "second", 0xc0100040, 0xc0109000);
    kallsyms_destroy(k);
}

static void the_last_symbol_reaches_a_page_past_its_page(void **state)
{
    (void)state;
    static const struct {
        const char *line;
        uint64_t start, end;
    } cases[] = {
        {"ffffffffc0002000 t last", 0xffffffffc0002000, 0xffffffffc0003000},
        {"ffffffffc0002001 t last", 0xffffffffc0002001, 0xffffffffc0004000},
        {"ffffffffc0002fff t last", 0xffffffffc0002fff, 0xffffffffc0004000},
        {"ffffffffffffe001 t last", 0xffffffffffffe001, UINT64_MAX},
        {"fffffffffffff000 t last", 0xfffffffffffff000, UINT64_MAX},
        {"fffffffffffffff0 t last", 0xfffffffffffffff0, UINT64_MAX},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct kallsyms *k = parse(cases[i].line);
        assert_symbol(&k->core, "last", cases[i].start, cases[i].end);
        kallsyms_destroy(k);
    }
}

static void no_symbol_spans_the_gap_between_kernel_and_modules(void **state)
{
    (void)state;
    struct kallsyms *k = parse("ffffffff81000010 T before\nffffffffff600000 T above\n"
                               "ffffffffa0000000 t one\t[m]\nffffffffa0003010 t two\t[m]\n"
                               "ffffffffa0100000 t other\t[n]\n");
    assert_symbol(&k->core, "before", 0xffffffff81000010, 0xffffffff81002000);
    struct symbol_table table = {0};
    assert_true(kallsyms_module_table(kallsyms_find_module(k, "[m]"), 0xffffffffa0000000, &table));
    assert_symbol(&table, "one", 0, 0x3010);
    assert_symbol(&table, "two", 0x3010, 0x5000);
    symbol_table_deinit(&table);
    kallsyms_destroy(k);
}

static void the_last_listed_alias_wins(void **state)
{
    (void)state;
    struct kallsyms *k = parse("1000 T global_and_longer\n2000 T end\n1000 W __w\n2000 t __e\n");
    assert_symbol(&k->core, "__w", 0x1000, 0x2000);
    assert_symbol(&k->core, "__e", 0x2000, 0x3000);
    kallsyms_destroy(k);
}

static void only_code_and_data_are_kept(void **state)
{
    (void)state;
    struct kallsyms *k = parse("1000 T t1\n1010 t t2\n1020 W w1\n1030 w w2\n1040 D d\n1050 b b\n"
                               "1050 t $a\n1060 r constant\n1070 A absolute\n"
                               "1080 t __entry_SYSCALL_64_trampoline\n");
    static const uint8_t bindings[] = {BINDING_GLOBAL, BINDING_LOCAL,  BINDING_WEAK,
                                       BINDING_LOCAL,  BINDING_GLOBAL, BINDING_LOCAL};
    assert_int_equal(k->core.symbols.count, COUNT_OF(bindings));
    for (size_t i = 0; i < COUNT_OF(bindings); i++)
        assert_int_equal(k->core.symbols.items[i].binding, bindings[i]);
    assert_symbol(&k->core, "b", 0x1050, 0x3000);
    assert_int_equal(k->unread.count, 0);
    kallsyms_destroy(k);
}

static void per_cpu_offsets_are_no_addresses(void **state)
{
    (void)state;
    struct kallsyms *k = parse("0 D irq_stack\n14000 D __per_cpu_end\nffffffff81000000 T _text\n");
    assert_null(symbol_table_find(&k->core, 0x400000));
    assert_null(kallsyms_defect(k, &(struct recorded_kernel){0}, &(uint64_t){0}));
    kallsyms_destroy(k);
}

static void the_way_a_file_was_saved_changes_nothing(void **state)
{
    (void)state;
    static const char *const forms[] = {
        "c01000a0 T one\nc01000f0 t two\nbf0000b0 t three\t[m]\n",
        "c01000a0 T one\r\nc01000f0 t two\r\nbf0000b0 t three\t[m]\r\n",
        "\xef\xbb\xbf\n0xC01000A0 T one\n\n \t\n0XC01000F0 t two\nBF0000B0 t three [m]",
        "  bf0000b0\tt\tthree  [m]  \nc01000a0   T one \nc01000f0\tt two",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct kallsyms *k = parse(forms[i]);
        assert_int_equal(k->unread.count, 0);
        assert_symbol(&k->core, "one", 0xc01000a0, 0xc01000f0);
        assert_symbol(&k->core, "two", 0xc01000f0, 0xc0102000);
        const struct kallsyms_module *module = kallsyms_find_module(k, "[m]");
        assert_non_null(module);
        assert_string_equal(module->symbols.items[0].name, "three");
        assert_int_equal(module->first_code, 0xbf0000b0);
        kallsyms_destroy(k);
    }
}

static void lines_that_cannot_be_read_are_counted(void **state)
{
    (void)state;
    struct kallsyms *k = parse("$ cat /proc/kallsyms\n1000 T good\n1010 T\n1020 TT name\n"
                               "1030 T name junk\n10000000000000000 T long\n1040 t cut\t[mo");
    assert_int_equal(k->unread.count, 6);
    assert_string_equal(k->unread.first, "$ cat /proc/kallsyms");
    assert_int_equal(k->core.symbols.count, 1);
    kallsyms_destroy(k);
}

static void modules_are_listed_highest_first(void **state)
{
    (void)state;
    static const char text[] = "ecb 16384 0 - Live 0xbf063000\r\n\r\n"
                               "my_mod  4096 2 a,b, Live BF14B000 (OE)\r\n"
                               "hidden 4096 0 - Live 0x00000000\n"
                               "a 1 0 - Live 0x1000 b 1 0 - Live 0x2000\n"
                               "Module Size Used by\nlsmod 4096 0";
    struct module_list list = {0};
    assert_true(module_list_parse(&list, text, sizeof text - 1));
    assert_int_equal(list.modules.count, 2);
    assert_string_equal(list.modules.items[0].name, "[my_mod]");
    assert_int_equal(list.modules.items[0].start, 0xbf14b000);
    assert_int_equal(list.modules.items[1].size, 16384);
    assert_int_equal(list.hidden_count, 1);
    assert_int_equal(list.unread.count, 3);
    module_list_deinit(&list);
}

static void a_module_is_named_after_its_file(void **state)
{
    (void)state;
    static const char *const paths[] = {"/a.ko/my-mod.ko", "/my_mod.ko.gz", "/my-mod.ko.xz",
                                        "/my-mod.ko.zst", "[my-mod]"};
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        assert_true(is_module_path(paths[i]));
        assert_string_equal(module_name_of(paths[i], &arena), "[my_mod]");
    }
    assert_false(is_module_path("/build.ko/vmlinux"));
    arena_deinit(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_symbol_ends_where_the_next_starts_in_any_order),
        cmocka_unit_test(the_last_symbol_reaches_a_page_past_its_page),
        cmocka_unit_test(no_symbol_spans_the_gap_between_kernel_and_modules),
        cmocka_unit_test(the_last_listed_alias_wins),
        cmocka_unit_test(only_code_and_data_are_kept),
        cmocka_unit_test(per_cpu_offsets_are_no_addresses),
        cmocka_unit_test(the_way_a_file_was_saved_changes_nothing),
        cmocka_unit_test(lines_that_cannot_be_read_are_counted),
        cmocka_unit_test(modules_are_listed_highest_first),
        cmocka_unit_test(a_module_is_named_after_its_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
