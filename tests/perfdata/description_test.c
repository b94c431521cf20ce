// What a recording says of itself: features, attrs, and the names and units of events.
#include "support/transcript.h"

enum {
    EVENT_UPDATE = 78,
    FEATURE = 80,
    UPDATE_UNIT = 0,
    UPDATE_SCALE = 1,
    UPDATE_NAME = 2,
};

static void features_in_files_and_pipes(void **state)
{
    for (unsigned i = 0; i < 4; i++) {
        struct builder *b =
            builder_create(&(struct recording_spec){.hostname = "box",
                                                    .os_release = "6.1.0",
                                                    .arch = "ppc64",
                                                    .perf_version = "6.2",
                                                    .command_line = "perf record -g ./a",
                                                    .wall_clock = 1000,
                                                    .wall_clock_at = 1300,
                                                    .big_endian = i & 1});
        struct transcript t = transcribe_built(*state, b, i & 2 ? SAVE_PIPE : SAVE_FILE);
        assert_string_equal(t.header, "box|6.1.0|ppc64|6.2|perf record -g ./a|-300");
        assert_string_equal(t.events, "cpu-clock nanoseconds\n");
        assert_true(t.complete);
    }
}

static void feature_bitmap_of_a_32_bit_big_endian_perf(void **state)
{
    struct builder *b =
        builder_create(&(struct recording_spec){.hostname = "box", .big_endian = true});
    const char *path = builder_save(b, scratch_path(*state, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    scratch_run(*state, "dd if=perf.data of=perf.data bs=4 skip=19 seek=18 count=1 conv=notrunc &&"
                        "dd if=/dev/zero of=perf.data bs=4 seek=19 count=1 conv=notrunc");
    assert_string_equal(transcribe(*state, path).header, "box|||||");
}

static struct event read_attr(struct scratch *scratch, struct recording_spec spec, unsigned form)
{
    struct builder *b = builder_create(&spec);
    add_event(b, .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS, .period = 999,
              .uses_frequency = true, .exclude_kernel = true, .exclude_callchain_user = true,
              .monotonic_clock = true, .regs_user = 0xff, .stack_user = 8192, .max_stack = 300);
    const char *path = builder_save(b, scratch_path(scratch, "perf.data"), form);
    builder_destroy(b);
    struct error err;
    struct reader *reader = reader_open(&(struct reader_options){.path = path}, &err);
    assert_ok(reader, err);
    assert_int_equal(reader_recording(reader)->big_endian, spec.big_endian);
    struct event event = *reader_recording(reader)->events[0];
    reader_destroy(reader);
    return event;
}

static void attrs_of_any_length(void **state)
{
    static const uint32_t sizes[] = {64, 96, 128, 400};
    for (unsigned i = 0; i < 4 * COUNT_OF(sizes); i++) {
        uint32_t size = sizes[i / 4];
        struct event event =
            read_attr(*state, (struct recording_spec){.attr_size = size, .big_endian = i & 1},
                      i & 2 ? SAVE_PIPE : SAVE_FILE);
        assert_int_equal(event.sample_period, 999);
        assert_true(event.uses_frequency && event.exclude_kernel && event.exclude_callchain_user &&
                    event.sample_id_all && event.comm_exec && event.address_is_data);
        assert_false(event.is_dummy || event.address_is_code);
        assert_int_equal(event.uses_monotonic_clock, size >= 96);
        assert_int_equal(event.sample_regs_user, size >= 96 ? 0xff : 0);
        assert_int_equal(event.sample_stack_user, size >= 96 ? 8192 : 0);
        assert_int_equal(event.sample_max_stack, size >= 128 ? 300 : 0);
    }
}

static void names_where_the_file_has_none(void **state)
{
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        struct builder *b = builder_create(&(struct recording_spec){.big_endian = big_endian});
        add_event(b, .exclude_guest = true);
        add_event(b, .config = 1);
        add_event(b, .config = 8ULL << 32 | 9, .precise_ip = 2);
        add_event(b, .config = 99, .exclude_host = true);
        add_event(b, .type = PERF_TYPE_SOFTWARE, .config = 1, .exclude_kernel = true,
                  .exclude_hv = true);
        add_event(b, .type = PERF_TYPE_SOFTWARE, .config = 2, .exclude_user = true,
                  .exclude_guest = true);
        add_event(b, .type = PERF_TYPE_HW_CACHE, .config = 0x10102, .exclude_guest = true);
        add_event(b, .type = PERF_TYPE_HW_CACHE, .config = 0x77, .exclude_guest = true);
        add_event(b, .type = PERF_TYPE_RAW, .config = 0x1a8, .precise_ip = 3);
        add_event(b, .type = PERF_TYPE_BREAKPOINT, .exclude_guest = true);
        add_event(b, .type = PERF_TYPE_TRACEPOINT, .config = 5);
        add_event(b, .type = PERF_TYPE_TRACEPOINT, .config = 6);
        add_event(b, .type = 11);
        builder_add_tracepoint_format(b, "sched", "name: sched_switch\nID: 5\nformat:\n");
        assert_string_equal(transcribe_built(*state, b, big_endian ? SAVE_PIPE : SAVE_FILE).events,
                            "cycles events\n"
                            "instructions:HG events\n"
                            "ref-cycles:pp events\n"
                            "unknown-hardware:G events\n"
                            "task-clock:u nanoseconds\n"
                            "page-faults:khH events\n"
                            "LLC-store-misses events\n"
                            "unknown-cache events\n"
                            "raw 0x1a8:ppp events\n"
                            "mem:0x0: events\n"
                            "sched:sched_switch events\n"
                            "unknown tracepoint events\n"
                            "unknown attr type: 11 events\n");
    }
}

static void update(struct builder *b, uint64_t kind, size_t event, const char *text)
{
    add_raw(b, .type = EVENT_UPDATE, .words = WORDS(kind, builder_event_id(event)), .text = text);
}

static void updates_apply_until_the_first_sample(void **state)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_event(b, .name = "a", .type = PERF_TYPE_SOFTWARE);
    add_event(b, .name = "b");
    add_event(b, .name = "c");
    add_comm(b, .name = "ends-the-lead");
    update(b, UPDATE_UNIT, 0, "msec");
    update(b, UPDATE_NAME, 1, "early");
    update(b, UPDATE_UNIT, 1, "bytes");
    add_sample(b, .event = 1);
    update(b, UPDATE_NAME, 1, "late");
    update(b, UPDATE_UNIT, 2, "Joules");
    const uint64_t quarter = 0x3fd0000000000000;
    add_raw(b, .type = EVENT_UPDATE, .words = WORDS(UPDATE_SCALE, builder_event_id(2), quarter));
    update(b, UPDATE_NAME, 9, "no such event");
    add_sample(b, .event = 1);
    struct transcript t = transcribe_built(*state, b, SAVE_PIPE);
    assert_string_equal(t.events, "a nanoseconds\nearly bytes\nc 0.25 Joules\n");
    assert_int_equal(t.samples, 2);
}

