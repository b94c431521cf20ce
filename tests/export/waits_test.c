// The table `waits`: a simulated scheduler, recorded in each form, and the cases that it leaves
// out.
#include "base/text.h"
#include "support/random.h"
#include "support/sched_recording.h"

#include <inttypes.h>

enum {
    CPUS = 3,
    THREADS = 8,
    STEPS = 600,
    FIRST_TID = 100,
    RECORD_DELAY = 7, // from a switch's sample to its records
};

struct form {
    bool sched_switch, context_switches, switch_records, wakings;
    bool system_wide;
};

struct task {
    enum {
        ABSENT,
        RUNNING,
        READY,
        BLOCKED
    } phase;
    const char *state; // NULL unless a wait has begun
    uint64_t start, ready, place;
    int32_t waker;
    bool is_new;
};

struct simulation {
    struct form form;
    bool old_kernel;
    int32_t namespace_offset; // of the kernel's tids from those of the records
    struct random random;
    struct builder *b;
    uint64_t now, last_recorded;
    struct task tasks[THREADS];
    int32_t running[CPUS]; // tids; 0 is the idle task
    struct text expected;
};

static const struct state {
    const char *name;
    uint64_t bits, old_bits;
} states[] = {
    {"preempted", 0x100, 2048},  {"preempted", 0, 0}, {"sleeping", 1, 1}, {"uninterruptible", 2, 2},
    {"uninterruptible", 2, 130}, {"stopped", 4, 132}, {"traced", 8, 136}, {"parked", 0x40, 512},
    {"idle", 0x80, 1026},        {NULL, 0x10, 64},
};

static struct task *task_of(struct simulation *s, int32_t tid)
{
    return &s->tasks[tid - FIRST_TID];
}

static int32_t kernel_tid(const struct simulation *s, int32_t tid)
{
    return tid ? tid + s->namespace_offset : 0;
}

static bool is_recorded(struct simulation *s, int32_t tid)
{
    if (tid || s->form.system_wide)
        s->last_recorded = s->now;
    return tid || s->form.system_wide;
}

static void expect_wait(struct simulation *s, int32_t tid, uint64_t end, bool open)
{
    struct task *task = task_of(s, tid);
    if (task->state && !(open && task->is_new))
        text_format(&s->expected,
                    "(%d,%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",'%s',%d,%" PRIu64 ",%d),", tid,
                    task->start, task->ready, end, task->state, open, task->place, task->waker);
    *task = (struct task){.phase = RUNNING};
}

static void record_switch(struct simulation *s, int cpu, int32_t next, const struct state *state,
                          uint64_t place)
{
    int32_t tid = s->running[cpu];
    struct sample_spec sample = {
        .pid = tid,
        .cpu = cpu,
        .time = s->now,
        .ip = place,
        .chain = WORDS(PERF_CONTEXT_USER, place),
        .raw = SWITCH_PAYLOAD(kernel_tid(s, tid), s->old_kernel ? state->old_bits : state->bits,
                              kernel_tid(s, next))};
    sample.event = SCHED_SWITCH;
    if (s->form.sched_switch && is_recorded(s, tid))
        builder_add_sample(s->b, &sample);
    sample.event = CONTEXT_SWITCHES;
    if (s->form.context_switches && is_recorded(s, tid))
        builder_add_sample(s->b, &sample);
    if (!s->form.switch_records)
        return;
    s->now += RECORD_DELAY;
    bool wide = s->form.system_wide;
    if (is_recorded(s, tid))
        add_switch(s->b, .pid = tid, .cpu = cpu, .time = s->now, .out = true,
                   .preempted = state < states + 2, .cpu_wide = wide, .other_pid = next,
                   .other_tid = next);
    if (is_recorded(s, next))
        add_switch(s->b, .pid = next, .cpu = cpu, .time = s->now, .cpu_wide = wide,
                   .other_pid = tid, .other_tid = tid);
}

