// Real programs' chains of frame pointers, scored against the unwound stacks of the same instants.
#include "support/scratch.h"

#define WORKLOADS "\"$PROJECT/scripts/workloads\""

static double share(const char *score, const char *verdict)
{
    return strtod(strstr(score, verdict) + strlen(verdict), NULL);
}

static void assert_mended(struct scratch *s, const char *build, const char *argument)
{
    scratch_require(s, "an x86-64 host", "test $(uname -m) = x86_64");
    scratch_run(s, "%s", build);
    scratch_record(s, arena_format(&s->strings,
                                   "-N -e cpu-clock:u -F 1500 --call-graph dwarf,16384 ./app %s",
                                   argument));
    const char *command = "\"$PROJECT/scripts/score-stacks\" cpexport perf.data";
    const char *recorded = scratch_run(s, "%s --as-recorded", command);
    const char *mended = scratch_run(s, "%s", command);
    if (share(mended, "wrong") > 3 || share(mended, "exact") < share(recorded, "exact") + 5)
        fail_msg("as recorded: %smended: %s", recorded, mended);
}

static void in_cpp(void **state)
{
    assert_mended(*state, "g++ -O2 -fno-omit-frame-pointer " WORKLOADS "/inlines.cpp -o app", "2");
}

static void in_go(void **state)
{
    assert_mended(*state, "go build -o app " WORKLOADS "/words.go", "1000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(in_cpp), scratch_test(in_go)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
