// The reports on waits: on the story in sched_recording.c, and on a real program.
#include "support/sched_recording.h"
#include "support/sketch.h"

static const char *ask(struct scratch *scratch, const char *arguments)
{
    return scratch_run(scratch, "cpquery out.db %s", arguments);
}

static void assert_refused(struct scratch *scratch, int status, const char *arguments,
                           const char *message)
{
    assert_contains(scratch_expect(scratch, status, "cpquery out.db %s", arguments).err, message);
}

static void waits_are_listed_with_their_wakers(void **state)
{
    sketch_waits(*state, "cpu-clock", "out.db");
    assert_string_equal(
        ask(*state, "waits"),
        "  Total  Waits  Longest  State                  Thread     Function < callers\n"
        "60.0 ms      2  40.0 ms  sleeping               app/10     take_lock < main\n"
        "20.0 ms      1  20.0 ms  sleeping               app/10     nap < main\n"
        "15.0 ms      1  15.0 ms  uninterruptible, open  worker/11  save < work\n"
        "10.0 ms      1  10.0 ms  preempted              worker/11  hold < work\n"
        " 5.0 ms      1   5.0 ms  blocked                worker/11  [no stack]\n");
    assert_string_equal(ask(*state, "waits --wakers -n 1 --width 60"),
                        "  Total  Waits  Longest  State     Thread  Function\n"
                        "40.0 ms      1  40.0 ms  sleeping  app/10  take_lock < main\n"
                        "          woken by worker/11 in hold < work\n");
    assert_string_equal(
        ask(*state, "waits --wakers --tid 10 --format csv | cut -d, -f2,3,5-7,12-"),
        "state,function,count,total_ns,max_ns,stack,waker_thread,waker_function,waker_stack,waker_"
        "pid,waker_tid\n"
        "sleeping,take_lock,1,40000000,40000000,main;take_lock;futex;schedule,worker,hold,"
        "work;hold;futex;wake,10,11\n"
        "sleeping,nap,1,20000000,20000000,main;nap;nanosleep;schedule,,,[interrupt],,\n"
        "sleeping,take_lock,1,20000000,20000000,main;take_lock;futex;schedule,,,,,\n");
    assert_string_equal(ask(*state,
                            "waits --hide nap --hide take_lock --no-kernel --state sleeping "
                            "--format csv | cut -d, -f3,5,6,12"),
                        "function,count,total_ns,stack\nmain,3,80000000,main\n");
}

static void time_weighs_the_other_reports(void **state)
{
    static const char *const answers[][2] = {
        {"--off-cpu", "[no stack] 5000000\nmain;nap 20000000\nmain;take_lock 60000000\n"
                      "work;hold 10000000\nwork;save 15000000\n"},
        {"--off-cpu --samples --tid 10", "main;nap 1\nmain;take_lock 2\n"},
        {"--wall --comm worker --by state",
         "blocked;[no stack] 5000000\npreempted;work;hold 10000000\nrunning;work;hold 70000000\n"
         "uninterruptible;work;save 15000000\n"},
        {"--wall --focus take_lock", "main;take_lock 70000000\n"},
        {"--wall --state running,preempted --cpu 1", "work;hold 80000000\n"},
        {"--off-cpu --time '+10ms,+35ms +60ms,+80ms' --ignore hold",
         "main;nap 10000000\nmain;take_lock 20000000\n"},
        {"--off-cpu --time 90%-100%", "main;take_lock 5000000\nwork;save 10000000\n"},
        {"--off-cpu --state blocked --by function", "[no stack];[no stack] 5000000\n"},
    };
    for (int cycles = 0; cycles < 2; cycles++) {
        sketch_waits(*state, cycles ? "cycles" : "cpu-clock", "out.db");
        for (size_t i = 0; i < COUNT_OF(answers); i++) {
            const char *options = answers[i][0];
            assert_string_equal(
                scratch_run(*state, "cpquery out.db folded --no-kernel %s", options),
                answers[i][1]);
            assert_string_equal(scratch_run(*state,
                                            "cpquery out.db folded --no-kernel %s --sql | "
                                            "sqlite3 -readonly -separator ' ' out.db",
                                            options),
                                answers[i][1]);
        }
    }
    assert_string_equal(ask(*state, "top --wall --by tid"), "  Self   Total      Time  TID\n"
                                                            "50.00%  50.00%  100.0 ms   10\n"
                                                            "50.00%  50.00%  100.0 ms   11\n");
    assert_contains(ask(*state, "callers take_lock --off-cpu"), "60.0 ms");
    assert_contains(
        ask(*state, "diff out.db --off-cpu --before-time +0s,+20ms --after-time +80ms,"),
        "[no stack]");
    assert_contains(ask(*state, "pprof --off-cpu -o - | zcat | tr -cs a-z- ' '"),
                    " waits off-cpu count ");
}