static void switch_to(struct simulation *s, int cpu, int32_t next)
{
    int32_t tid = s->running[cpu];
    const struct state *state = &states[tid ? random_below(&s->random, COUNT_OF(states)) : 1];
    uint64_t place = 0x1000 + random_below(&s->random, 5);
    if (!state->name) {
        add_exit(s->b, .pid = tid, .cpu = cpu, .time = s->last_recorded = s->now);
        *task_of(s, tid) = (struct task){.phase = ABSENT};
    }
    record_switch(s, cpu, next, state, place);
    bool preempted = state < states + 2;
    if (tid && state->name)
        *task_of(s, tid) =
            (struct task){.phase = preempted ? READY : BLOCKED,
                          .state = preempted || s->form.sched_switch ? state->name : "blocked",
                          .start = s->now,
                          .place = s->form.sched_switch || s->form.context_switches ? place : 0};
    if (next)
        expect_wait(s, next, s->now, false);
    s->running[cpu] = next;
}

// Also of a thread that is not blocked, which must change nothing.
static void wake(struct simulation *s, int cpu, int32_t tid)
{
    static const uint8_t flags[] = {0, 0x01, 0x25, 0x09, 0x10};
    size_t context = random_below(&s->random, COUNT_OF(flags));
    int32_t waker = s->running[cpu];
    struct task *task = task_of(s, tid);
    bool recorded = s->form.wakings && is_recorded(s, waker);
    if (recorded)
        add_sample(s->b, .event = SCHED_WAKING, .pid = waker, .cpu = cpu, .time = s->now,
                   .raw = WAKING_PAYLOAD(flags[context], kernel_tid(s, tid)));
    if (task->phase != BLOCKED) {
        s->now += 1000000; // or it would pass for a wake-up on the way out
        return;
    }
    task->phase = READY;
    task->ready = recorded ? s->now : 0;
    task->waker = recorded && context < 3 ? waker : 0;
}

static void step(struct simulation *s)
{
    s->now += 1 + random_below(&s->random, 1000);
    int cpu = (int)random_below(&s->random, CPUS);
    int32_t tid = FIRST_TID + (int32_t)random_below(&s->random, THREADS);
    struct task *task = task_of(s, tid);
    if (task->phase == ABSENT) { // so tids are used again
        add_fork(s->b, .pid = tid, .parent_pid = 1, .time = s->last_recorded = s->now);
        // Only a switch record shows the first turn of a thread whose kernel tid is not known.
        bool is_told = s->form.switch_records || !s->namespace_offset;
        *task = (struct task){
            .phase = READY, .state = is_told ? "preempted" : NULL, .start = s->now, .is_new = true};
    } else if (task->phase == READY) {
        switch_to(s, cpu, tid);
    } else if (task->phase == RUNNING && s->running[cpu] && random_below(&s->random, 2)) {
        switch_to(s, cpu, 0);
    } else {
        wake(s, cpu, tid);
    }
}

static void simulate(struct scratch *scratch, struct form form, uint64_t seed)
{
    struct simulation s = {.form = form,
                           .old_kernel = seed % 2,
                           .namespace_offset = form.sched_switch && seed % 3 == 0 ? 2 : 0,
                           .random = {seed},
                           .b = builder_create(&(struct recording_spec){0})};
    add_sched_events(s.b, "cpu-clock", s.old_kernel);
    add_comm(s.b, .pid = 1, .name = "init", .exec = true);
    if (form.switch_records) // or the first sched_switch would not know that a record follows
        add_switch(s.b, .pid = 0, .time = s.last_recorded = ++s.now);
    if (form.sched_switch) { // it shows whether the kernel's tids are those of the records
        add_fork(s.b, .pid = 2, .parent_pid = 1, .time = s.now);
        add_sample(s.b, .event = SCHED_SWITCH, .pid = 2, .time = ++s.now,
                   .raw = SWITCH_PAYLOAD(kernel_tid(&s, 2), s.old_kernel ? 64 : 0x10, 0));
    }
    for (int i = 0; i < STEPS; i++)
        step(&s);
    for (int32_t tid = FIRST_TID; tid < FIRST_TID + THREADS; tid++)
        expect_wait(&s, tid, s.last_recorded, true);
    builder_save(s.b, scratch_path(scratch, "perf.data"), seed % 2 ? SAVE_PIPE : SAVE_FILE);
    builder_destroy(s.b);
    scratch_run(scratch, "cpexport -qf perf.data out.db");

    s.expected.bytes[--s.expected.length] = '\0';
    assert_string_equal(
        scratch_query(scratch, "out.db",
                      "WITH expected AS (VALUES %s), found AS (SELECT tid, start_time, "
                      "coalesce(ready_time, 0), end_time, state, open, "
                      "(SELECT ip FROM call_paths WHERE id = call_path_id), "
                      "coalesce((SELECT tid FROM samples_view WHERE id = waker_sample_id), 0) FROM "
                      "waits_view) "
                      "SELECT 'missing', * FROM (SELECT * FROM expected EXCEPT SELECT * FROM "
                      "found) UNION ALL "
                      "SELECT 'extra', * FROM (SELECT * FROM found EXCEPT SELECT * FROM expected)",
                      s.expected.bytes),
        "");
    assert_string_equal(scratch_query(scratch, "out.db",
                                      "SELECT count(*) > 100, (SELECT count(*) FROM diagnostics "
                                      "WHERE kind = 'waits') FROM waits"),
                        "1|0");
    text_deinit(&s.expected);
}

