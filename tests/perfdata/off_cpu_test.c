// `perf record --off-cpu`, and other samples whose time is made up.
#include "support/recording_builder.h"
#include "support/scratch.h"

#include <endian.h>

#define AT_EXIT (UINT64_MAX << 32)
#define TASK(pid) ((uint64_t)(pid) << 32 | (pid))

static void export(struct scratch *s, struct builder *b, unsigned form)
{
    scratch_run(s, "rm -rf perf.data");
    builder_save(b, scratch_path(s, "perf.data"), form);
    scratch_run(s, "cpexport -f perf.data out.db");
}

static struct builder *begin_in_order(uint64_t fields, bool big_endian)
{
    struct builder *b = builder_create(&(struct recording_spec){.big_endian = big_endian});
    add_event(b, .name = "cpu-clock", .type = PERF_TYPE_SOFTWARE);
    add_event(b, .name = "offcpu-time", .type = PERF_TYPE_SOFTWARE,
              .config = PERF_COUNT_SW_BPF_OUTPUT, .sample_type = fields);
    add_comm(b, .time = 5, .pid = 7, .name = "early", .exec = true);
    add_mmap(b, .time = 6, .pid = 7, .start = 0x1000, .size = 0x1000, .path = "/no/app");
    add_sample(b, .time = 10, .pid = 7, .ip = 0x1100);
    return b;
}

static struct builder *begin(uint64_t fields)
{
    return begin_in_order(fields, false);
}

static void check_rows(struct scratch *s, const char *waits, const char *range)
{
    assert_string_equal(
        scratch_query(s, "out.db",
                      "SELECT v.time, v.cpu, tid, thread_name, dso_short_name, s.period, depth "
                      "FROM samples_view v JOIN samples s USING (id) JOIN call_path_info i ON "
                      "i.id = s.call_path_id WHERE event = 'offcpu-time' ORDER BY v.id"),
        waits);
    assert_string_equal(scratch_query(s, "out.db", "SELECT first_time, last_time FROM recordings"),
                        range);
    assert_string_equal(scratch_query(s, "out.db", "SELECT DISTINCT unit FROM event_info"),
                        "nanoseconds");
}

// With --threads the sums are in the header's file, and so are read before all that they need.
static void sums_come_last_and_have_no_time(void **state)
{
    struct builder *b = begin(DEFAULT_SAMPLE_TYPE);
    add_sample(b, .event = 1, .time = AT_EXIT, .pid = 7, .ip = 0x1100, .period = 1200,
               .chain = WORDS(PERF_CONTEXT_USER, 0x1100, 0x1200));
    add_round(b);
    add_sample(b, .time = 30, .cpu = 1, .pid = 7, .ip = 0x1100);
    add_round(b);
    add_comm(b, .time = 20, .cpu = 2, .pid = 7, .name = "late");
    const unsigned forms[] = {SAVE_FILE, SAVE_PIPE, SAVE_DIRECTORY};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        export(*state, b, forms[i]);
        check_rows(*state, "-1|-1|7|late|app|1200|2", "10|30");
        assert_string_equal(scratch_query(*state, "out.db",
                                          "SELECT time, thread_name FROM samples_view "
                                          "WHERE id > 0 ORDER BY id"),
                            "10|early\n30|late\n-1|late");
    }
    builder_destroy(b);
}

static void newer_samples_are_inside_their_payload(void **state)
{
    struct builder *b = begin((DEFAULT_SAMPLE_TYPE & ~PERF_SAMPLE_CALLCHAIN) | PERF_SAMPLE_RAW);
    uint64_t payload[] = {TASK(7), 900, 3, PERF_CONTEXT_USER, 0x1100, 0x1200, 0, 0};
    struct byte_list raw = {payload, sizeof payload - 4};
    add_sample(b, .event = 1, .time = 20, .cpu = 3, .pid = 99, .mode = PERF_RECORD_MISC_KERNEL,
               .ip = 0xffffffff81000000, .raw = raw);
    payload[1] = 300;
    add_sample(b, .event = 1, .time = AT_EXIT, .raw = raw);
    add_sample(b, .event = 1, .time = 15, .raw = {payload, 28});
    export(*state, b, SAVE_FILE);
    builder_destroy(b);
    check_rows(*state, "20|3|7|early|app|900|2\n-1|-1|7|early|app|300|2", "10|20");
    assert_string_equal(
        scratch_query(*state, "out.db", "SELECT count FROM diagnostics WHERE kind = 'skipped'"),
        "1");
}