// As perf inject adds one to a pipe, for the samples that it makes from a trace.
static void event_added_after_samples(void **state)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    uint64_t fields = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TIME;
    add_event(b, .name = "first", .sample_type = fields);
    add_sample(b, .time = 2);
    add_comm(b, .name = "ends-the-lead");
    uint64_t type_and_size = 64ULL << 32, exclude_guest = 1 << 20;
    add_raw(b, .type = 64, .words = WORDS(type_and_size, 4, 1, fields, 0, exclude_guest, 0, 0, 55));
    add_raw(b, .type = PERF_RECORD_SAMPLE, .words = WORDS(55, 1));
    assert_string_equal(transcribe_built(*state, b, SAVE_PIPE).records,
                        "0 comm 0/0 ends-the-lead\n"
                        "1 branches -1/-1 cpu=-1 mode=2 ip=0 period=1\n"
                        "2 first -1/-1 cpu=-1 mode=2 ip=0 period=1\n");
}

static void unknown_and_damaged_features_are_counted(void **state)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_event(b, .sample_type = PERF_SAMPLE_IP | 1ULL << 50);
    add_raw(b, .type = FEATURE, .words = WORDS(13, 1)); // the CPU topology: known, and of no use
    add_raw(b, .type = FEATURE, .words = WORDS(200, 1));
    add_raw(b, .type = FEATURE, .words = WORDS(3, 9999));
    add_raw(b, .type = FEATURE, .words = WORDS(201)); // the end of the series
    struct transcript t = transcribe_built(*state, b, SAVE_PIPE);
    assert_string_equal(t.diagnostics, "skipped|sample fields|1\n"
                                       "skipped|feature 200|1\n"
                                       "skipped|feature 3|1\n");
    assert_string_equal(t.header, "|||||");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(features_in_files_and_pipes),
        scratch_test(feature_bitmap_of_a_32_bit_big_endian_perf),
        scratch_test(attrs_of_any_length),
        scratch_test(names_where_the_file_has_none),
        scratch_test(updates_apply_until_the_first_sample),
        scratch_test(event_added_after_samples),
        scratch_test(unknown_and_damaged_features_are_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
