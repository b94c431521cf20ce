// The program's arguments stay in the database.
#include "naming/command_lines.h"
#include "support/test.h"

static void only_the_recorders_options_and_the_programs_name_stay(void **state)
{
    (void)state;
    // What stays, and what goes.
    static const char *const cases[][2] = {
        {"", ""},
        {"/usr/bin/perf record -g -- ./app", " --token=x"},
        {"perf record ./app", " --token x -- y"},
        {"perf record -g ./app", " -e x"},
        {"perf_5.10 record -F 99 -e cpu-clock --call-graph dwarf -o a.data app", " x"},
        {"perf record -gF 99 -c1000 --freq=9 --switch-events app", " -x"},
        {"perf record -Se app", " -x"},
        {"perf record -ecycles:u app", " -x"},
        {"perf record --switch-output app", " -x"},
        {"perf record --not-known-yet app", " -x"},
        {"perf record -G  app", " -x"},
        {"perf record -o -- app", " -x"},
        {"perf record -- -app", " -x"},
        {"perf record -p 1 --", ""},
        {"perf record -a -p 12,13", ""},
        {"perf record -g env", " TOKEN=x app"},
        {"perf record -g --", " TOKEN=x app"},
        {"perf record sh", " -c app --token=x"},
        {"perf record record", " -x"},
        {"perf record sched", " -x"},
        {"perf record --filter pid >", " 1 app -x"},
        {"perf record --debuginfod=https", "://me:x@host"},
        {"perf sched record -o a.data app", " -x"},
        {"perf c2c record -u app", " -x"},
        {"perf mem record -p app", " -x"},
        {"/system/bin/simpleperf record -f 1000 --duration 3 -g app", " -x"},
        {"perftest", " --token=x"},
        {"java", " -Dtoken=x"},
        {"", "TOKEN=x app"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct text line = {0}, kept = {0};
        text_format(&line, "%s%s", cases[i][0], cases[i][1]);
        command_without_arguments(text_string(&line), &kept);
        assert_string_equal(text_string(&kept), cases[i][0]);
        text_deinit(&line);
        text_deinit(&kept);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_recorders_options_and_the_programs_name_stay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
