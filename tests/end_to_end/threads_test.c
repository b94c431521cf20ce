// Processes, threads and their names, on real recordings where they can be made.
#include "support/recording_builder.h"
#include "support/scratch.h"

#define IN_LEAF "FROM samples_view v JOIN stacks ON stacks.id = call_path_id WHERE symbol = 'leaf'"

static void build_program(struct scratch *s)
{
    scratch_run(s, "gcc -O0 -pthread \"$PROJECT/fixtures/programs/threads.c\" -o threads");
}

static void record_and_export(struct scratch *s, const char *arguments)
{
    build_program(s);
    scratch_record(s, arguments);
    scratch_run(s, "cpexport perf.data out.db");
}

static void children_that_never_exec_have_their_parents_maps(void **state)
{
    struct scratch *s = *state;
    record_and_export(s, "-g ./threads fork");
    assert_string_equal(
        scratch_query(s, "out.db",
                      "SELECT count(DISTINCT pid), group_concat(DISTINCT command) " IN_LEAF
                      " AND stack GLOB '*;main;mid;leaf'"),
        "4|threads");
}

static void attach(struct scratch *s, const char *target)
{
    build_program(s);
    scratch_run(s,
                "mkfifo ready; ./threads eight >ready & pid=$!; trap 'kill $pid' EXIT; cat ready\n"
                "env -i HOME=\"$HOME\" PATH=/usr/bin:/bin perf record -q -g -e cpu-clock "
                "-o perf.data %s -- sleep 1 && cpexport perf.data out.db",
                target);
    assert_string_equal(scratch_query(s, "out.db",
                                      "SELECT count(DISTINCT pid), count(DISTINCT tid), "
                                      "group_concat(DISTINCT command) " IN_LEAF
                                      " AND stack GLOB '*;spin_long;mid;leaf'"),
                        "1|8|threads");
    assert_int_equal(
        scratch_query_number(s, "out.db", "SELECT count(*) FROM dsos WHERE short_name = 'threads'"),
        1);
}

static void attaching_to_a_process_names_all_its_threads(void **state)
{
    attach(*state, "-p $pid");
}

static void attaching_to_each_thread_repeats_the_maps_harmlessly(void **state)
{
    attach(*state, "-t $(ls /proc/$pid/task | paste -sd ,)");
}

static const char *names_during(struct scratch *s, const char *function)
{
    return scratch_query(s, "out.db",
                         "SELECT DISTINCT command, thread_name " IN_LEAF " AND stack GLOB '*%s*'",
                         function);
}

static void a_sample_has_the_process_name_and_the_threads_name_of_its_moment(void **state)
{
    struct scratch *s = *state;
    record_and_export(s, "-g ./threads rename");
    assert_string_equal(names_during(s, "first_phase"), "threads|a b [c];d");
    assert_string_equal(names_during(s, "second_phase"), "threads|worker-number-\xef\xbf\xbd");
}

static void recursion_past_the_kernels_limit_is_marked_and_the_remedy_named(void **state)
{
    struct scratch *s = *state;
    record_and_export(s, "--call-graph fp,127 ./threads recurse");
    assert_string_equal(
        scratch_query(s, "out.db",
                      "SELECT DISTINCT stack GLOB '[[]truncated];recurse;*;recurse;leaf', "
                      "(SELECT depth FROM call_path_info WHERE id = call_path_id) " IN_LEAF),
        "1|128");
    assert_contains(scratch_query(s, "out.db",
                                  "SELECT message FROM diagnostics WHERE kind = 'truncated_stack'"),
                    "sysctl kernel.perf_event_max_stack");
}

static void export_synthetic(struct scratch *s, struct builder *b)
{
    builder_save(b, scratch_path(s, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    scratch_run(s, "cpexport perf.data out.db");
}

static void a_tid_that_is_used_again_gets_a_second_row(void **state)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_comm(b, .pid = 1, .name = "first", .exec = true);
    add_comm(b, .pid = 2, .name = "second", .exec = true);
    add_fork(b, .pid = 1, .tid = 5, .parent_pid = 1, .time = 10);
    add_exit(b, .pid = 1, .tid = 5, .parent_pid = 1, .time = 20);
    add_sample(b, .pid = 1, .tid = 5, .time = 21);
    add_fork(b, .pid = 2, .tid = 5, .parent_pid = 2, .time = 30);
    add_sample(b, .pid = 2, .tid = 5, .time = 40);
    export_synthetic(*state, b);
    assert_string_equal(scratch_query(*state, "out.db", "SELECT * FROM threads WHERE tid = 5"),
                        "2|1|1|1|5\n4|1|3|2|5");
    assert_string_equal(
        scratch_query(*state, "out.db", "SELECT command, thread_name FROM samples_view WHERE id"),
        "first|first\nsecond|second");
}

static void a_thread_sampled_before_it_is_named_shows_both_names(void **state)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_sample(b, .pid = 3, .time = 10);
    add_comm(b, .pid = 3, .time = 20, .name = "late");
    add_sample(b, .pid = 3, .time = 30);
    export_synthetic(*state, b);
    assert_string_equal(
        scratch_query(*state, "out.db", "SELECT command, thread_name FROM samples_view WHERE id"),
        ":3|:3\nlate|late");
}

static void an_overlapped_map_keeps_its_remainders_and_their_offsets(void **state)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_mmap(b, .pid = 1, .start = 1000, .size = 300, .offset = 5000, .path = "/no/old");
    add_mmap(b, .pid = 1, .time = 1, .start = 1100, .size = 100, .path = "/no/new (deleted)");
    for (uint64_t i = 0; i < 4; i++)
        add_sample(b, .pid = 1, .time = 10 + i, .ip = 1050 + 100 * i);
    export_synthetic(*state, b);
    assert_string_equal(
        scratch_query(*state, "out.db",
                      "SELECT long_name, sym_start FROM samples s JOIN dsos d ON d.id = s.dso_id "
                      "JOIN symbols y ON y.id = symbol_id WHERE s.id ORDER BY s.id"),
        "/no/old|5050\n/no/new|50\n/no/old|5250\nunknown|0");
}

static void a_threads_name_is_found_without_reading_all_its_names(void **state)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    for (uint64_t i = 1; i <= 2000; i++) {
        add_comm(b, .pid = 1, .time = 2 * i, .name = i % 4 ? "idle" : "busy");
        add_sample(b, .pid = 1, .time = 2 * i + 1);
    }
    export_synthetic(*state, b);
    // A million steps of SQLite's machine at most.
    assert_string_equal(scratch_run(*state,
                                    "sqlite3 out.db '.progress 1000 --limit 1000 --quiet' "
                                    "\"SELECT sum(thread_name = 'busy') FROM samples_view\""),
                        "500\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(children_that_never_exec_have_their_parents_maps),
        scratch_test(attaching_to_a_process_names_all_its_threads),
        scratch_test(attaching_to_each_thread_repeats_the_maps_harmlessly),
        scratch_test(a_sample_has_the_process_name_and_the_threads_name_of_its_moment),
        scratch_test(recursion_past_the_kernels_limit_is_marked_and_the_remedy_named),
        scratch_test(a_tid_that_is_used_again_gets_a_second_row),
        scratch_test(a_thread_sampled_before_it_is_named_shows_both_names),
        scratch_test(an_overlapped_map_keeps_its_remainders_and_their_offsets),
        scratch_test(a_threads_name_is_found_without_reading_all_its_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
