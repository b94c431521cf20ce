// Recordings of Android's simpleperf.
#include "support/simpleperf_recording.h"
#include "support/transcript.h"

static void check_export(struct scratch *s, struct builder *b, unsigned form)
{
    builder_save(b, scratch_path(s, "perf.data"), form);
    builder_destroy(b);
    scratch_run(s, "cpexport -f perf.data out.db");
    assert_string_equal(scratch_run(s, "cpquery out.db folded -e cpu-cycles:k"),
                        "com.example.Main.run;java.lang.Math.max;android::draw 1\n");
    assert_string_equal(scratch_run(s, "cpquery out.db folded -e sched:sched_switch"),
                        "wifi_send;codec_read;schedule 1\n");
    assert_string_equal(
        scratch_query(s, "out.db",
                      "SELECT perf_version, complete, (SELECT name || '=' || value FROM "
                      "sample_fields), (SELECT count(*) FROM dso_info WHERE code = 'jit'), "
                      "(SELECT group_concat(message) FROM diagnostics WHERE subject != "
                      "'--switch-events') FROM recordings"),
        "simpleperf 1.2|1|next_pid=42|1|");
}

static void symbols_are_taken_from_wherever_they_are_stored(void **state)
{
    for (enum symbol_storage storage = 0; storage <= STORED_IN_FILE2; storage++)
        check_export(*state, build_simpleperf_recording(storage, WRITTEN_WHOLE, 0), SAVE_FILE);
}

static void long_records_are_read_whole_split_and_compressed(void **state)
{
    const size_t lines = 20000; // several windows
    check_export(*state, build_simpleperf_recording(STORED_IN_RECORDS, WRITTEN_WHOLE, lines),
                 SAVE_FILE);
    check_export(*state, build_simpleperf_recording(STORED_IN_RECORDS, WRITTEN_SPLIT, lines),
                 SAVE_FILE);
    check_export(*state, build_simpleperf_recording(STORED_IN_RECORDS, WRITTEN_SPLIT, lines),
                 SAVE_ZSTD);
}

static void a_file_cut_inside_a_split_record_is_incomplete(void **state)
{
    struct scratch *s = *state;
    struct builder *b = build_simpleperf_recording(STORED_IN_RECORDS, WRITTEN_SPLIT, 20000);
    const char *path = builder_save(b, scratch_path(s, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    scratch_run(s, "truncate -s 200000 perf.data");
    struct transcript t = transcribe(s, path);
    assert_string_equal(t.error, "");
    assert_string_equal(t.diagnostics, "incomplete|perf.data|1\n");
}

static void damaged_lists_of_files_are_reported(void **state)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    builder_add_feature(b, 128, "\3\0\0\0a\0\1", 7);
    builder_add_feature(b, 132, "\3\0\0\0\n\7a", 7);
    add_sample(b, .time = 1);
    struct transcript t = transcribe_built(*state, b, SAVE_FILE);
    assert_string_equal(t.diagnostics, "skipped|feature 128|1\nskipped|feature 132|1\n");
    assert_int_equal(t.samples, 1);
}

static void what_is_left_of_an_overwritten_file_is_no_warning(void **state)
{
    struct scratch *s = *state;
    struct builder *b = build_simpleperf_recording(STORED_IN_FILE2, WRITTEN_WHOLE, 0);
    const char *path = builder_save(b, scratch_path(s, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    scratch_run(s, "printf older >> perf.data");
    assert_string_equal(transcribe(s, path).diagnostics, "skipped|perf.data|5\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(symbols_are_taken_from_wherever_they_are_stored),
        scratch_test(long_records_are_read_whole_split_and_compressed),
        scratch_test(a_file_cut_inside_a_split_record_is_incomplete),
        scratch_test(damaged_lists_of_files_are_reported),
        scratch_test(what_is_left_of_an_overwritten_file_is_no_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
