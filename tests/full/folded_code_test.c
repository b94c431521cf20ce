// Functions with the same code, which a compiler or a linker has folded into one.
#include "base/text.h"
#include "support/coded_recording.h"

enum {
    CODE_SIZE = 24, // reaches into the loop of any function here, and not past its end
};

// Each family of functions has ten lines: "a" from 1, "bbb" from 11, "cc" from 21.
static void write_families(struct scratch *scratch, const char *storage)
{
    static const char *const names[] = {"a", "bbb", "cc"};
    struct text all = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *n = names[i];
        const char *family = arena_format(&scratch->strings,
                                          "#line %zu\nextern volatile long sink;\n"
                                          "static inline void %s_step(long n) { sink = n; }\n"
                                          "__attribute__((noinline)) %s void %s(long rounds)\n"
                                          "{ for (long n = 0; n < rounds; n++) %s_step(n); }\n"
                                          "void call_%s(long n) { %s(n + %zu); sink++; }\n",
                                          1 + 10 * i, n, storage, n, n, n, n, i);
        scratch_write_text(scratch, arena_format(&scratch->strings, "%s.c", n), family);
        text_append_string(&all, family);
    }
    scratch_write_text(scratch, "all.c", text_string(&all));
    scratch_write_text(scratch, "main.c",
                       "volatile long sink;\nvoid call_a(long), call_bbb(long), call_cc(long);\n"
                       "int main(int n, char **v) { call_a(n); call_bbb(n); call_cc(n); }\n");
    text_deinit(&all);
}

static void export_samples_in(struct scratch *scratch, const char *symbol)
{
    uint64_t start = coded_address(scratch, "app", symbol);
    struct builder *b = coded_start(scratch, "app", "x86_64", &(struct event_spec){0});
    for (uint64_t at = start; at < start + CODE_SIZE; at++)
        add_sample(b, .pid = CODED_PID, .ip = at, .chain = WORDS(PERF_CONTEXT_USER, at));
    coded_export(scratch, b, "--as-recorded --inline --lines");
}

static void assert_one_family(struct scratch *scratch, const char *build, const char *symbol)
{
    print_message("%s\n", build);
    scratch_run(scratch, "%s -O2 -g -fno-unroll-loops -Wl,--build-id main.c -o app", build);
    assert_int_equal(coded_address(scratch, "app", symbol),
                     coded_address(scratch, "app", strchr(symbol, '_') ? "_ZL2ccl" : "cc"));
    export_samples_in(scratch, symbol);
    assert_string_equal(
        scratch_query(
            scratch, "out.db",
            "SELECT count(DISTINCT name), count(DISTINCT family) FROM ("
            "  SELECT name, instr('abc', substr(name, 1, 1)) AS family FROM symbols "
            "  WHERE id > 0 UNION SELECT NULL, 1 + line / 10 FROM call_path_lines "
            "  WHERE line UNION SELECT NULL, 1 + line / 10 FROM instructions WHERE line)"),
        "2|1");
}

static void a_name_has_its_own_lines_and_inlined_functions(void **state)
{
    static const char *const compilers[] = {"gcc -fno-ipa-icf", "clang"};
    static const char *const linkers[] = {"gold", "lld", "mold"};
    static const char *const files[] = {"a.c bbb.c cc.c", "all.c"};
    struct scratch *scratch = *state;
    write_families(scratch, "");
    for (size_t i = 0; i < 12; i++)
        assert_one_family(scratch,
                          arena_format(&scratch->strings,
                                       "%s -ffunction-sections -fuse-ld=%s -Wl,--icf=all %s",
                                       compilers[i % 2], linkers[i / 2 % 3], files[i / 6]),
                          "a");
}

static void so_has_one_that_gcc_folded(void **state)
{
    write_families(*state, "static");
    assert_one_family(*state, "gcc all.c", "a");
    assert_one_family(*state, "g++ all.c", "_ZL1al");
}

static void assert_named_spin(struct scratch *scratch, const char *source)
{
    scratch_write_text(scratch, "main.c", source);
    scratch_run(scratch, "gcc -g -Wl,--build-id main.c -o app");
    export_samples_in(scratch, "spin");
    assert_string_equal(scratch_query(scratch, "out.db", "SELECT name FROM symbols WHERE id > 0"),
                        "spin");
}

static void a_public_alias_keeps_its_name(void **state)
{
    assert_named_spin(*state, "volatile long sink;\n"
                              "void __lib_spin(long n) { while (n--) sink = n; }\n"
                              "void spin(long) __attribute__((alias(\"__lib_spin\")));\n"
                              "int main(void) {}\n");
}

// As glibc's functions are.
static void so_does_a_function_with_an_asm_label(void **state)
{
    assert_named_spin(*state,
                      "volatile long sink;\n"
                      "void spin(long) __asm__(\"__GI_spin\");\n"
                      "void spin(long n) { while (n--) sink = n; }\n"
                      "void public(long) __asm__(\"spin\") __attribute__((alias(\"__GI_spin\")));\n"
                      "int main(void) {}\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_name_has_its_own_lines_and_inlined_functions),
        scratch_test(so_has_one_that_gcc_folded),
        scratch_test(a_public_alias_keeps_its_name),
        scratch_test(so_does_a_function_with_an_asm_label),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