static void both_formats_are_read_from_a_big_endian_pipe(void **state)
{
    uint64_t payload[] = {TASK(7), 900, 3, PERF_CONTEXT_USER, 0x1100, 0x1200, 0, 0};
    for (size_t i = 0; i < COUNT_OF(payload); i++)
        payload[i] = htobe64(payload[i]);
    struct builder *older = begin_in_order(DEFAULT_SAMPLE_TYPE, true);
    add_sample(older, .event = 1, .time = AT_EXIT, .pid = 7, .ip = 0x1100, .period = 900,
               .chain = WORDS(PERF_CONTEXT_USER, 0x1100, 0x1200));
    struct builder *newer =
        begin_in_order((DEFAULT_SAMPLE_TYPE & ~PERF_SAMPLE_CALLCHAIN) | PERF_SAMPLE_RAW, true);
    add_sample(newer, .event = 1, .time = AT_EXIT, .raw = {payload, sizeof payload - 4});
    struct builder *both[] = {older, newer};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        export(*state, both[i], SAVE_PIPE);
        builder_destroy(both[i]);
        check_rows(*state, "-1|-1|7|early|app|900|2", "10|10");
    }
}

static void a_stack_of_32_frames_is_cut(void **state)
{
    uint64_t chain[33] = {PERF_CONTEXT_USER};
    for (size_t i = 1; i < COUNT_OF(chain); i++)
        chain[i] = 0x1100 + i;
    struct builder *b = begin(DEFAULT_SAMPLE_TYPE);
    add_sample(b, .time = 20, .pid = 7, .ip = chain[1], .chain = {chain, 33});
    for (size_t words = 32; words <= 33; words++)
        add_sample(b, .event = 1, .time = AT_EXIT, .pid = 7, .ip = chain[1],
                   .chain = {chain, words});
    export(*state, b, SAVE_FILE);
    builder_destroy(b);
    assert_string_equal(
        scratch_query(*state, "out.db",
                      "SELECT subject, count FROM diagnostics WHERE kind = 'truncated_stack'"),
        "--off-cpu|1");
}

static void no_made_up_time_is_in_the_range(void **state)
{
    struct builder *b = begin(DEFAULT_SAMPLE_TYPE);
    const uint64_t times[] = {0, UINT64_C(1) << 63, UINT64_MAX, 40};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        add_sample(b, .time = times[i], .pid = 7);
    export(*state, b, SAVE_FILE);
    builder_destroy(b);
    check_rows(*state, "", "10|40");
}

static void no_damaged_time_is_in_the_range(void **state)
{
    const uint64_t now = UINT64_C(1700000000000000000); // with -k realtime; begin() adds time 10
    const uint64_t times[] = {now, INT64_MAX, now + 5, now ^ UINT64_C(1) << 56, now + 9};
    struct builder *b = begin(DEFAULT_SAMPLE_TYPE);
    for (size_t i = 0; i < COUNT_OF(times); i++)
        add_sample(b, .time = times[i], .pid = 7);
    export(*state, b, SAVE_FILE);
    builder_destroy(b);
    check_rows(*state, "", "1700000000000000000|1700000000000000009");
    assert_string_equal(scratch_query(*state, "out.db",
                                      "SELECT count, samples FROM diagnostics, event_info "
                                      "WHERE subject = 'sample times' AND samples"),
                        "3|6");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(sums_come_last_and_have_no_time),
        scratch_test(newer_samples_are_inside_their_payload),
        scratch_test(both_formats_are_read_from_a_big_endian_pipe),
        scratch_test(a_stack_of_32_frames_is_cut),
        scratch_test(no_made_up_time_is_in_the_range),
        scratch_test(no_damaged_time_is_in_the_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
