// Recordings that are easily misread, or whose gaps are easily given a false cause.
#include "support/transcript.h"

#define assert_has(text, part) assert_non_null(strstr(text, part))

static void branch_counters_belong_to_the_group(void **state)
{
    const uint64_t fields = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_WEIGHT;
    const uint32_t groups[] = {1, 4, 0, 1, 2}; // one, without a name, of the events 1 and 2
    for (unsigned form = SAVE_FILE; form <= SAVE_PIPE; form++) {
        struct builder *b = builder_create(&(struct recording_spec){0});
        add_event(b, .name = "alone", .sample_type = fields);
        add_event(b, .name = "leader", .sample_type = fields);
        add_event(b, .name = "member", .sample_type = fields, .branch_sample_type = 1 << 19);
        builder_add_feature(b, 17, groups, sizeof groups);
        add_raw(b, .type = PERF_RECORD_SAMPLE, .words = WORDS(builder_event_id(0), 1, 2, 3, 0, 44));
        add_raw(b, .type = PERF_RECORD_SAMPLE,
                .words = WORDS(builder_event_id(1), 1, 2, 3, 0, 7, 55));
        builder_save(b, scratch_path(*state, "perf.data"), form);
        builder_destroy(b);
        scratch_run(*state, "cpexport -f perf.data out.db");
        assert_string_equal(
            scratch_query(*state, "out.db", "SELECT weight FROM samples WHERE id > 0"), "44\n55");
    }
}

static void only_features_newer_than_perfs_draw_a_remark(void **state)
{
    for (unsigned form = SAVE_FILE; form <= SAVE_PIPE; form++) {
        struct builder *b = builder_create(&(struct recording_spec){0});
        for (unsigned feature = 30; feature <= 37; feature++)
            builder_add_feature(b, feature, "12345678", 8);
        assert_string_equal(transcribe_built(*state, b, form).diagnostics,
                            "skipped|feature 37|1\n");
    }
}

static void bytes_after_the_end_are_reported(void **state)
{
    struct scratch *s = *state;
    for (unsigned form = SAVE_FILE; form <= SAVE_PIPE; form++) {
        struct builder *b = builder_create(&(struct recording_spec){.big_endian = form});
        add_sample(b, .time = 1);
        assert_string_equal(transcribe_built(s, b, form).diagnostics, "");
        const char *size = scratch_run(s, "cat perf.data perf.data > both; wc -c < perf.data");
        struct transcript t = transcribe(s, scratch_path(s, "both"));
        assert_string_equal(t.diagnostics,
                            arena_format(&s->strings, "unusable_file|both|%s", size));
        assert_has(t.messages, "Another recording starts there");
        assert_int_equal(t.samples, 1);
        assert_true(t.complete);
        assert_has(scratch_expect(s, 0, "cat both | cpexport -qf - out.db").err,
                   "after the recording's end");

        scratch_run(s, "printf x >> perf.data");
        assert_string_equal(transcribe(s, scratch_path(s, "perf.data")).diagnostics,
                            form == SAVE_PIPE ? "incomplete|perf.data|1\n"
                                              : "unusable_file|perf.data|1\n");
    }
}

static void a_loss_is_told_with_its_number_and_share(void **state)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    for (uint64_t time = 1; time <= 7; time++)
        add_sample(b, .time = time);
    add_lost(b, 1, .time = 8);
    assert_has(transcribe_built(*state, b, SAVE_FILE).messages, "1 of 8 samples (12.5%) were lost");
}

static void a_later_file_of_a_compressed_series_says_so(void **state)
{
    struct scratch *s = *state;
    // The program signals perf, its parent, and works on in each file.
    scratch_write_text(s, "work",
                       "work() { i=0; while [ $((i += 1)) -lt 40000 ]; do :; done; }\n"
                       "work; kill -USR2 $PPID\n"
                       "until [ -e perf.data.2* ]; do :; done; work\n");
    scratch_record(s, "-z --switch-output=signal sh work");
    assert_string_equal(
        scratch_expect(s, 0, "cpexport -q $(ls perf.data.* | sed -n 1p) first.db").err, "");
    assert_has(scratch_expect(s, 0, "cpexport -q $(ls perf.data.* | tail -n 1) last.db").err,
               "is a later one of `perf record -z --switch-output`");
}

static void maps_that_come_last_are_named_as_the_cause(void **state)
{
    struct scratch *s = *state;
    struct builder *b = builder_create(
        &(struct recording_spec){.command_line = "perf record --tail-synthesize -p 7"});
    add_sample(b, .time = 1, .pid = 7, .ip = 0x1100);
    add_sample(b, .time = 2, .pid = 7, .ip = 0xffffffff81000000, .mode = PERF_RECORD_MISC_KERNEL);
    add_round(b);
    add_round(b);
    add_mmap(b, .pid = 7, .start = 0x1000, .size = 0x1000, .path = "/no/app");
    builder_save(b, scratch_path(s, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    scratch_run(s, "cpexport perf.data out.db");
    assert_string_equal(scratch_query(s, "out.db",
                                      "SELECT subject FROM diagnostics "
                                      "WHERE instr(message, '--tail-synthesize') ORDER BY 1"),
                        "[kernel.kallsyms]\n[unmapped]");

    scratch_run(s, "env -i HOME=. \"$(command -v perf)\" record -q -e cpu-clock --tail-synthesize "
                   "-o - /bin/true > piped.data");
    assert_has(scratch_expect(s, 1, "cpexport piped.data piped.db").err, "--tail-synthesize");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(branch_counters_belong_to_the_group),
        scratch_test(only_features_newer_than_perfs_draw_a_remark),
        scratch_test(bytes_after_the_end_are_reported),
        scratch_test(a_loss_is_told_with_its_number_and_share),
        scratch_test(a_later_file_of_a_compressed_series_says_so),
        scratch_test(maps_that_come_last_are_named_as_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
