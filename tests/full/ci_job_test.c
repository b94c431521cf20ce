// The commands of the CI job in docs/comparing.md, on real runs.
#include "support/scratch.h"

static void the_job_in_the_docs_fails_a_slower_program(void **state)
{
    scratch_write_text(*state, "bench.c",
                       "int main(void) { unsigned x = 1; for (int i = 0; i < ROUNDS; i++) "
                       "x = x * 5 + 1; return !x; }\n");
    scratch_write_text(*state, "before/Makefile", "all:\n\tgcc -DROUNDS=1e6 ../bench.c -o bench\n");
    scratch_write_text(*state, "after/Makefile", "all:\n\tgcc -DROUNDS=5e7 ../bench.c -o bench\n");
    scratch_expect(*state, 3,
                   "sed -n '/run: |$/,/- name:/s/^ \\{10\\}//p' \"$PROJECT\"/docs/comparing.md "
                   "> job && env -i PATH=\"$PATH\" HOME=\"$HOME\" bash -e job");
    const char *report = scratch_run(*state, "cat report.md");
    assert_contains(report, "of `cpu-clock` in 5 recordings");
    assert_contains(report, "- Regression: `main`");
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(the_job_in_the_docs_fails_a_slower_program)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
