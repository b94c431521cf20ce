// The reports `timeline` and `processes` as people see them, and the guide that leads to them.
#include "support/sched_recording.h"
#include "support/sketch.h"

#define PRINTS(words, expected) \
    assert_string_equal(scratch_run(*state, "cpquery out.db " words), expected)
#define SAYS(status, words, part) \
    assert_contains(scratch_expect(*state, status, "cpquery out.db " words).err, part)
#define STARTS " --format csv | tail -n +2 | cut -d, -f1 | xargs"

static void empty_slices_have_their_rows(void **state)
{
    sketch_example(*state, "", "out.db");
    PRINTS("timeline --step 2s --width 60", "Start  Samples  Threads  Cost             Function\n"
                                            "    0        2     0.00  ###############  leaf\n"
                                            "    2        2     0.00  #####            helper\n"
                                            "    4        2     0.00  ###              copy\n"
                                            "    6        2     0.00  ##               leaf\n"
                                            "    8        0     0.00\n");
    PRINTS("timeline --step 4s --by pid --format csv | tr -d '\\r'",
           "start,pid,samples,period,function,waiting_ns,wall_clock,running_threads\n"
           "0.0,10,4,80,leaf,,,0.0\n4.0,10,1,10,copy,,,0.0\n8.0,10,0,0,,,,0.0\n"
           "0.0,20,0,0,,,,0.0\n4.0,20,3,10,unknown,,,0.0\n8.0,20,0,0,,,,0.0\n");
    PRINTS("timeline --step 4s --by pid -n 1" STARTS, "0.0 4.0 8.0\n");
    PRINTS("timeline --format json | grep -c '\"start\"'", "46\n");
    PRINTS("timeline --step 3s --format markdown | wc -l", "6\n");
}

static void only_a_windows_slices_are_shown(void **state)
{
    sketch_example(*state, "", "out.db");
    PRINTS("timeline --step 500ms --time '+1.2s,+2.5s +8s,'" STARTS, "1.0 1.5 2.0 8.0 8.5 9.0\n");
    PRINTS("timeline --step 1s --time +1s,+2s" STARTS, "1.0 2.0\n"); // a sample is at its very end
    PRINTS("timeline --time +1.1s,+1.2s" STARTS " | wc -w", "50\n");
    SAYS(0, "timeline --time +1.1s,+1.2s", "no samples of cpu-clock:pH were selected\n");
    SAYS(0, "timeline --time +1h,", "the window lies outside the recording");
}

static void a_bad_step_gets_an_example(void **state)
{
    sketch_example(*state, "", "out.db");
    SAYS(2, "timeline --step 0", "as in 100ms");
    SAYS(2, "timeline --step 5parsecs", "not '5parsecs'");
    SAYS(2, "timeline --step 1ns", "9000000001 slices, and the most is 100000; use --step 1ms");
    SAYS(2, "top --step 1s", "top does not take --step");
    PRINTS("timeline --step ' 0.1 MIN'" STARTS, "0.0 6.0\n");
    PRINTS("timeline --step 9223372036854775807ns" STARTS, "0.0\n");
    scratch_run(*state, "forge out.db 'UPDATE samples SET time = -1 WHERE id = 2'");
    SAYS(0, "timeline", "1 of the selected samples have no time");
    scratch_run(*state,
                "sqlite3 out.db 'UPDATE recordings SET first_time = NULL, start_time = NULL'");
    SAYS(1, "timeline", "record with --timestamp");
}

static void waiting_stands_beside_running(void **state)
{
    sketch_waits(*state, "cpu-clock", "out.db");
    PRINTS("timeline --tid 10 --step 25ms --width 80",
           "Start  Samples  Threads  Running      Waited  Waiting     Function\n"
           "0.000        0     0.00              20.0 ms  ----------\n"
           "0.025        1     0.40  ##########  20.0 ms  ----------  take_lock\n"
           "0.050        0     0.00              20.0 ms  ----------\n"
           "0.075        1     0.20  #####       20.0 ms  ----------  main\n"
           "0.100        1     0.20  #####          0 us              main\n");
    PRINTS("timeline --wall --step 1s --width 80",
           "Start      Ran  Threads  Running       Waited  Waiting     Function\n"
           "    0  90.0 ms     0.09  ##########  110.0 ms  ----------  schedule\n");
    PRINTS("timeline --off-cpu --no-kernel --step 1s --width 40",
           "Start    Waited  Waiting     Function\n"
           "    0  110.0 ms  ----------  take_lock\n");
}

