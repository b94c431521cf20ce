#include "machine/thread.h"
#include "support/test.h"

static struct thread *fork_thread(struct thread_table *table, struct task_change fork,
                                  uint64_t time)
{
    assert_true(thread_fork(table, &fork, time));
    return thread_find(table, fork.tid);
}

static struct thread *running_process(struct thread_table *table, int32_t pid, const char *name)
{
    struct thread *thread = thread_get(table, pid, pid);
    assert_non_null(thread);
    assert_true(thread_rename(table, thread, name, 0, false));
    assert_true(range_map_overlay(&thread->space->maps, (struct range){10, 20, 0, thread}));
    return thread;
}

static void a_thread_is_created_with_its_leader_and_shares_its_maps(void **state)
{
    (void)state;
    struct thread_table table = {0};
    struct thread *thread = thread_get(&table, -1, 6);
    assert_string_equal(thread->comm->name, ":6");
    assert_null(thread->leader);
    assert_ptr_equal(thread_get(&table, 5, 6), thread);
    assert_ptr_equal(thread->leader, thread_find(&table, 5));
    assert_ptr_equal(thread->space, thread->leader->space);
    assert_int_equal(thread_get(&table, 9, 6)->pid, 5);
    thread_table_deinit(&table);
}

static void a_forked_process_has_a_copy_of_the_maps_and_the_name(void **state)
{
    (void)state;
    struct thread_table table = {0};
    struct thread *parent = running_process(&table, 1, "shell");
    struct thread *child = fork_thread(&table, (struct task_change){2, 2, 1, 1, false}, 50);
    assert_string_equal(child->comm->name, "shell");
    assert_int_equal(child->comm->since, 50);
    assert_true(range_map_overlay(&parent->space->maps, (struct range){0, 100, 0, &table}));
    assert_ptr_equal(range_map_find(&child->space->maps, 15)->owner, parent);
    thread_table_deinit(&table);
}

static void a_made_up_fork_neither_wipes_nor_copies_maps(void **state)
{
    (void)state;
    struct thread_table table = {0};
    running_process(&table, 1, "init");
    struct thread *known = running_process(&table, 2, "daemon");
    assert_ptr_equal(fork_thread(&table, (struct task_change){2, 2, 1, 1, true}, 0), known);
    assert_ptr_equal(range_map_find(&known->space->maps, 15)->owner, known);
    assert_string_equal(known->comm->name, "daemon");
    struct thread *fresh = fork_thread(&table, (struct task_change){3, 3, 1, 1, true}, 0);
    assert_null(range_map_find(&fresh->space->maps, 15));
    thread_table_deinit(&table);
}

static void the_process_name_is_that_of_the_last_exec_or_else_the_first_own(void **state)
{
    (void)state;
    struct thread_table table = {0};
    running_process(&table, 1, "init");
    struct thread *thread = fork_thread(&table, (struct task_change){2, 2, 1, 1, true}, 0);
    const struct {
        const char *name;
        uint64_t time;
        bool exec;
        const char *process;
    } steps[] = {{"daemon", 0, false, "daemon"},
                 {"renamed", 5, false, "daemon"},
                 {"program", 6, true, "program"},
                 {"again", 7, false, "program"}};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        assert_true(thread_rename(&table, thread, steps[i].name, steps[i].time, steps[i].exec));
        assert_string_equal(thread->comm->name, steps[i].name);
        assert_string_equal(thread->process_comm->name, steps[i].process);
    }
    thread_table_deinit(&table);
}

static void a_fork_replaces_a_thread_with_that_tid_and_a_stale_parent(void **state)
{
    (void)state;
    struct thread_table table = {0};
    struct thread *old_child = running_process(&table, 2, "old");
    struct thread *stale = running_process(&table, 3, "stale");
    struct thread *child = fork_thread(&table, (struct task_change){2, 2, 8, 3, false}, 9);
    assert_ptr_not_equal(child, old_child);
    assert_ptr_not_equal(thread_find(&table, 3), stale);
    assert_string_equal(child->comm->name, ":2");
    assert_null(range_map_find(&child->space->maps, 15));
    thread_table_deinit(&table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thread_is_created_with_its_leader_and_shares_its_maps),
        cmocka_unit_test(a_forked_process_has_a_copy_of_the_maps_and_the_name),
        cmocka_unit_test(a_made_up_fork_neither_wipes_nor_copies_maps),
        cmocka_unit_test(the_process_name_is_that_of_the_last_exec_or_else_the_first_own),
        cmocka_unit_test(a_fork_replaces_a_thread_with_that_tid_and_a_stale_parent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
