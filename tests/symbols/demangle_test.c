#include "support/test.h"
#include "symbols/demangle.h"

// `expected` is NULL for a name that must stay as it is.
static void assert_demangles(const char *name, const char *expected)
{
    struct text result = {0};
    text_append_string(&result, ">");
    assert_int_equal(demangle(name, &result), expected != NULL);
    assert_string_equal(text_string(&result) + 1, expected ? expected : "");
    text_deinit(&result);
}

static void names_take_perfs_form(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"_ZN1n3fooIiEEvT_", "n::foo<int>"},
        {"_ZN2ns1fEi.cold", "ns::f"},
        {"_ZN2ns1fEi.isra.0.constprop.1", "ns::f"},
        {"_ZNSo5flushEv@@GLIBCXX_3.4", "std::ostream::flush"},
        {"_ZN2ns1fEi@plt", "ns::f@plt"},
        {"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"},
        {"_ZN4core3fmt5write17h0123456789abcdefE.llvm.123", "core::fmt::write"},
        {"_ZN3app4main28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE",
         "app::main::{{closure}}"},
        {"_RNvNtCs1234_7mycrate3foo3bar", "mycrate::foo::bar"},
        {"_RINvCs1234_7mycrate3barmE@plt", "mycrate::bar::<u32>@plt"},
        {"_D3app3hotFiZl", "app.hot"},
        {"_D3app3hotFiZl.part.0", "app.hot"},
        {"_D3app3hotFiZl@plt", "app.hot@plt"},
        {"_D3app3Box3getMxFPFiZvZi", "app.Box.get"},
        {"_D3app5outerFiZ5innerMFZv", "app.outer(int).inner"},
        {"_D3std5stdio__T7writelnTAyaZQnFNfQjZv", "std.stdio.writeln!(immutable(char)[]).writeln"},
        {"_D3app5counti", "app.count"},
        {"_Dmain", "D main"},
        {"_DYNAMIC", NULL},
        {"_D3Draw", NULL},
        {"_D3app3hotFiZl_wrapper", NULL},
        {"_Dmain_loop", NULL},
        {"_D", NULL},
        {"_", NULL},
        {"main", NULL},
        {"f", NULL},
        {"", NULL},
        {"_Z", NULL},
        {"memcpy@plt", NULL},
        {"_Zbroken@plt", NULL},
        {"_RNvNtCs1234_7mycrate3foo9cut", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_demangles(cases[i][0], cases[i][1]);
}

static void repeat(struct text *text, const char *piece, size_t times)
{
    while (times--)
        text_append_string(text, piece);
}

static void a_name_of_thousands_of_characters_is_decoded(void **state)
{
    (void)state;
    struct text name = {0}, expected = {0};
    repeat(&name, "_ZN", 1);
    repeat(&name, "20abcdefghijklmnopqrst", 400);
    repeat(&name, "1fEv", 1);
    repeat(&expected, "abcdefghijklmnopqrst::", 400);
    repeat(&expected, "f", 1);
    assert_demangles(text_string(&name), text_string(&expected));
    text_deinit(&name);
    text_deinit(&expected);
}

static void a_name_past_a_limit_stays_mangled(void **state)
{
    (void)state;
    struct text name = {0};
    for (size_t depth = 16000; depth < 100000; depth *= 4) {
        text_clear(&name);
        repeat(&name, "_Z1fI", 1);
        repeat(&name, "P", depth);
        repeat(&name, "iEvv", 1);
        assert_demangles(text_string(&name), NULL);
    }

    // Each argument holds the one before it twice.
    text_clear(&name);
    repeat(&name, "_Z1fI1AIiiE", 1);
    for (const char *digit = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *digit; digit++)
        text_format(&name, "S0_IS%c_S%c_E", *digit, *digit);
    repeat(&name, "Evv", 1);
    assert_demangles(text_string(&name), NULL);
    text_deinit(&name);
}

static void a_costly_d_name_stays_mangled(void **state)
{
    (void)state;
    // Each parameter is a map from the one before it to the same.
    struct text name = {0};
    repeat(&name, "_D1a1fFHiiHQeQg", 1);
    repeat(&name, "HQgQi", 3);
    struct text brief = {0};
    text_format(&brief, "%sZv", text_string(&name));
    assert_demangles(text_string(&brief), "a.f");
    text_deinit(&brief);
    repeat(&name, "HQgQi", 60);
    repeat(&name, "Zv", 1);
    assert_demangles(text_string(&name), NULL);

    // Each function's type, which never ends, is tried in two ways.
    text_clear(&name);
    repeat(&name, "_D1a1fF", 1);
    repeat(&name, "S1aF", 60);
    assert_demangles(text_string(&name), NULL);
    text_deinit(&name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_take_perfs_form),
        cmocka_unit_test(a_name_of_thousands_of_characters_is_decoded),
        cmocka_unit_test(a_name_past_a_limit_stays_mangled),
        cmocka_unit_test(a_costly_d_name_stays_mangled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
