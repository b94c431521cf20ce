#include "support/test.h"
#include "symbols/demangle.h"

static void signatures_are_decoded(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"Ljava/lang/StringLatin1;equals([B[B)Z", "java.lang.StringLatin1.equals(byte[], byte[])"},
        {"Ljava/lang/Object;<init>()V", "java.lang.Object<init>()"},
        {"La/P$B;match(La/M;ZJ)[La/M;", "a.P$B.match(a.M, boolean, long)"},
        {"LMain;_run([[Ljava/lang/String;I)V", "Main._run(java.lang.String[][], int)"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct text name = {0};
        assert_true(demangle(cases[i][0], &name));
        assert_string_equal(text_string(&name), cases[i][1]);
        text_deinit(&name);
    }
}

static void other_names_are_left_alone(void **state)
{
    (void)state;
    static const char *const names[] = {
        "L",      "La;",      "La;f(",     "La;f([",      "La;f(La",
        "La;f()", "La;f(Q)V", "La;f()V 1", "La;f(\xff)V", "LazyCompile:*f (a.js:1)",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct text name = {0};
        assert_false(demangle(names[i], &name));
        assert_int_equal(name.length, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signatures_are_decoded),
        cmocka_unit_test(other_names_are_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
