// Has the Firefox Profiler's own command line load the files that we write.
#include "support/sched_recording.h"
#include "support/sketch.h"

// `load` gives its daemon half a second to start, which a busy machine exceeds, so the daemon is
// started here. It listens on a Unix socket in the scratch folder, which a command removes as stale
// if it comes before the daemon has written current.txt. This leaves each thread's functions in
// t-N.json, and prints what the commands in the arguments do.
static const char viewer[] =
    "set -e\n"
    "export PROFILER_CLI_SESSION_DIR=$PWD/s\n"
    "PATH=$PROJECT/build/npm/firefox/node_modules/.bin:$PATH\n"
    "rm -rf s t-*.json\n"
    "profiler-cli --daemon \"$PWD/p.json.gz\" --session s >&2 &\n"
    "daemon=$!\n"
    "trap 'kill $daemon; wait' EXIT\n"
    "tries=0\n"
    "until [ -s s/current.txt ] && profiler-cli thread list --session s > threads; do\n"
    "    [ $((tries += 1)) -lt 100 ]\n"
    "    sleep 0.3\n"
    "done\n"
    "for thread in $(grep -o '^[* ] t-[0-9]*' threads | cut -c 3-); do\n"
    "    profiler-cli thread functions --thread $thread --limit 1000 --json --session s \\\n"
    "        > $thread.json\n"
    "done\n"
    "for command; do profiler-cli $command --session s; done\n";

// `scale` is the periods in one of the viewer's units.
static const char *compare_with_top(struct scratch *scratch, const char *options, const char *scale,
                                    const char *commands)
{
    scratch_write_text(scratch, "viewer", viewer);
    const char *printed = scratch_run(
        scratch, "cpquery out.db firefox %s -o p.json.gz && sh viewer %s", options, commands);
    const char *top = scratch_run(
        scratch,
        "cpquery out.db top %s --format csv > top.csv && sqlite3 :memory: '.import --csv top.csv "
        "top' 'SELECT label, self_period, total_period FROM top ORDER BY 1'",
        options);
    assert_true(*top);
    assert_string_equal(
        scratch_run(scratch,
                    "sqlite3 :memory: \"SELECT value ->> 'name', printf('%%.0f|%%.0f', "
                    "sum(value ->> 'selfSamples') * %s, sum(value ->> 'totalSamples') * %s) "
                    "FROM fsdir('.') AS files, json_each(CAST(data AS TEXT), '\\$.functions') "
                    "WHERE files.name GLOB './t-*.json' GROUP BY 1 ORDER BY 1\"",
                    scale, scale),
        top);
    return printed;
}

static void top_functions_are_equal_with_varying_periods(void **state)
{
    sketch_example(*state, "", "out.db");
    compare_with_top(*state, "", "1e6", "");
    compare_with_top(*state, "-e page-faults", "1", "");
}

static void wall_time_and_markers_are_shown(void **state)
{
    sketch_waits(*state, "cpu-clock", "out.db");
    const char *printed = compare_with_top(*state, "--wall", "1e6",
                                           "'thread markers --list --thread t-1 --search "
                                           "uninterruptible' 'marker stack m-1' "
                                           "'thread markers --list --thread t-1'");
    assert_contains(printed, "!fsync");
    assert_contains(printed, "preempted");
    assert_contains(printed, "prev_state=256");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(top_functions_are_equal_with_varying_periods),
        scratch_test(wall_time_and_markers_are_shown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
