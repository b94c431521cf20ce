// The rows that come of recordings which cannot be made on every machine.
#include "support/random_recording.h"
#include "support/scratch.h"

static void export(struct scratch *s, struct builder *b)
{
    builder_save(b, scratch_path(s, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    scratch_run(s, "cpexport perf.data out.db");
}

static void every_container_and_byte_order_gives_the_same_rows(void **state)
{
    struct scratch *s = *state;
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        struct builder *b = random_recording(11, 2000, big_endian);
        for (size_t i = 0; i < COUNT_OF(ALL_FORMS); i++) {
            builder_save(b, scratch_path(s, "perf.data"), ALL_FORMS[i]);
            bool piped = big_endian && !(ALL_FORMS[i] & SAVE_DIRECTORY);
            scratch_run(
                s,
                "%s out.db && rm -r perf.data && sqlite3 out.db "
                "'UPDATE recordings SET name = NULL, recorded_at = NULL' .dump > rows.txt && "
                "{ test -e first.txt || cp rows.txt first.txt; } && "
                "diff first.txt rows.txt",
                piped ? "cat perf.data | cpexport -f -" : "cpexport -f perf.data");
        }
        builder_destroy(b);
    }
    assert_string_equal(scratch_query(s, "out.db",
                                      "SELECT count(*) > 1500, (SELECT count(*) > 400 FROM "
                                      "branch_entries), (SELECT count(*) > 400 FROM sample_fields) "
                                      "FROM samples"),
                        "1|1|1");
}

// perf lists the running tasks at time 0, and may come to a parent after its child, or to a thread
// after its process's maps.
static void made_up_forks_keep_their_order_and_wipe_no_maps(void **state)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_fork(b, .pid = 20, .parent_pid = 30, .synthesized = true);
    add_comm(b, .pid = 20, .name = "child");
    add_mmap(b, .pid = 20, .start = 0x1000, .size = 0x1000, .path = "/no/such/child");
    add_fork(b, .pid = 20, .tid = 21, .parent_pid = 20, .synthesized = true);
    add_comm(b, .pid = 20, .tid = 21, .name = "worker");
    add_fork(b, .pid = 30, .parent_pid = 1, .synthesized = true);
    add_comm(b, .pid = 30, .name = "parent");
    add_mmap(b, .pid = 30, .start = 0x5000, .size = 0x1000, .path = "/no/such/parent");
    add_fork(b, .pid = 40, .parent_pid = 30, .synthesized = true);
    add_comm(b, .pid = 40, .name = "sibling");
    add_sample(b, .time = 1, .pid = 20, .ip = 0x1100);
    add_sample(b, .time = 2, .pid = 20, .tid = 21, .ip = 0x1100);
    add_sample(b, .time = 3, .pid = 30, .ip = 0x5100);
    add_sample(b, .time = 4, .pid = 40, .ip = 0x5100); // it has run another program since
    export(*state, b);
    assert_string_equal(scratch_query(*state, "out.db",
                                      "SELECT tid, thread_name, dso_short_name FROM samples_view "
                                      "WHERE id > 0"),
                        "20|child|child\n21|worker|child\n30|parent|parent\n40|sibling|unknown");
}

static void hybrid_cpu_with_one_idle_kind_of_core(void **state)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_event(b, .name = "cpu_atom/cycles/", .config = 8ULL << 32);
    add_event(b, .name = "cpu_core/cycles/", .config = 4ULL << 32);
    add_sample(b, .time = 1, .event = 1, .period = 70);
    export(*state, b);
    assert_string_equal(scratch_query(*state, "out.db",
                                      "SELECT name, samples, period FROM selected_events JOIN "
                                      "event_info USING (id) ORDER BY 1"),
                        "cpu_atom/cycles/|0|0\ncpu_core/cycles/|1|70");
}

static void memory_sample_with_a_cgroup_and_losses(void **state)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_event(b, .name = "mem-loads",
              .sample_type = DEFAULT_SAMPLE_TYPE | PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT |
                             PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_CGROUP);
    add_raw(b, .type = PERF_RECORD_CGROUP, .words = WORDS(5), .text = "/web");
    add_sample(b, .time = 1, .address = 4096, .weight = 250, .data_source = 66, .cgroup = 5);
    add_lost(b, 12, .time = 2);
    export(*state, b);
    assert_string_equal(
        scratch_query(*state, "out.db",
                      "SELECT to_ip, weight, data_src, sample_fields.name, value, lost_samples "
                      "FROM samples s JOIN sample_fields ON sample_id = s.id, "
                      "recordings"),
        "4096|250|66|cgroup|/web|12");
}

static void deferred_user_chain_is_part_of_the_stack(void **state)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_mmap(b, .pid = 7, .start = 0x1000, .size = 0x1000, .path = "/no/such/program");
    add_sample(b, .time = 1, .pid = 7, .mode = PERF_RECORD_MISC_KERNEL, .ip = (uint64_t)-9000,
               .chain = WORDS(PERF_CONTEXT_KERNEL, (uint64_t)-9000, (uint64_t)-640, 3));
    add_sample(b, .time = 2, .pid = 8);
    add_raw(b, .time = 3, .pid = 7, .type = 22, .words = WORDS(3, 2, 0x1100, 0x1200));
    export(*state, b);
    assert_string_equal(scratch_query(*state, "out.db",
                                      "SELECT dso = 'program' FROM sample_frames WHERE sample_id = "
                                      "(SELECT id FROM samples WHERE time = 1) ORDER BY depth"),
                        "1\n1\n0");
    assert_string_equal(
        scratch_query(*state, "out.db", "SELECT first_time, last_time FROM recordings"), "1|2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(every_container_and_byte_order_gives_the_same_rows),
        scratch_test(made_up_forks_keep_their_order_and_wipe_no_maps),
        scratch_test(hybrid_cpu_with_one_idle_kind_of_core),
        scratch_test(memory_sample_with_a_cgroup_and_losses),
        scratch_test(deferred_user_chain_is_part_of_the_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
