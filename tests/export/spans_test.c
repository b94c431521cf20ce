// The table `spans`: what pairs, and what must not.
#include "support/sketch.h"
#include "support/span_recording.h"

#define DEFERRED ((uint64_t)-640)
#define NO_END "These starts have no end"
#define NO_START "These ends have no start"
#define STILL_OPEN "These starts had no end "
#define LOST "Records were lost after "

// Of thread 7, unless the rest says otherwise.
#define mark(b, when, which, key, result, ...)                                              \
    add_sample(b, .pid = 7, .time = when, .event = which, .raw = SPAN_PAYLOAD(key, result), \
               __VA_ARGS__)

static struct builder *start_with(const char *arch, struct span_events_spec events)
{
    struct builder *b = builder_create(&(struct recording_spec){.arch = arch});
    add_span_events(b, &events);
    add_comm(b, .pid = 7, .name = "app", .exec = true);
    return b;
}

static struct builder *start(void)
{
    return start_with("x86_64", (struct span_events_spec){0});
}

// The spans, and then their diagnostics.
static const char *list_spans(struct scratch *scratch)
{
    return scratch_query(
        scratch, "out.db",
        "SELECT * FROM (SELECT printf('%%s %%d-%%d', name, start_time, end_time) || "
        "iif(open, ' open', '') || iif(result, ' = ' || result, '') FROM spans ORDER BY "
        "start_time, name) "
        "UNION ALL SELECT count || ' ' || substr(message, 1, 24) FROM diagnostics WHERE kind = "
        "'spans'");
}