static void each_form_gives_the_simulated_waits(void **state)
{
    static const struct form forms[] = {
        {.switch_records = true},
        {.switch_records = true, .system_wide = true, .wakings = true},
        {.switch_records = true, .context_switches = true},
        {.switch_records = true, .sched_switch = true, .wakings = true},
        {.switch_records = true, .sched_switch = true, .context_switches = true},
        {.switch_records = true, .sched_switch = true, .system_wide = true, .wakings = true},
        {.sched_switch = true, .system_wide = true, .wakings = true},
        {.sched_switch = true, .system_wide = true, .context_switches = true},
    };
    for (uint64_t seed = 0; seed < 4 * COUNT_OF(forms); seed++)
        simulate(*state, forms[seed / 4], seed);
}

static struct builder *start_with(const char *os_release)
{
    struct builder *b = builder_create(&(struct recording_spec){.os_release = os_release});
    add_sched_events(b, "cpu-clock", false);
    add_comm(b, .pid = 7, .name = "app", .exec = true);
    return b;
}

// The waits, and then their diagnostics.
static const char *export_waits(struct scratch *scratch, struct builder *b)
{
    builder_save(b, scratch_path(scratch, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    scratch_run(scratch, "cpexport -qf perf.data out.db");
    return scratch_query(scratch, "out.db",
                         "SELECT printf('%%d-%%d %%s', start_time, end_time, state) || "
                         "iif(ready_time, ' ready ' || ready_time, '') FROM waits UNION ALL "
                         "SELECT subject || ': ' || count FROM diagnostics WHERE kind = 'waits'");
}

static void lost_records_are_counted(void **state)
{
    struct builder *b = start_with("6.1");
    add_switch(b, .pid = 7, .time = 10, .out = true);
    add_switch(b, .pid = 7, .time = 20);
    add_switch(b, .pid = 7, .time = 30, .out = true);
    add_lost(b, 1, .time = 35);
    add_switch(b, .pid = 7, .time = 40, .out = true);
    add_lost(b, 2, .time = 45);
    add_switch(b, .pid = 7, .time = 50);
    add_sample(b, .event = SCHED_SWITCH, .pid = 7, .time = 60, .raw = SWITCH_PAYLOAD(7, 1, 0));
    add_lost(b, 3, .time = 65);
    add_switch(b, .pid = 7, .time = 70, .out = true);
    add_switch(b, .pid = 7, .time = 80);
    assert_string_equal(export_waits(*state, b), "10-20 blocked\n40-50 blocked\n70-80 blocked\n"
                                                 "missing ends: 2\nlost records: 1");
}

static void sched_switch_of_one_process_ends_no_wait(void **state)
{
    struct builder *b = start_with("6.1");
    for (uint64_t time = 10; time <= 30; time += 10)
        add_sample(b, .event = SCHED_SWITCH, .pid = 7, .time = time,
                   .raw = SWITCH_PAYLOAD(7, 1, 0));
    assert_string_equal(export_waits(*state, b), "--switch-events: 3");
}

static void a_thread_is_woken_on_its_way_out(void **state)
{
    struct builder *b = start_with("6.1");
    add_sample(b, .event = SCHED_SWITCH, .pid = 7, .time = 10, .raw = SWITCH_PAYLOAD(7, 1, 0));
    add_sample(b, .event = SCHED_WAKING, .pid = 8, .time = 11, .raw = WAKING_PAYLOAD(0, 7));
    add_switch(b, .pid = 7, .time = 12, .out = true, .preempted = true);
    add_switch(b, .pid = 7, .time = 20);
    assert_string_equal(export_waits(*state, b), "12-20 sleeping ready 12");
}

static void a_thread_that_calls_exec_outlives_its_leader(void **state)
{
    struct builder *b = start_with("6.1");
    add_switch(b, .pid = 7, .time = 5);
    add_exit(b, .pid = 7, .time = 10);
    add_switch(b, .pid = 7, .time = 11, .out = true);
    add_comm(b, .pid = 7, .time = 20, .name = "next", .exec = true);
    add_switch(b, .pid = 7, .time = 30, .out = true);
    add_switch(b, .pid = 7, .time = 40);
    assert_string_equal(export_waits(*state, b), "30-40 blocked");
}

static void a_thread_that_exits_before_its_first_switch_does_not_wait(void **state)
{
    struct builder *b = start_with("6.1");
    add_exit(b, .pid = 7, .time = 10);
    add_switch(b, .pid = 7, .time = 11, .out = true);
    add_comm(b, .pid = 8, .time = 20, .name = "other");
    assert_string_equal(export_waits(*state, b), "");
}

static void a_tid_is_used_again_with_or_without_a_fork(void **state)
{
    for (int has_fork = 0; has_fork < 2; has_fork++) {
        struct builder *b = start_with("6.1");
        add_sample(b, .event = SCHED_SWITCH, .pid = 7, .time = 10,
                   .raw = SWITCH_PAYLOAD(7, 0x20, 0));
        add_switch(b, .pid = 7, .time = 11, .out = true);
        if (has_fork)
            add_fork(b, .pid = 7, .parent_pid = 1, .time = 15);
        add_switch(b, .pid = 7, .time = 20);
        add_sample(b, .event = SCHED_SWITCH, .pid = 7, .time = 30, .raw = SWITCH_PAYLOAD(7, 1, 0));
        add_switch(b, .pid = 7, .time = 31, .out = true);
        add_switch(b, .pid = 7, .time = 40);
        assert_string_equal(export_waits(*state, b), "31-40 sleeping");
    }
}

static void a_thread_without_a_name_waits_once_it_is_sampled(void **state)
{
    struct builder *b = start_with("6.1");
    add_switch(b, .pid = 9, .time = 1, .out = true);
    add_switch(b, .pid = 9, .time = 5);
    add_sample(b, .event = SCHED_SWITCH, .pid = 9, .time = 10, .raw = SWITCH_PAYLOAD(9, 1, 0));
    add_switch(b, .pid = 9, .time = 11, .out = true);
    add_switch(b, .pid = 9, .time = 20);
    assert_string_equal(export_waits(*state, b), "11-20 sleeping\nunknown threads: 1");
    assert_string_equal(
        scratch_query(*state, "out.db", "SELECT comm FROM waits JOIN comms ON comms.id = comm_id"),
        ":9");
}

static void what_is_not_recorded_is_said(void **state)
{
    struct builder *b = start_with("4.14.1");
    add_sample(b, .event = SCHED_SWITCH, .pid = 7, .time = 9, .raw = {"cut", 4});
    add_switch(b, .pid = 7, .time = 10, .out = true);
    add_switch(b, .pid = 7, .time = 20);
    assert_string_equal(export_waits(*state, b), "10-20 blocked\npreemptions: 1");
}

#define MICROSECONDS(count) (1000 * (uint64_t)(count))

static struct builder *attach(const char *command_line, const char *running_event)
{
    struct builder *b = builder_create(&(struct recording_spec){.command_line = command_line});
    add_sched_events(b, running_event, false);
    for (int32_t tid = 7; tid <= 10; tid++)
        add_comm(b, .pid = 7, .tid = tid, .name = "app");
    add_comm(b, .pid = 20, .name = "other");
    add_sample(b, .pid = 7, .tid = 8, .time = 10);
    add_switch(b, .pid = 7, .tid = 9, .time = 50);
    add_sample(b, .pid = 7, .tid = 8, .time = 90);
    return b;
}

static void a_thread_sleeps_from_the_start_if_it_was_watched(void **state)
{
    static const char *const cases[][2] = {
        {"perf record -p 7,20", "7:10-90,9:10-50,10:10-90,20:10-90"},
        {"perf record -a", "7:10-90,9:10-50,10:10-90"},
        {"perf record -t 8,9,10", "9:10-50,10:10-90"},
        {"perf record -C 1", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        export_waits(*state, attach(cases[i][0], "cycles"));
        assert_string_equal(
            scratch_query(*state, "out.db",
                          "SELECT group_concat(printf('%%d:%%d-%%d', tid, start_time, end_time)) "
                          "FROM (SELECT * FROM waits_view ORDER BY tid)"),
            cases[i][1]);
    }
}

static void without_a_clock_a_silent_thread_may_have_run(void **state)
{
    assert_string_equal(export_waits(*state, attach("perf record -p 7,20", "page-faults")),
                        "10-50 blocked\nsilent threads: 3");
}

static const char *list_wakers(struct scratch *scratch, struct builder *b)
{
    export_waits(scratch, b);
    return scratch_query(scratch, "out.db",
                         "SELECT group_concat(coalesce((SELECT tid FROM sampled WHERE id = "
                         "waker_sample_id), 'none')) FROM waits WHERE state <> 'preempted'");
}

static void a_waker_may_come_just_before_the_switch(void **state)
{
    struct builder *b = start_with("6.1");
    static const struct {
        uint64_t lead;
        bool is_woken_again;
    } cases[] = {{3, false}, {3, true}, {500, false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint64_t time = MICROSECONDS(1000 * (i + 1));
        add_sample(b, .event = SCHED_WAKING, .pid = 8, .time = time - MICROSECONDS(cases[i].lead),
                   .raw = WAKING_PAYLOAD(0, 7));
        add_sample(b, .event = SCHED_SWITCH, .pid = 7, .time = time,
                   .raw = SWITCH_PAYLOAD(7, 1, 0));
        add_switch(b, .pid = 7, .time = time + 1, .out = true);
        if (cases[i].is_woken_again)
            add_sample(b, .event = SCHED_WAKING, .pid = 9, .time = time + 5,
                       .raw = WAKING_PAYLOAD(0, 7));
        add_switch(b, .pid = 7, .time = time + 10);
    }
    assert_string_equal(list_wakers(*state, b), "8,9,none");
}

static void deferred_samples_keep_their_waits(void **state)
{
    struct builder *b = start_with("6.1");
    const uint64_t deferred = (uint64_t)-640;
    for (uint64_t i = 1; i <= 2; i++) {
        add_sample(b, .event = SCHED_SWITCH, .pid = 7, .time = 100 * i, .chain = WORDS(deferred, i),
                   .raw = SWITCH_PAYLOAD(7, i, 0));
        add_switch(b, .pid = 7, .time = 100 * i + 1, .out = true);
        add_sample(b, .event = SCHED_WAKING, .pid = 8, .time = 100 * i + 5,
                   .chain = WORDS(deferred, 9), .raw = WAKING_PAYLOAD(0, 7));
        add_switch(b, .pid = 7, .time = 100 * i + 10);
        add_raw(b, .time = 100 * i + 11, .pid = 7, .type = 22, .words = WORDS(i, 1, 4096 * i));
    }
    assert_string_equal(export_waits(*state, b),
                        "101-110 sleeping ready 105\n201-210 uninterruptible ready 205");
    assert_string_equal(
        scratch_query(
            *state, "out.db",
            "SELECT own.time, own.call_path_id = waits.call_path_id, waker.time FROM waits "
            "JOIN samples AS own ON own.id = sample_id "
            "JOIN samples AS waker ON waker.id = waker_sample_id"),
        "100|1|105\n200|1|205");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(each_form_gives_the_simulated_waits),
        scratch_test(lost_records_are_counted),
        scratch_test(sched_switch_of_one_process_ends_no_wait),
        scratch_test(a_thread_is_woken_on_its_way_out),
        scratch_test(a_thread_that_calls_exec_outlives_its_leader),
        scratch_test(a_thread_that_exits_before_its_first_switch_does_not_wait),
        scratch_test(a_tid_is_used_again_with_or_without_a_fork),
        scratch_test(a_thread_without_a_name_waits_once_it_is_sampled),
        scratch_test(what_is_not_recorded_is_said),
        scratch_test(a_thread_sleeps_from_the_start_if_it_was_watched),
        scratch_test(without_a_clock_a_silent_thread_may_have_run),
        scratch_test(a_waker_may_come_just_before_the_switch),
        scratch_test(deferred_samples_keep_their_waits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
