// Names that are one function in two builds, and names that are not.
#include "naming/stable_names.h"

#include "support/random.h"
#include "support/test.h"

enum {
    MOST_NAMES = 4,
};

// The names of two recordings. Those in the same position are one function, and no others are.
struct recordings {
    const char *before[MOST_NAMES], *after[MOST_NAMES];
};

static void check(const struct recordings *cases, size_t count)
{
    for (const struct recordings *both = cases; both < cases + count; both++) {
        struct stable_names names = {0};
        for (int i = 0; i < MOST_NAMES; i++) {
            assert_true(!both->before[i] || stable_names_add(&names, 1, both->before[i]));
            assert_true(!both->after[i] || stable_names_add(&names, 2, both->after[i]));
        }
        assert_true(stable_names_settle(&names));
        for (int i = 0; i < MOST_NAMES * MOST_NAMES; i++) {
            const char *a = both->before[i / MOST_NAMES], *b = both->after[i % MOST_NAMES];
            if (a && b &&
                !strcmp(stable_name(&names, a), stable_name(&names, b)) !=
                    (i / MOST_NAMES == i % MOST_NAMES))
                fail_msg("%s is %s, and %s is %s", a, stable_name(&names, a), b,
                         stable_name(&names, b));
        }
        stable_names_deinit(&names);
    }
}

