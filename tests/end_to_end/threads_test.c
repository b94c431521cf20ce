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

// The threads spin once perf is attached, and perf stays until they are done, however slow they
// are.
static void attach(struct scratch *s, const char *target)
{
    build_program(s);
    scratch_run(s,
                "mkfifo go said; ./threads eight <>go >said & pid=$!; trap 'kill $pid' EXIT\n"
                "exec <said; read waiting\n"
                "env -i HOME=\"$HOME\" PATH=/usr/bin:/bin perf record -q -g -e cpu-clock "
                "-o perf.data %s -- sh -c 'printf 12345678 >go; cat' && cpexport perf.data out.db",
                target);
    assert_string_equal(scratch_query(s, "out.db",
                                      "SELECT count(DISTINCT pid), count(DISTINCT tid), "
                                      "group_concat(DISTINCT command) " IN_LEAF
                                      " AND stack GLOB '*;spin_when_told;mid;leaf'"),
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

static void a_task_that_has_given_up_its_ids_is_a_process_of_its_own(void **state)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_sample(b, .pid = -1, .time = 10);
    export_synthetic(*state, b);
    assert_string_equal(scratch_query(*state, "out.db", "SELECT * FROM threads WHERE id"),
                        "1|1|1|-1|-1");
    assert_string_equal(
        scratch_query(*state, "out.db", "SELECT command FROM samples_view WHERE id"), ":-1");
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

// Each process maps one file, given as its device, inode and generation, and has one sample there.
static const char *dsos_of(struct scratch *s, struct builder *b, const uint32_t (*files)[3],
                           size_t count)
{
    for (int32_t pid = 1; pid <= (int32_t)count; pid++) {
        const uint32_t *file = files[pid - 1];
        add_mmap(b, .pid = pid, .start = 1000, .size = 100, .path = "/no/app", .minor = file[0],
                 .inode = file[1], .generation = file[2]);
        add_sample(b, .pid = pid, .time = pid, .ip = 1000);
    }
    export_synthetic(s, b);
    return scratch_query(s, "out.db", "SELECT group_concat(dso_id, '') FROM samples WHERE id");
}

static void files_at_one_path_are_told_apart_by_device_inode_and_generation(void **state)
{
    const uint32_t files[][3] = {{1, 7, 5}, {1, 7, 6}, {1, 7, 8}, {1, 7, 6},
                                 {1, 7, 5}, {1, 7, 0}, {2, 7, 5}, {1, 9, 5}};
    struct builder *b = builder_create(&(struct recording_spec){0});
    assert_string_equal(dsos_of(*state, b, files, COUNT_OF(files)), "12321145");
}

static void containers_of_one_image_share_a_dso(void **state)
{
    const uint32_t files[][3] = {{1, 7, 0}, {2, 7, 0}, {3, 7, 0}, {1, 9, 0}};
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_build_id(b, .path = "/no/app", .id = "0123456789abcdef0123456789abcdef01234567");
    assert_string_equal(dsos_of(*state, b, files, COUNT_OF(files)), "1112");
}

static void anonymous_data_has_perfs_names(void **state)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_mmap(b, .pid = 1, .start = 1000, .size = 100, .path = "//anon", .not_executable = true);
    add_sample(b, .pid = 1, .time = 1, .ip = 1000);
    export_synthetic(*state, b);
    assert_string_equal(
        scratch_query(*state, "out.db", "SELECT short_name, long_name FROM dsos WHERE id"),
        "anon|//anon");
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
        scratch_test(a_task_that_has_given_up_its_ids_is_a_process_of_its_own),
        scratch_test(an_overlapped_map_keeps_its_remainders_and_their_offsets),
        scratch_test(a_threads_name_is_found_without_reading_all_its_names),
        scratch_test(files_at_one_path_are_told_apart_by_device_inode_and_generation),
        scratch_test(containers_of_one_image_share_a_dso),
        scratch_test(anonymous_data_has_perfs_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
