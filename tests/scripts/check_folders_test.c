#include "support/scratch.h"

static const char *check(struct scratch *scratch, int status)
{
    return scratch_expect(scratch, status, "\"$PROJECT\"/scripts/check-folders .").err;
}

// `low` is at the limit of modules, and so is the folder inside it.
static void write_sound_project(struct scratch *scratch)
{
    scratch_write_text(scratch, "docs/architecture.md",
                       "| Folder | Job |\n|---|---|\n| `low` | `high` |\n| `high` | b |\n\n"
                       "| Other table | |\n|---|---|\n| `stray` | c |\n");
    scratch_write_text(scratch, "src/high/a.c", "#include \"low/1.h\"\n#include <sys/stat.h>\n");
    scratch_run(scratch, "mkdir -p src/low/inner && for i in $(seq 22); do "
                         "touch src/low/$i.c src/low/$i.h src/low/inner/$i.c; done");
    assert_string_equal(check(scratch, 0), "");
}

static void an_include_of_a_later_folder_fails(void **state)
{
    write_sound_project(*state);
    static const char *const includes[] = {
        "#include \"high/a.h\"",
        " #  include <high/deep/a.h> // why",
        "#include \"../../high/a.h\"",
    };
    for (size_t i = 0; i < COUNT_OF(includes); i++) {
        scratch_write_text(*state, "src/low/inner/1.h", includes[i]);
        assert_contains(check(*state, 1), "src/low/inner/1.h:1: includes ");
    }
}

static void a_folder_outside_the_order_fails(void **state)
{
    write_sound_project(*state);
    scratch_write_text(*state, "src/stray/a.c", "");
    assert_contains(check(*state, 1), "src/stray: is not in the table");
}

static void a_crowded_folder_fails(void **state)
{
    write_sound_project(*state);
    scratch_write_text(*state, "src/low/inner/23.h", "");
    assert_contains(check(*state, 1), "src/low/inner: has 23 modules");
}

static void a_circle_of_modules_fails(void **state)
{
    write_sound_project(*state);
    scratch_write_text(*state, "src/low/1.c", "#include \"low/1.h\"\n#include \"low/inner/2.h\"\n");
    scratch_write_text(*state, "src/low/inner/2.c", "#include \"low/3.h\"\n");
    assert_string_equal(check(*state, 0), "");
    scratch_write_text(*state, "src/low/3.h", "#include \"low/1.h\"\n");
    assert_contains(check(*state, 1), "  low/inner/2\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(an_include_of_a_later_folder_fails),
        scratch_test(a_folder_outside_the_order_fails),
        scratch_test(a_circle_of_modules_fails),
        scratch_test(a_crowded_folder_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
