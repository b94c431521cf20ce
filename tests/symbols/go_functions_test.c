// Each release's form of Go's table. tests/full has the real linker's.
#include "support/binary_trial.h"

// Builds ./go, stripped, after applying a sed script. Returns the offset of the first function.
static uint64_t load(struct binary_trial *trial, int release, int word, const char *script,
                     const char *link_flags)
{
    scratch_run(trial->scratch,
                "sed '%s' \"$PROJECT/fixtures/programs/go_table.s\" | "
                "as --%d --defsym RELEASE=%d --defsym WORD=%d -o go.o && "
                "ld -m %s --build-id %s go.o -o whole && strip whole -o go",
                script, 8 * word, release, word, word == 8 ? "elf_x86_64" : "elf_i386", link_flags);
    trial_record_id(trial, "go");
    trial_load(trial);
    return trial_offset_of(trial, "whole", "first");
}

static void assert_named(struct binary_trial *trial, uint64_t first)
{
    assert_string_equal(trial_name_at(trial, first - 1), "");
    assert_string_equal(trial_name_at(trial, first), "main.first");
    assert_string_equal(trial_name_at(trial, first + 47), "main.(*T).second");
    assert_string_equal(trial_name_at(trial, first + 48), "");
}

static void every_release_is_read_in_any_section(void **state)
{
    static const int releases[] = {2, 16, 18, 20};
    struct binary_trial *trial = *state;
    for (size_t i = 0; i < COUNT_OF(releases); i++) {
        for (int word = 4; word <= 8; word += 4) {
            assert_named(trial, load(trial, releases[i], word, "", ""));
            assert_named(trial, load(trial, releases[i], word, "s/gopclntab/data.rel.ro/", "-pie"));
        }
    }
    assert_contains(text_string(&trial->report.advice), "only its Go functions");
}

static void only_the_oldest_releases_need_no_descriptor(void **state)
{
    assert_named(*state, load(*state, 2, 8, "/^ *.data$/,$d", ""));
    assert_string_equal(trial_name_at(*state, load(*state, 20, 8, "/^ *.data$/,$d", "")), "");
}

static void a_table_that_contradicts_itself_names_nothing(void **state)
{
    static const char *const faults[] = {
        "s/.dc.a 2$/.dc.a 1 << 40/",
        "s/second_name - names_base/1 << 30/",
        "s/field second_record/field first_record/",
        "s/0, first, end,/0, first, end + 8,/",
        "s/0xfffffff1/0xfffffff2/",
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        assert_string_equal(trial_name_at(*state, load(*state, 20, 8, faults[i], "")), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        binary_test(every_release_is_read_in_any_section),
        binary_test(only_the_oldest_releases_need_no_descriptor),
        binary_test(a_table_that_contradicts_itself_names_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