static void what_varies_is_left_out(void **state)
{
    (void)state;
    static const char *const rows[][3] = {
        {"churn.llvm.1234567890123", "churn.llvm.98765", "churn"},
        {"f.part.0.constprop.0", "f.isra.12.cold", "f"},
        {"f.cold", "f", "f"},
        {"f.cold.1", "f.lto_priv.0", "f"},
        {"f.__uniq.2073484512.llvm.77.warm", "f.specialized.2", "f"},
        {"ns::f(int) [clone .isra.0] [clone .cold]", "ns::f(int) (.llvm.12)", "ns::f(int)"},
        {"a::b::h0123456789abcdef", "a::b::hfedcba9876543210.llvm.5", "a::b"},
        {"_ZN1a1b17h0123456789abcdefE", "_ZN1a1b17hfedcba9876543210E", "_ZN1a1bE"},
        {"bpf_prog_6deef7357e7b4530_sd_fw", "bpf_prog_0123456789abcdef_sd_fw", "bpf_prog_sd_fw"},
        {"int J$$Lambda$1/0x00007f7004000c08.applyAsInt(int)",
         "int J$$Lambda/0x00007f1234001000.applyAsInt(int)", "int J$$Lambda.applyAsInt(int)"},
        {"LJ$$Lambda$14/1096979270;::run", "LJ$$Lambda$9.0x0000000800c03000;::run",
         "LJ$$Lambda;::run"},
        {"long java.lang.invoke.LambdaForm$MH/0x00007f7004003000.invoke(int)",
         "long java.lang.invoke.LambdaForm$MH/0x00007f7004002400.invoke(int)",
         "long java.lang.invoke.LambdaForm$MH.invoke(int)"},
        {"int jdk.proxy1.$Proxy0.f(int)", "int jdk.proxy2.$Proxy17.f(int)",
         "int jdk.proxy.$Proxy.f(int)"},
        {"GeneratedMethodAccessor1.invoke()", "GeneratedMethodAccessor23.invoke()",
         "GeneratedMethodAccessor.invoke()"},
        {"A$$EnhancerBySpringCGLIB$$5f2a.f()", "A$$EnhancerBySpringCGLIB$$c01d.f()",
         "A$$EnhancerBySpringCGLIB$$.f()"},
        {"a/B.run_[j]", "a/B.run_[0]", "a/B.run"},
        {"void [app] A::F(int32)[QuickJitted]", "void [app] A::F(int32)[OptimizedTier1]",
         "void [app] A::F(int32)"},
        {"stub<12> GenerateResolveStub<A>", "stub<7> GenerateResolveStub<A>",
         "stub GenerateResolveStub<A>"},
        {"JS:*parse /ci/before/a b/job.js:1:29", "LazyCompile:~parse /ci/after/job.js:7:15",
         "JS:parse job.js"},
        {"JS:^get v file:///a%20b/m.mjs:2:15", "JS:*'get v file:///c/m.mjs:2:15", "JS:get v m.mjs"},
        {"Script:~ /a/m.js:1:1", "JS:* /b/m.js:1:1", "JS: m.js:1:1"},
        {"JS:~read node:internal/fs/utils:5:3", "JS:*read node:internal/fs/utils:9:3",
         "JS:read node:internal/fs/utils"},
        {"JS:fib-0-liftoff", "JS:fib-0-turbofan", "JS:fib-0"},
        {"py::A.f:/ci/before/s.py", "py::A.f:/ci/after/s.py", "py::A.f:s.py"},
        {"py::loads:/usr/lib/python3.12/json/__init__.py",
         "py::loads:/opt/lib/python3.13/json/__init__.py", "py::loads:lib/python/json/__init__.py"},
        {"work (before/app.py:12)", "work (after/app.py:14)", "work (app.py)"},
        {"[JIT] block in f@/a/x.rb:3", "[JIT] block in f@/b/x.rb:4", "[JIT] block in f@x.rb"},
        {"TRACE_3::before/x.lua:4", "TRACE_12::after/x.lua:4", "TRACE::x.lua"},
        {"julia_sum_1234", "julia_sum_87", "julia_sum"},
        {"f.isra.0", "f.isra.0", "f.isra.0"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct stable_names names = {0};
        assert_true(stable_names_add(&names, 1, rows[i][0]) &&
                    stable_names_add(&names, 2, rows[i][1]) && stable_names_settle(&names));
        for (int side = 0; side < 2; side++) {
            struct text clue = {0};
            assert_string_equal(stable_name(&names, rows[i][side]), rows[i][2]);
            stable_name_clue(rows[i][side], &clue);
            assert_true(clue.length);
            assert_contains(rows[i][!side], text_string(&clue));
            text_deinit(&clue);
        }
        stable_names_deinit(&names);
    }
}

static void names_that_only_look_generated_stay_apart(void **state)
{
    (void)state;
    static const struct recordings cases[] = {
        {{"main.hot", "main.cold", "main.warm", "main"},
         {"main.hot", "main.cold", "main.warm", "main"}},
        {{"main.f.func1", "main.f.func2", "a.init.0", "a.init.1"},
         {"main.f.func1", "main.f.func2", "a.init.0", "a.init.1"}},
        {{"f._omp_fn.0", "f._omp_fn.1", "sha1", "sha256"},
         {"f._omp_fn.0", "f._omp_fn.1", "sha1", "sha256"}},
        {{"int J.lambda$main$0(int)", "int J.lambda$main$1(int)", "int J$1.f()", "int J$2.f()"},
         {"int J.lambda$main$0(int)", "int J.lambda$main$1(int)", "int J$1.f()", "int J$2.f()"}},
        {{"bpf_prog_add", "bpf_prog_dec", "RegExp:a/x.js", "RegExp:b/x.js"},
         {"bpf_prog_add", "bpf_prog_dec", "RegExp:a/x.js", "RegExp:b/x.js"}},
    };
    check(cases, COUNT_OF(cases));
}

static void files_of_one_name_stay_apart(void **state)
{
    (void)state;
    static const struct recordings cases[] = {
        {{"JS:*p /x/a/index.js:1:1", "JS:*p /x/b/index.js:1:1", "JS:*p /x/index.js:1:1"},
         {"JS:~p /y/z/a/index.js:1:1", "JS:*p /y/z/b/index.js:1:1", "JS:*p /y/z/index.js:3:1"}},
        {{"JS:*p /x/a/index.js:1:1", "JS:*p /x/b/index.js:1:1"}, {NULL, "JS:*p /y/b/index.js:1:1"}},
        {{"JS:*p /x/node_modules/a/index.js:1:1"}, {NULL, "JS:*p /x/node_modules/b/index.js:1:1"}},
        {{"JS:p /x/node_modules/a/i.js:1:1", "JS:p /x/node_modules/b/node_modules/a/i.js:1:1"},
         {"JS:p /y/node_modules/a/i.js:1:1", "JS:p /y/node_modules/b/node_modules/a/i.js:1:1"}},
        {{"py::f:/app/u.py", "py::f:/app/app/u.py", "py::f:/usr/lib/python3.12/u.py"},
         {"py::f:/new/u.py", "py::f:/new/app/u.py", "py::f:/usr/lib/python3.12/u.py"}},
    };
    check(cases, COUNT_OF(cases));
}

static void namesakes_in_a_file_stay_apart_and_follow_an_edit(void **state)
{
    (void)state;
    static const struct recordings cases[] = {
        {{"JS:* /x/a.js:3:11", "JS:* /x/a.js:3:20", "JS:* /x/a.js:9:11"},
         {"JS:~ /y/a.js:5:11", "JS:* /y/a.js:5:20", "JS:* /y/a.js:12:11"}},
        {{"JS:* /x/a.js:3:11"}, {NULL, "JS:* /y/a.js:8:20"}},
        {{"JS:*run /x/a.js:3:6", "JS:*run /x/a.js:9:6"},
         {"JS:*run /y/a.js:3:6", "JS:*run /y/a.js:11:6"}},
        // Each recording missed one of three.
        {{"JS:* /x/a.js:1:5", "JS:* /x/a.js:2:5"}, {NULL, "JS:* /y/a.js:2:5", "JS:* /y/a.js:3:5"}},
        {{"JS:* /x/a.js:1:5", "JS:* /x/a.js:2:5"}, {NULL, "JS:* /y/a.js:2:5"}},
    };
    check(cases, COUNT_OF(cases));
}

static void any_text_is_a_name(void **state)
{
    (void)state;
    static const char *const pieces[] = {
        "JS:",     "py::",          " ",     "/",      ":",      "1",   ".js", ")",
        "a",       ".cold",         "_ZN",   ".isra.", "julia_", "/0x", "(",   "$$Lambda",
        "file://", "node_modules/", "node:", ""};
    struct random random = {1};
    struct stable_names names = {0};
    struct text name = {0};
    for (int i = 0; i < 20000; i++) {
        text_clear(&name);
        for (uint64_t left = random_below(&random, 9); left; left--)
            text_append_string(&name, pieces[random_below(&random, COUNT_OF(pieces))]);
        assert_true(stable_names_add(&names, i % 3, text_string(&name)));
    }
    assert_true(stable_names_settle(&names));
    vector_each (seen, &names.seen)
        assert_true(!*seen->name || *stable_name(&names, seen->name));
    text_deinit(&name);
    stable_names_deinit(&names);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_varies_is_left_out),
        cmocka_unit_test(names_that_only_look_generated_stay_apart),
        cmocka_unit_test(files_of_one_name_stay_apart),
        cmocka_unit_test(namesakes_in_a_file_stay_apart_and_follow_an_edit),
        cmocka_unit_test(any_text_is_a_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