static void each_recording_is_weighed_by_its_own_event(void **state)
{
    sketch_waits(*state, "cpu-clock", "clock.db");
    sketch_waits(*state, "cycles", "cycles.db");
    sketch_example(*state, "", "plain.db");
    scratch_run(*state, "cpexport -q -o out.db plain.db clock.db cycles.db");
    struct outcome outcome = scratch_expect(
        *state, 0,
        "cpquery out.db top --wall --by host,tid --format csv | cut -d, -f4,7- | grep -v box");
    assert_string_equal(outcome.out, "self_period,host,tid\n100000000,cpu-clock,10\n"
                                     "100000000,cpu-clock,11\n100000000,cycles,10\n"
                                     "100000000,cycles,11\n");
    assert_contains(outcome.err, "1 of 3 recordings lack waits");
    assert_string_equal(ask(*state, "waits --wakers --time +30ms,+50ms -n 1 --format csv | "
                                    "cut -d, -f3,5,6,9,15"),
                        "function,count,total_ns,threads,waker_stack\n"
                        "take_lock,2,40000000,2,work;hold;futex;wake\n");
}

static void samples_of_off_cpu_time_are_waits(void **state)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_event(b, .name = "cpu-clock", .type = PERF_TYPE_SOFTWARE);
    add_event(b, .name = "offcpu-time", .type = PERF_TYPE_SOFTWARE, .config = 10);
    struct sketch sketch = {*state, b, 10, 0x100000, {0}};
    sketch_start(&sketch);
    sketch_sample(&sketch, "main|work", .time = 1000, .period = 7);
    sketch_sample(&sketch, "main|read_input", .event = 1, .time = 2000, .period = 900);
    sketch_sample(&sketch, "main|nap", .event = 1, .time = UINT64_MAX << 32, .period = 50);
    sketch_export(&sketch, "", "out.db");
    assert_string_equal(ask(*state, "folded --wall"),
                        "main;nap 50\nmain;read_input 900\nmain;work 7\n");
    struct outcome outcome =
        scratch_expect(*state, 0, "cpquery out.db folded --off-cpu --time +0s,+500ns");
    assert_string_equal(outcome.out, "main;read_input 400\n");
    assert_contains(outcome.err, "--time leaves out");
    assert_contains(ask(*state, "waits"), "blocked  app/10  read_input < main");
}