static void processes_form_a_tree(void **state)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_comm(b, .pid = 10, .name = "make", .exec = true);
    add_sample(b, .pid = 10, .time = 1000000000, .period = 10);
    add_fork(b, .pid = 20, .parent_pid = 10, .time = 2000000000);
    add_comm(b, .pid = 20, .name = "sh", .exec = true, .time = 2000000001);
    add_fork(b, .pid = 40, .parent_pid = 10, .time = 2500000000);
    add_fork(b, .pid = 30, .parent_pid = 20, .time = 3000000000);
    add_comm(b, .pid = 30, .name = "cc", .exec = true, .time = 3000000001);
    add_sample(b, .pid = 30, .time = 3500000000, .period = 60);
    add_exit(b, .pid = 30, .time = 4000000000);
    add_fork(b, .pid = 30, .parent_pid = 10, .time = 5000000000);
    add_sample(b, .pid = 30, .time = 6000000000, .period = 25);
    add_sample(b, .pid = -1, .tid = 77, .time = 6000000000, .period = 5);
    builder_save(b, scratch_path(*state, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    scratch_run(*state, "cpexport -q perf.data out.db");
    PRINTS("processes", " Total    Self  Samples  Start    End  PID  Process\n"
                        " 5.00%   5.00%        1                     [unknown]\n"
                        "95.00%  10.00%        1                 10  make\n"
                        "60.00%   0.00%        0  1.000          20    sh\n"
                        "60.00%  60.00%        1  2.000  3.000   30      cc\n"
                        " 0.00%   0.00%        0  1.500          40    make\n"
                        "25.00%  25.00%        1  4.000          30    make\n");
    PRINTS("processes --min-percent 30 --max-depth 2 --format csv | tail -n +2 | cut -d, -f8-10",
           "10,,make\n20,10,sh\n");
    SAYS(0, "processes --pid 99", "no samples of cpu-clock were selected");
    scratch_run(*state, "xzcat \"$PROJECT\"/fixtures/formats/version-1.db.xz >old.db && cpexport "
                        "-qf --lines -o out.db old.db perf.data");
    SAYS(0, "processes", "their cost is under [unknown]");
    PRINTS(
        "processes -e 2 --recording perf.data --min-percent 50 --format csv | tail -n +2 | cut -d, "
        "-f8-10",
        "10,,make\n20,10,sh\n30,20,cc\n");
    assert_contains(scratch_expect(*state, 1, "cpquery old.db processes").err,
                    "format 1 has no table of processes");
}

// From 14:01:00 UTC on: a spike from 14:02:10, and a stall from 14:02:30.
static void sketch_server(struct scratch *scratch)
{
    const uint64_t second = 1000000000;
    struct builder *b = builder_create(
        &(struct recording_spec){.wall_clock = 1772373660 * second, .wall_clock_at = second});
    add_sched_events(b, "cpu-clock", false);
    struct sketch sketch = {.scratch = scratch, .builder = b, .pid = 10, .base = 0x10000000};
    sketch_start(&sketch);
    add_fork(b, .pid = 10, .tid = 11, .parent_pid = 10, .time = 1);
    add_comm(b, .pid = 10, .tid = 11, .name = "worker-1", .time = 2);
    for (uint64_t at = 0; at < 120; at++) {
        uint64_t time = (at + 1) * second;
        const char *stack = at >= 70 && at <= 80 ? "main|handle|compact|memmove"
                            : at % 2             ? "main|handle|parse"
                                                 : "main|handle|log_line|k:write";
        if (at == 100)
            add_switch(b, .pid = 10, .tid = 11, .time = time);
        if (at < 90 || at >= 100)
            sketch_sample(&sketch, stack, .tid = 11, .time = time, .period = second);
        if (at != 90)
            continue;
        sketch_sample(&sketch, "main|handle|save|k:schedule", .event = SCHED_SWITCH, .tid = 11,
                      .time = time, .raw = SWITCH_PAYLOAD(11, TASK_SLEEPS, 0));
        add_switch(b, .pid = 10, .tid = 11, .time = time, .out = true);
    }
    sketch_export(&sketch, "", "out.db");
}

static void the_guides_commands_find_the_spike_and_the_stall(void **state)
{
    sketch_server(*state);
    // Each command's output is one line here.
    scratch_run(
        *state,
        "export TZ=UTC; grep '^    cpquery ' \"$PROJECT\"/docs/investigating.md | while read -r "
        "line; do\n"
        "  sh -c \"$line\" >out || exit 1\n"
        "  case $line in *' -o '*) test -s \"${line##* }\";; *) test -s out;; esac || exit 1\n"
        "  echo \"$line:\" $(tr -d '*' <out); done >answers 2>remarks");
    assert_lacks(scratch_run(*state, "cat remarks"), " no ");
    static const char *const answers[][2] = {
        {"info:", "started 2026-03-01 14:01:00 UTC ended 2026-03-01 14:02:59 UTC"},
        {"timeline --time 14:02", " memmove 75 14:02:15 5 "},
        {"timeline --time 14:02", " 90 14:02:30 0 0.00 5.00 s -"},
        {"top --time 14:02:10", "100.00% 100.00% 11 [JIT] tid 10 memmove"},
        {"top --time +70s", "100.00% 100.00% 11 [JIT] tid 10 memmove"},
        {"diff out.db", "+100.00 0.00% 100.00%"},
        {"waits", "10.00 s"},
        {"no-kernel", " 11 [JIT] tid 10 compact"},
    };
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        assert_contains(scratch_run(*state, "grep -F -- '%s' answers", answers[i][0]),
                        answers[i][1]);
    assert_contains(scratch_run(*state, "TZ=AAA-2 cpquery out.db timeline --step 2500ms"),
                    " 16:01:02.500 ");
    assert_contains(scratch_run(*state, "TZ=AAA-2 cpquery out.db timeline --format csv"),
                    ",2026-03-01T14:01:05.000Z");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(empty_slices_have_their_rows),
        scratch_test(only_a_windows_slices_are_shown),
        scratch_test(a_bad_step_gets_an_example),
        scratch_test(waiting_stands_beside_running),
        scratch_test(processes_form_a_tree),
        scratch_test(the_guides_commands_find_the_spike_and_the_stall),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