static const char *export_spans(struct scratch *scratch, struct builder *b, const char *options)
{
    builder_save(b, scratch_path(scratch, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    scratch_run(scratch, "cpexport -qf %s perf.data out.db", options);
    return list_spans(scratch);
}

static void system_calls_have_their_architectures_names(void **state)
{
    static const struct {
        const char *arch;
        uint64_t vdso;
        int64_t number;
        const char *name;
    } cases[] = {
        {"x86_64", 0x7f0000000000, 3, "close"},
        {"x86_64", 0xf7f00000, 3, "read"},
        {"x86_64", 0x400000, 3, "close"},
        {"x86_64", 0xf7f00000, 0x40000003, "close"},
        {"i686", 0xb7f00000, 3, "read"},
        {"aarch64", 0x7f00000000, 63, "read"},
        {"aarch64", 0xf7f00000, 4, "write"},
        {"ppc64le", 0x7f00000000, 4, "write"},
        {"s390x", 0x3ff00000000, 5, "open"},
        {"riscv64", 0x3f00000000, 64, "write"},
        {"x86_64", 0, 9999, "syscall_9999"},
        {"x86_64", 0, -101, "syscall_-101"},
        {"vax", 0, 1, "syscall_1"},
        {NULL, 0, 1, "syscall_1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct builder *b = start_with(cases[i].arch, (struct span_events_spec){0});
        add_mmap(b, .pid = 7, .start = cases[i].vdso, .size = 4096, .path = "/code");
        mark(b, 10, SYS_ENTER, cases[i].number, 0);
        mark(b, 20, SYS_EXIT, cases[i].number, 0);
        export_spans(*state, b, "");
        assert_string_equal(scratch_query(*state, "out.db", "SELECT name FROM spans"),
                            cases[i].name);
    }
}

static void a_system_call_ends_once_and_only_as_itself(void **state)
{
    struct builder *b = start();
    mark(b, 5, SYS_EXIT, 59, 0);
    mark(b, 10, SYS_ENTER, 5, 0);
    mark(b, 11, ENTER_FSTAT, 5, 0);
    mark(b, 20, SYS_EXIT, 5, -9);
    mark(b, 21, EXIT_FSTAT, 5, -9);
    mark(b, 30, SYS_ENTER, 15, 0);
    mark(b, 40, SYS_EXIT, -1, 0);
    mark(b, 50, SYS_ENTER, 0, 0); // filters have dropped its end, and the next one's start
    mark(b, 60, SYS_EXIT, 1, 0);
    mark(b, 70, SYS_ENTER, 59, 0);
    add_comm(b, .pid = 7, .time = 75, .name = "next", .exec = true);
    mark(b, 80, SYS_EXIT, 11, 0);
    mark(b, 90, SYS_ENTER, 231, 0);
    add_exit(b, .pid = 7, .time = 95);
    assert_string_equal(export_spans(*state, b, ""), "fstat 10-20 = -9\nrt_sigreturn 30-40\n"
                                                     "execve 70-80\n2 " NO_START "\n2 " NO_END);
}

static void calls_nest_and_recurse_in_each_thread(void **state)
{
    struct builder *b = start();
    mark(b, 10, ENTER_F, 0, 0);
    mark(b, 11, ENTER_F, 0, 0, .tid = 8);
    mark(b, 20, ENTER_F, 0, 0);
    mark(b, 30, ENTER_G, 0, 0);
    mark(b, 31, RETURN_F, 0, 8, .tid = 8);
    mark(b, 40, RETURN_G, 0, 3);
    mark(b, 50, RETURN_F, 0, 2);
    mark(b, 55, ENTER_G, 0, 0); // left by longjmp
    mark(b, 60, RETURN_F, 0, 1);
    mark(b, 70, ENTER_G, 0, 0);
    mark(b, 80, SYS_ENTER, 0, 0);
    add_comm(b, .pid = 9, .time = 99, .name = "last");
    assert_string_equal(export_spans(*state, b, ""),
                        "f 10-60 = 1\nf 11-31 = 8\nf 20-50 = 2\ng 30-40 = 3\ng 70-99 open\n"
                        "read 80-99 open\n1 " STILL_OPEN "\n1 " NO_END "\n1 " STILL_OPEN);
    assert_string_equal(
        scratch_query(*state, "out.db", "SELECT start_time, end_time FROM recordings"), "10|99");

    scratch_run(*state, "mv out.db one.db");
    b = start();
    mark(b, 100, ENTER_G, 0, 0);
    mark(b, 110, RETURN_G, 0, 0);
    export_spans(*state, b, "");
    scratch_run(*state, "cpexport -q perf.data one.db -o both.db");
    assert_string_equal(
        scratch_query(*state, "both.db",
                      "SELECT count(*) FROM spans JOIN samples ON samples.id = start_sample_id "
                      "AND time = start_time AND samples.thread_id = spans.thread_id"),
        "7");
}

static void the_stack_pointer_tells_which_call_returns(void **state)
{
    for (int pushed = 0; pushed <= 8; pushed += 8) {
        struct builder *b = start_with(pushed ? "x86_64" : "aarch64", (struct span_events_spec){0});
        mark(b, 5, ENTER_F, 0x900, 0); // left by an exception
        mark(b, 10, ENTER_F, 0x900, 0);
        mark(b, 15, ENTER_G, 0x900, 0); // a tail call
        mark(b, 20, ENTER_F, 0x800, 0); // left by longjmp
        mark(b, 30, RETURN_G, 0x900 + pushed, 0);
        mark(b, 31, RETURN_F, 0x900 + pushed, 0);
        assert_string_equal(export_spans(*state, b, ""), "f 10-31\ng 15-30\n2 " NO_END);
    }
}

static void a_chain_tells_it_with_or_without_the_return_address(void **state)
{
    static const uint64_t callers[] = {0x500, 0x500, 0x500, 0x600, 0x700}; // of the fourth call
    for (size_t lacks_it = 0; lacks_it < 2; lacks_it++) {
        struct builder *b = start();
        uint64_t time = 0;
        // A whole call, and then four that return from depths 2 and 1.
        static const int depths[] = {1, -1, 1, 2, 3, 4, -2, -1};
        for (size_t i = 0; i < COUNT_OF(depths); i++) {
            bool enters = depths[i] > 0;
            uint64_t chain[8] = {PERF_CONTEXT_USER, 0x400};
            size_t count = 1 + enters;
            for (size_t at = 4 - abs(depths[i]) + (enters && lacks_it); at < COUNT_OF(callers);
                 at++)
                chain[count++] = callers[at];
            mark(b, time += 10, enters ? ENTER_F : RETURN_F, 0, 0, .chain = {chain, count});
        }
        assert_string_equal(export_spans(*state, b, ""), "f 10-20\nf 30-80\nf 40-70\n2 " NO_END);
    }
}

static void without_a_stack_nothing_pairs_past_the_kernels_depth(void **state)
{
    struct builder *b = start();
    for (uint64_t i = 1; i <= 100 + 64; i++)
        mark(b, i, i <= 100 ? ENTER_F : RETURN_F, 0, 0);
    assert_string_equal(export_spans(*state, b, ""), "64 " NO_START "\n100 " NO_END);
}

static void starts_that_never_end_do_not_pile_up_or_pair(void **state)
{
    struct builder *b = start();
    for (uint64_t i = 0; i < 10000; i++) {
        mark(b, 10 * i + 1, ENTER_F, 0, 0);
        mark(b, 10 * i + 2, ENTER_F, 0, 0);
        mark(b, 10 * i + 5, RETURN_F, 0, 0);
    }
    export_spans(*state, b, "");
    assert_string_equal(scratch_query(*state, "out.db",
                                      "SELECT count(*), max(duration), (SELECT sum(count) FROM "
                                      "diagnostics WHERE kind = 'spans') FROM spans_view"),
                        "10000|3|10000");
}

static void exec_ends_the_calls_and_the_other_threads(void **state)
{
    struct builder *b = start();
    mark(b, 10, ENTER_F, 0, 0);
    mark(b, 15, SYS_ENTER, 59, 0, .tid = 8);
    add_comm(b, .pid = 7, .time = 20, .name = "next", .exec = true);
    mark(b, 30, RETURN_F, 0, 0);
    assert_string_equal(export_spans(*state, b, ""), "1 " NO_END "\n1 " NO_START "\n1 " NO_END);
}

static void a_loss_makes_no_false_span(void **state)
{
    struct builder *b = start();
    mark(b, 10, SYS_ENTER, 0, 0);
    add_lost(b, 2, .time = 15);
    mark(b, 20, SYS_EXIT, 0, 0);
    mark(b, 30, SYS_ENTER, 0, 0);
    mark(b, 40, SYS_EXIT, 0, 0, .cpu = 1);
    mark(b, 50, SYS_ENTER, 0, 0);
    mark(b, 60, SYS_EXIT, 0, 0, .cpu = 1); // CPU 0 has yet to tell of its loss
    add_lost(b, 2, .time = 70);
    assert_string_equal(export_spans(*state, b, ""), "read 30-40\n1 " NO_START "\n2 " LOST);
}

static void thinned_events_make_no_span(void **state)
{
    static const struct {
        struct event_spec rate;
        uint64_t period;
        const char *found;
    } cases[] = {
        {{.period = 99, .uses_frequency = true}, 1, "0|0|1|1|3"},
        {{.period = 10}, 10, "0|0|1|1|3"},
        {{.period = 10}, 1, "2|1|0|0|1"}, // the kernel has ignored -c
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct builder *b =
            start_with("x86_64", (struct span_events_spec){.rate_of_ends = cases[i].rate});
        mark(b, 10, ENTER_F, 0, 0);
        mark(b, 20, RETURN_F, 0, 0, .period = cases[i].period);
        mark(b, 30, ENTER_F, 0, 0);
        export_spans(*state, b, "");
        assert_string_equal(
            scratch_query(*state, "out.db",
                          "SELECT count(*), count(end_sample_id), (SELECT sum(thinned) FROM "
                          "recording_events), "
                          "(SELECT count(*) FROM diagnostics WHERE kind = 'thinned'), "
                          "(SELECT sum(count) FROM diagnostics WHERE kind = 'spans') FROM spans"),
            cases[i].found);
    }
}

static void a_lock_is_named_by_who_wanted_it(void **state)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_span_events(b, &(struct span_events_spec){0});
    struct sketch sketch = {.scratch = *state, .builder = b, .pid = 7, .base = 0x10000000};
    sketch_start(&sketch);
    const char *mutex = "main|k:pipe_read|k:mutex_lock|k:__mutex_lock.constprop.0";
    sketch_sample(&sketch, mutex, .time = 10, .event = LOCK_BEGIN, .raw = SPAN_PAYLOAD(1, 0));
    sketch_sample(&sketch, mutex, .time = 20, .event = LOCK_BEGIN, .raw = SPAN_PAYLOAD(1, 0));
    sketch_sample(&sketch, "main|k:tick|k:_raw_spin_lock_irqsave|k:__pv_queued_spin_lock_slowpath",
                  .time = 30, .event = LOCK_BEGIN, .raw = SPAN_PAYLOAD(2, 0));
    mark(b, 40, LOCK_END, 2, 0);
    mark(b, 50, LOCK_END, 1, -4);
    mark(b, 60, LOCK_BEGIN, 1, 0);
    mark(b, 70, LOCK_END, 1, 0);
    sketch_export(&sketch, "", "out.db");
    assert_string_equal(list_spans(*state), "pipe_read 10-50 = -4\ntick 30-40\n[unknown] 60-70\n"
                                            "1 No stack names the funct");
}

static void the_users_spans_may_overlap(void **state)
{
    struct builder *b = start();
    mark(b, 10, QUERY_START, 0, 0);
    mark(b, 20, ENTER_G, 0, 0);
    mark(b, 30, QUERY_DONE, 0, 4);
    mark(b, 40, RETURN_G, 0, 0);
    mark(b, 50, QUERY_START, 0, 0);
    add_exit(b, .pid = 7, .time = 60);
    assert_string_equal(
        export_spans(*state, b,
                     "--span query=%sdt_app:query__start/max-stack=1,no-inherit/,query__done "
                     "--span 'late=g_1, g__return_1'"),
        "query 10-30 = 4\ng 20-40\nlate 20-40\n1 " NO_END);
    scratch_run(*state, "cpexport -qf --span lap=query__start,query__start perf.data out.db");
    assert_contains(list_spans(*state), "lap 10-50\n");

    static const char *const refused[][2] = {{"query", "NAME=START,END, not 'query'"},
                                             {"=a,b", "a name and two events"},
                                             {"q=f,done", "has no event done. It has: raw_sys"}};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_contains(
            scratch_expect(*state, 2, "cpexport --span %s perf.data new.db", refused[i][0]).err,
            refused[i][1]);
}

static void a_deferred_start_comes_after_its_end(void **state)
{
    struct builder *b = start();
    for (uint64_t call = 1; call <= 2; call++) {
        mark(b, 100 * call, SYS_ENTER, 0, 0, .chain = WORDS(DEFERRED, call));
        mark(b, 100 * call + 10, SYS_EXIT, 0, 0);
        add_raw(b, .time = 100 * call + 11, .pid = 7, .type = 22,
                .words = WORDS(call, 1, 1000 * call));
    }
    assert_string_equal(export_spans(*state, b, ""), "read 100-110\nread 200-210");
    assert_string_equal(scratch_query(*state, "out.db",
                                      "SELECT time, spans.call_path_id = samples.call_path_id "
                                      "FROM spans JOIN samples ON samples.id = start_sample_id"),
                        "100|1\n200|1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(system_calls_have_their_architectures_names),
        scratch_test(a_system_call_ends_once_and_only_as_itself),
        scratch_test(calls_nest_and_recurse_in_each_thread),
        scratch_test(the_stack_pointer_tells_which_call_returns),
        scratch_test(a_chain_tells_it_with_or_without_the_return_address),
        scratch_test(without_a_stack_nothing_pairs_past_the_kernels_depth),
        scratch_test(starts_that_never_end_do_not_pile_up_or_pair),
        scratch_test(exec_ends_the_calls_and_the_other_threads),
        scratch_test(a_loss_makes_no_false_span),
        scratch_test(thinned_events_make_no_span),
        scratch_test(a_lock_is_named_by_who_wanted_it),
        scratch_test(the_users_spans_may_overlap),
        scratch_test(a_deferred_start_comes_after_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