static void what_is_lacking_is_said(void **state)
{
    struct scratch *s = *state;
    sketch_example(s, "", "out.db");
    assert_refused(s, 1, "waits", "--switch-events");
    assert_refused(s, 1, "top --wall", "--switch-events");
    assert_refused(s, 2, "top --state sleeping", "needs --off-cpu or --wall");
    assert_refused(s, 2, "top --wall --off-cpu", "choose one");
    assert_refused(s, 2, "waits --wall", "does not take --wall");
    assert_refused(s, 2, "top --wakers", "does not take --wakers");

    sketch_waits(s, "cpu-clock", "out.db");
    assert_refused(s, 2, "annotate nap --off-cpu", "a wait has a stack, but no instruction");
    assert_refused(s, 2, "annotate nap --wall", "a wait has a stack, but no instruction");

    struct builder *b = builder_create(&(struct recording_spec){0});
    add_event(b, .name = "page-faults", .type = PERF_TYPE_SOFTWARE, .config = 2);
    add_event(b, .name = "sched:sched_wakeup_new", .type = PERF_TYPE_TRACEPOINT, .config = 9);
    add_comm(b, .pid = 7, .name = "app", .exec = true);
    add_switch(b, .pid = 7, .cpu = -1, .time = 1000, .out = true);
    add_lost(b, 1, .time = 2000);
    add_switch(b, .pid = 7, .cpu = -1, .time = 5000);
    builder_save(b, scratch_path(s, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    scratch_run(s, "cpexport -qf perf.data out.db");
    struct outcome outcome = scratch_expect(s, 0, "cpquery out.db waits --time 50%%-100%%");
    assert_contains(outcome.out, "2 us  blocked  app/7   [no stack]");
    assert_contains(outcome.err, "no stacks; record with perf record -g");
    assert_contains(outcome.err, "Records were lost");
    assert_refused(s, 0, "waits --state stopped", "no waits were selected");
    assert_refused(s, 1, "waits --state asleep", "nearest: sleeping");
    assert_refused(s, 1, "waits --wakers", "-e sched:sched_waking");
    assert_refused(s, 1, "waits --cpu 0", "--sample-cpu");
    assert_refused(s, 1, "top --wall", "-e cpu-clock");

    // Of one process: thread 7 is seen to come back only once, when thread 8 makes way for it.
    b = builder_create(&(struct recording_spec){0});
    add_sched_events(b, "cpu-clock", false);
    for (int32_t i = 1; i < 6; i++)
        add_sample(b, .event = SCHED_SWITCH, .pid = 7 + (i == 2), .time = i,
                   .raw = SWITCH_PAYLOAD(7 + (i == 2), TASK_SLEEPS, i == 2 ? 7 : 0));
    builder_save(b, scratch_path(s, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    scratch_run(s, "cpexport -qf perf.data out.db");
    assert_int_equal(scratch_query_number(s, "out.db", "SELECT count(*) FROM waits"), 1);
    assert_refused(s, 1, "waits", "--switch-events");

    scratch_run(s, "xzcat \"$PROJECT\"/fixtures/formats/version-1.db.xz > out.db");
    assert_refused(s, 1, "waits", "export the recording again");
}

// Thread 7 runs for `samples` samples, and then perhaps leaves its CPU for good.
static void export_quiet_process(struct scratch *s, uint64_t samples, bool hangs)
{
    struct builder *b = builder_create(
        &(struct recording_spec){.command_line = "perf record --switch-events -p 7"});
    add_sched_events(b, "cpu-clock", false);
    add_comm(b, .pid = 7, .name = "app", .exec = true);
    for (uint64_t i = 1; i <= samples; i++)
        add_sample(b, .pid = 7, .time = 1000 * i, .period = 1000);
    if (hangs) {
        add_switch(b, .pid = 7, .time = 10000, .out = true);
        add_comm(b, .pid = 8, .time = 15000, .name = "other");
    }
    builder_save(b, scratch_path(s, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    scratch_run(s, "cpexport -qf perf.data out.db");
}

static void a_process_may_never_run_or_never_wait(void **state)
{
    export_quiet_process(*state, 0, true);
    assert_contains(ask(*state, "top --wall --by state"), "5 us  blocked");
    assert_refused(*state, 0, "waits", "may have lasted far longer (waits: 1)");
    assert_contains(ask(*state, "info"), "  waits               1\n  open waits          1\n");

    export_quiet_process(*state, 3, false);
    assert_contains(ask(*state, "top --wall --by state"), "3 us  running");

    export_quiet_process(*state, 0, false);
    assert_refused(*state, 0, "waits", "kill -STOP");
    assert_refused(*state, 0, "top --wall", "kill -STOP");
    assert_null(strstr(ask(*state, "info"), "waits"));
}

// Thread 7 waits for 10 ms, runs for 100 and waits for 20. Only its first 30 ms of running, and the
// last, are outside the kernel. The idle task is sampled meanwhile.
static void export_mostly_in_kernel(struct scratch *s, const char *clock)
{
    const uint64_t ms = 1000000, start = 1000 * ms;
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_event(b, .name = clock, .type = PERF_TYPE_SOFTWARE, .period = ms);
    struct sketch sketch = {s, b, 7, 0x100000, {0}};
    sketch_start(&sketch);
    add_switch(b, .pid = 7, .time = start, .out = true);
    add_sample(b, .pid = 0, .time = start + 5 * ms, .period = ms);
    add_switch(b, .pid = 7, .time = start + 10 * ms);
    for (uint64_t i = 1; i <= 100; i++)
        if (i <= 30 || i == 100) // with some jitter
            sketch_sample(&sketch, "main", .time = start + (10 + i) * ms - i % 2 * 9000,
                          .period = ms);
    add_switch(b, .pid = 7, .time = start + 110 * ms, .out = true);
    add_switch(b, .pid = 7, .time = start + 130 * ms);
    sketch_export(&sketch, "", "out.db");
}

static void wall_time_has_the_kernels_part_and_not_the_idle_tasks(void **state)
{
    static const char *const clocks[] = {"cpu-clock:u", "cpu-clock/period=1000000/uH"};
    static const char whole[] =
        "blocked;[no stack] 30000000\nrunning;[no stack] 69000000\nrunning;main 31000000\n";
    for (size_t i = 0; i < COUNT_OF(clocks); i++) {
        export_mostly_in_kernel(*state, clocks[i]);
        assert_string_equal(ask(*state, "folded --wall --by state"), whole);
    }
    assert_string_equal(
        ask(*state, "folded --wall --by state --sql | sqlite3 -separator ' ' out.db"), whole);
    assert_refused(*state, 0, "top --wall", "samples only user code");
    assert_string_equal(ask(*state, "folded --wall --time +50.5ms,+60.5ms"),
                        "[no stack] 10000000\n");
    assert_string_equal(
        ask(*state, "timeline --wall --step 50ms --format csv | cut -d, -f3 | xargs"),
        "period 49000000 50000000 31000000\n");
    export_mostly_in_kernel(*state, "cpu-clock");
    assert_string_equal(ask(*state, "folded --wall --state running"), "main 31000000\n");
}

static void a_recording_has_one_start(void **state)
{
    export_mostly_in_kernel(*state, "cpu-clock");
    static const char *const weights[] = {"", "--wall --state running"};
    for (size_t i = 0; i < COUNT_OF(weights); i++) {
        assert_string_equal(
            scratch_run(*state, "cpquery out.db folded --pid 7 --time +0s,+20ms %s", weights[i]),
            "main 10000000\n");
        assert_string_equal(scratch_run(*state,
                                        "cpquery out.db timeline --pid 7 --step 50ms --format csv "
                                        "%s | cut -d, -f2 | xargs",
                                        weights[i]),
                            "samples 30 0 1\n");
    }
    assert_string_equal(scratch_run(*state, "sqlite3 out.db 'SELECT max(seconds) FROM sampled'"),
                        "0.11\n");
    assert_contains(ask(*state, "info"), "1.000000000,1.130000000");
}

// `launcher` precedes perf.
static void check_real_waits(struct scratch *s, const char *launcher, const char *events)
{
    scratch_run(s, "gcc -g -O1 -pthread \"$PROJECT\"/fixtures/programs/lock_waits.c -o lock_waits");
    scratch_run(
        s,
        "%s env -i PATH=\"$PATH\" perf record -q -N -m 4M -o perf.data --call-graph dwarf,2048 "
        "-e cpu-clock/freq=999/ %s --switch-events ./lock_waits > truth && "
        "cpexport -q perf.data out.db",
        launcher, events);
    static const char *const checks[][3] = {{"rest", "--off-cpu", "0.03"},
                                            {"acquire", "--off-cpu", "0.03"},
                                            {"main", "--wall", "0.05"}};
    for (size_t i = 0; i < COUNT_OF(checks); i++)
        scratch_run(s,
                    "cpquery out.db folded --focus %s %s | cat truth - | awk '"
                    "NR <= 3 { if ($1 == \"%s\") truth = $2; next } { sum += $NF } "
                    "END { print sum, truth; exit (sum / truth - 1) ^ 2 > %s ^ 2 }'",
                    checks[i][0], checks[i][1], checks[i][0], checks[i][2]);
}

static void a_real_program_without_tracefs(void **state)
{
    check_real_waits(*state, "", "-e context-switches/period=1/");
    assert_string_equal(ask(*state, "waits --focus rest -n 1 --format csv | cut -d, -f2,3"),
                        "state,function\nblocked,rest\n");
    assert_string_equal(scratch_expect(*state, 0, "cpquery out.db waits -n 0").err, "");
    scratch_record(*state, "-g -e context-switches/period=1/ --switch-events sleep 0.01");
    assert_contains(
        scratch_expect(*state, 0,
                       "cpexport -qf --as-recorded perf.data out.db; cpquery out.db waits")
            .err,
        "without --as-recorded");
    assert_lacks(
        scratch_expect(*state, 0, "cpexport -qf perf.data out.db; cpquery out.db waits").err,
        "as recorded");
}

static void a_real_lock_has_its_holder(void **state)
{
    const char *with_tracefs =
        "unshare -m sh -c 'mount -t tracefs none /sys/kernel/tracing 2>/dev/null; exec \"$@\"' -";
    scratch_require(*state, "root and tracefs",
                    "%s test -r /sys/kernel/tracing/events/sched/sched_waking/id", with_tracefs);
    check_real_waits(*state, with_tracefs, "-e sched:sched_switch -e sched:sched_waking");
    assert_string_equal(ask(*state, "waits --wakers --focus acquire --state sleeping -n 1 "
                                    "--format csv | cut -d, -f3,14"),
                        "function,waker_function\nacquire,owner\n");
    assert_null(strstr(ask(*state, "waits --wakers --focus rest --state sleeping"), "owner"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(waits_are_listed_with_their_wakers),
        scratch_test(time_weighs_the_other_reports),
        scratch_test(each_recording_is_weighed_by_its_own_event),
        scratch_test(samples_of_off_cpu_time_are_waits),
        scratch_test(what_is_lacking_is_said),
        scratch_test(a_process_may_never_run_or_never_wait),
        scratch_test(wall_time_has_the_kernels_part_and_not_the_idle_tasks),
        scratch_test(a_recording_has_one_start),
        scratch_test(a_real_program_without_tracefs),
        scratch_test(a_real_lock_has_its_holder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
