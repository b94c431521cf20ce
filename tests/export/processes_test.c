// The table `processes`, from records that tell who forked whom.
#include "support/recording_builder.h"
#include "support/scratch.h"

static const char *export_processes(struct scratch *scratch, struct builder *b)
{
    builder_save(b, scratch_path(scratch, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    scratch_run(scratch, "cpexport -q perf.data out.db");
    return scratch_query(scratch, "out.db",
                         "SELECT id, pid, parent_id, name, start_time, end_time, "
                         "(SELECT tid FROM threads WHERE id = thread_id) FROM processes");
}

static void each_use_of_a_pid_is_a_process_sampled_or_not(void **state)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_comm(b, .pid = 10, .name = "make", .exec = true, .time = 1);
    add_fork(b, .pid = 10, .tid = 11, .parent_pid = 10, .time = 2);
    add_fork(b, .pid = 20, .parent_pid = 10, .parent_tid = 11, .time = 3);
    add_comm(b, .pid = 20, .name = "sh", .exec = true, .time = 4);
    add_fork(b, .pid = 30, .parent_pid = 20, .time = 5);
    add_comm(b, .pid = 20, .name = "cc", .exec = true, .time = 6);
    add_exit(b, .pid = 20, .parent_pid = 10, .time = 7);
    add_fork(b, .pid = 20, .parent_pid = 30, .time = 8);
    add_sample(b, .pid = 20, .time = 9);
    add_exit(b, .pid = 30, .parent_pid = 1, .time = 10);
    assert_string_equal(export_processes(*state, b),
                        "1|10||make|||\n2|20|1|cc|3|7|\n3|30|2|sh|5|10|\n4|20|3|sh|8||20");
    assert_string_equal(scratch_query(*state, "out.db", "SELECT tid FROM threads WHERE id"), "20");
}

static void a_process_ends_with_its_last_thread(void **state)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    for (int32_t pid = 10; pid <= 30; pid += 10) {
        add_comm(b, .pid = pid, .name = "old", .exec = true, .time = pid);
        add_fork(b, .pid = pid, .tid = pid + 1, .parent_pid = pid, .time = pid + 1);
        add_exit(b, .pid = pid, .time = pid + 2);
    }
    add_exit(b, .pid = 10, .tid = 11, .time = 40);
    // Thread 31 calls exec, and takes the place of its main thread.
    add_comm(b, .pid = 30, .name = "new", .exec = true, .time = 41);
    add_exit(b, .pid = 30, .time = 42);
    assert_string_equal(export_processes(*state, b),
                        "1|10||old||40|\n2|20||old|||\n3|30||new||42|");
}

static void processes_that_ran_already_have_parents_but_no_start(void **state)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_fork(b, .pid = 1, .synthesized = true);
    add_comm(b, .pid = 1, .name = "init");
    add_fork(b, .pid = 5, .parent_pid = 9, .synthesized = true);
    add_comm(b, .pid = 5, .name = "child");
    add_fork(b, .pid = 9, .parent_pid = 5, .synthesized = true); // which would close a ring
    add_fork(b, .pid = 9, .parent_pid = 1, .synthesized = true);
    add_sample(b, .pid = 0, .time = 9);
    assert_string_equal(export_processes(*state, b),
                        "1|0||swapper|||0\n2|1||init|||\n3|9|2|child|||\n4|5|3|child|||");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(each_use_of_a_pid_is_a_process_sampled_or_not),
        scratch_test(a_process_ends_with_its_last_thread),
        scratch_test(processes_that_ran_already_have_parents_but_no_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
