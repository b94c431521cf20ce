// Recordings that are cut, damaged, lossy or no recordings at all.
#include "base/file.h"
#include "support/random.h"
#include "support/random_recording.h"
#include "support/transcript.h"

#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

enum {
    SAMPLE_SIZE = 56, // of the default event, with an empty chain
    // Offsets in a file's header, and of the records after one event.
    ATTR_SIZE_AT = 16,
    ATTRS_SIZE_AT = 32,
    DATA_SIZE_AT = 48,
    IDS_SIZE_AT = 248,
    RECORDS_AT = 256,
};

static const char *save_samples(struct scratch *scratch, uint64_t count, unsigned form)
{
    struct builder *b = builder_create(&(struct recording_spec){.hostname = "box"});
    for (uint64_t time = 1; time <= count; time++)
        add_sample(b, .time = time, .cpu = (int32_t)time % 3);
    const char *path = builder_save(b, scratch_path(scratch, "perf.data"), form);
    builder_destroy(b);
    return path;
}

static const char *patch(const char *path, uint64_t offset, uint64_t word)
{
    int fd = open(path, O_WRONLY);
    assert_int_equal(file_write_at(fd, &word, sizeof word, offset), 0);
    close(fd);
    return path;
}

static off_t size_of(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return status.st_size;
}

static void file_cut_at_every_byte(void **state)
{
    const char *path = save_samples(*state, 5, SAVE_FILE);
    for (off_t size = size_of(path) - 1; size > 0; size--) {
        assert_int_equal(truncate(path, size), 0);
        struct transcript t = transcribe(*state, path);
        if (size < RECORDS_AT) {
            assert_contains(t.error, size < 8 ? "not a" : "nothing can be read");
            continue;
        }
        assert_false(t.complete);
        assert_int_equal(t.samples, min_u64(5, (size - RECORDS_AT) / SAMPLE_SIZE));
        assert_string_equal(t.diagnostics, "incomplete|perf.data|1\n");
    }
}

static void cut_stream_gives_a_prefix(void **state)
{
    static const unsigned forms[] = {SAVE_PIPE, SAVE_PIPE | SAVE_ZSTD, SAVE_ZSTD2};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const char *path = save_samples(*state, 3000, forms[i]);
        const char *all = transcribe(*state, path).times;
        assert_int_equal(truncate(path, size_of(path) / 2 | 1), 0);
        struct transcript t = transcribe(*state, path);
        assert_false(t.complete);
        assert_in_range(t.samples, 1200, 1700);
        assert_true(strncmp(t.times, all, strlen(t.times)) == 0);
        assert_contains(t.messages, "cut short");
    }
}

static void killed_recorder(void **state)
{
    // What follows the records here is the table of features, which must not pass for more.
    struct transcript t =
        transcribe(*state, patch(save_samples(*state, 5, SAVE_FILE), DATA_SIZE_AT, 0));
    assert_string_equal(t.times, "1 2 3 4 5 ");
    assert_false(t.complete);
    assert_string_equal(t.diagnostics, "incomplete|perf.data|1\n");
    assert_contains(t.messages, "never finished");
}

static void directory_with_a_cut_and_a_missing_file(void **state)
{
    const char *path = save_samples(*state, 9, SAVE_DIRECTORY);
    scratch_run(*state, "rm perf.data/data.1 && truncate -s -1 perf.data/data.2");
    struct transcript t = transcribe(*state, path);
    assert_string_equal(t.times, "2 3 5 6 9 ");
    assert_string_equal(t.diagnostics, "incomplete|data.1|1\nincomplete|data.2|1\n");

    assert_contains(transcribe(*state, scratch_path(*state, "perf.data/data")).error,
                    "Name its folder");
    scratch_run(*state, "mkfifo perf.data/data.1");
    assert_contains(transcribe(*state, path).error, "data.1: Not a regular file");
    scratch_run(*state, "touch perf.data/data.99999999999999999999999");
    assert_contains(transcribe(*state, path).error, "limit of 8192 data files");
}

static void record_with_an_impossible_size_ends_the_reading(void **state)
{
    const char *path = save_samples(*state, 5, SAVE_FILE);
    struct transcript t =
        transcribe(*state, patch(path, RECORDS_AT + 2 * SAMPLE_SIZE, 7ULL << 48 | 9));
    assert_string_equal(t.times, "1 2 ");
    assert_false(t.complete);
    assert_contains(t.messages, "is damaged at offset 368");
}

static void damaged_zstd_ends_the_reading(void **state)
{
    struct transcript t =
        transcribe(*state, patch(save_samples(*state, 5, SAVE_ZSTD), RECORDS_AT + 8, 0));
    assert_int_equal(t.samples, 0);
    assert_contains(t.messages, "is damaged at");
}

static void damaged_headers(void **state)
{
    static const struct {
        uint64_t offset, word;
        const char *error;
    } cases[] = {
        {8, 20, "in its header"},
        {ATTR_SIZE_AT, 0, "in its header"},
        {ATTR_SIZE_AT, UINT64_MAX, "list of events"},
        {ATTRS_SIZE_AT, 0, "list of events"},
        {ATTRS_SIZE_AT, 1ULL << 60, "list of events"},
        {IDS_SIZE_AT, UINT64_MAX, "list of events"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *path =
            patch(save_samples(*state, 1, SAVE_FILE), cases[i].offset, cases[i].word);
        assert_contains(transcribe(*state, path).error, cases[i].error);
    }
}

static void counts_from_perf_stat_are_refused(void **state)
{
    scratch_run(*state, "perf stat record -e task-clock -o file.data true 2>log && "
                        "perf stat record -e task-clock -o - true >pipe.data 2>log");
    assert_contains(transcribe(*state, scratch_path(*state, "file.data")).error,
                    "perf stat record");
    assert_contains(transcribe(*state, scratch_path(*state, "pipe.data")).error,
                    "perf stat record");
}

static void unreadable_records_are_counted(void **state)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_event(b, .name = "a", .sample_type = PERF_SAMPLE_CALLCHAIN, .no_sample_id_all = true);
    add_event(b, .name = "b", .sample_type = PERF_SAMPLE_STACK_USER, .no_sample_id_all = true);
    add_raw(b, .type = PERF_RECORD_SAMPLE, .words = WORDS(builder_event_id(0), 2, 0x10));
    add_raw(b, .type = PERF_RECORD_SAMPLE, .words = WORDS(builder_event_id(0), 1ULL << 61));
    add_raw(b, .type = PERF_RECORD_SAMPLE, .words = WORDS(builder_event_id(1), 8, 0, 9));
    add_raw(b, .type = PERF_RECORD_SAMPLE, .words = WORDS(999, 0));
    add_raw(b, .type = PERF_RECORD_COMM, .words = WORDS(0), .bytes = {"unending", 8});
    add_raw(b, .type = 40);
    add_raw(b, .type = 4000);
    add_raw(b, .type = 40);
    add_raw(b, .type = PERF_RECORD_NAMESPACES);
    add_sample(b, .event = 0);
    struct transcript t = transcribe_built(*state, b, SAVE_FILE);
    assert_int_equal(t.samples, 1);
    assert_string_equal(t.diagnostics, "skipped|damaged samples|3\n"
                                       "skipped|samples of unknown events|1\n"
                                       "skipped|damaged records of type 3|1\n"
                                       "skipped|record type 40|2\n"
                                       "skipped|record type 4000|1\n");
}

static void many_unknown_types_share_a_line(void **state)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    for (uint32_t type = 1000; type < 1100; type++)
        add_raw(b, .type = type);
    assert_contains(transcribe_built(*state, b, SAVE_FILE).diagnostics,
                    "record type 1031|1\nskipped|further record types|68\n");
}

static void losses_are_counted_once(void **state)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_event(b, .read_format = 1 << 4);
    add_lost(b, 10, .time = 1);
    add_lost(b, 20, .time = 2);
    add_raw(b, .type = PERF_RECORD_LOST_SAMPLES, .time = 3, .words = WORDS(4));
    add_raw(b, .type = PERF_RECORD_LOST_SAMPLES, .time = 4, .words = WORDS(500), .mode = 1 << 15);
    add_raw(b, .type = PERF_RECORD_THROTTLE, .time = 5, .words = WORDS(5, 0, 0));
    add_raw(b, .type = PERF_RECORD_UNTHROTTLE, .time = 6, .words = WORDS(6, 0, 0));
    add_raw(b, .type = PERF_RECORD_LOST_SAMPLES, .words = WORDS(33)); // the 30 again, and 3 more
    struct transcript t = transcribe_built(*state, b, SAVE_FILE);
    assert_int_equal(t.lost_samples, 37);
    assert_string_equal(t.diagnostics,
                        "lost|buffer|33\nlost|hardware|4\nthrottled|sampling rate|1\n");
    assert_true(t.complete);
}

static void hardware_trace_is_passed_over(void **state)
{
    for (unsigned form = SAVE_FILE; form <= SAVE_PIPE; form++) {
        struct builder *b = builder_create(&(struct recording_spec){0});
        add_sample(b, .time = 1);
        add_raw(b, .type = 71, .words = WORDS(700000, 0, 0, 0, 0), .outside = 700000);
        add_sample(b, .time = 2);
        struct transcript t = transcribe_built(*state, b, form);
        assert_string_equal(t.times, "1 2 ");
        assert_string_equal(t.diagnostics, "aux_data|hardware trace|700000\n");
        assert_contains(t.messages, "perf inject --itrace");
    }
}

static void decompression_bomb_is_refused(void **state)
{
    // Records of type 0x08080808 and size 0x0808, all bytes alike.
    size_t size = 64 << 20;
    char *records = malloc(size), packed[8192];
    assert_non_null(records);
    size_t packed_size = ZSTD_compress(packed, sizeof packed, memset(records, 8, size), size, 1);
    free(records);
    assert_false(ZSTD_isError(packed_size));
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_raw(b, .type = 81, .bytes = {packed, packed_size});
    const char *path = builder_save(b, scratch_path(*state, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    assert_contains(transcribe(*state, path).error, "limit of 4096 times");
}

static void file_that_shrinks_is_an_error(void **state)
{
    const char *path = save_samples(*state, 100, SAVE_FILE);
    struct error err;
    struct reader *reader = reader_open(&(struct reader_options){.path = path}, &err);
    assert_ok(reader, err);
    assert_int_equal(truncate(path, 1000), 0);
    assert_false(reader_next(reader, &(struct record_batch){0}, &err));
    assert_contains(err.message, "perf.data: the file shrank");
    reader_destroy(reader);
}

static void usual_mistakes_are_named(void **state)
{
    static const char *const cases[][2] = {
        {"true", "x: No such file"},
        {": > x", "x: is empty"},
        {"mkdir x", "is a folder but no recording"},
        {"echo 'spin 71 5.1: 250000 cpu-clock:' > x", "perf script"},
        {"gzip < perf.data > x", "gunzip"},
        {"printf '\\3757zXZ\\0' > x", "unxz"},
        {"printf '\\050\\265\\057\\375' > x", "unzstd"},
        {"printf 'BZh91AY' > x", "bunzip2"},
        {"tar cf x perf.data", "tar xf"},
        {"sqlite3 x 'CREATE TABLE t (a)'", "The recording comes first"},
        {"cp /bin/sh x", "is a program"},
        {"printf 'PERFFILE\\150\\0\\0\\0\\0\\0\\0\\0' > x", "PERFFILE format"},
        {"printf 'PERFILE2\\020\\0\\0\\0\\0\\0\\0\\0' > x", "describes no event"},
        {"head -c 999 /dev/zero > x", "not a perf recording"},
    };
    save_samples(*state, 1, SAVE_FILE);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scratch_run(*state, "rm -rf x; %s", cases[i][0]);
        assert_contains(transcribe(*state, scratch_path(*state, "x")).error, cases[i][1]);
    }
}

static void unreadable_file_names_the_remedy(void **state)
{
    const char *path = save_samples(*state, 1, SAVE_FILE);
    assert_int_equal(chmod(path, 0), 0);
    bool is_root = geteuid() == 0;
    assert_true(!is_root || seteuid(65534) == 0);
    struct transcript t = transcribe(*state, path);
    assert_true(!is_root || seteuid(0) == 0);
    assert_contains(t.error, "Permission denied. perf lets only");
}

static void mutations_end_in_records_or_an_error(void **state)
{
    struct random random = {3};
    struct builder *b = random_recording(3, 30, false);
    const char *path = scratch_path(*state, "perf.data");
    for (size_t i = 0; i < 600; i++) {
        builder_save(b, path, ALL_FORMS[i % 6]);
        patch(path, random_below(&random, size_of(path)),
              random_next(&random) >> random_below(&random, 64));
        struct transcript t = transcribe(*state, path);
        if (*t.error)
            assert_contains(t.error, path);
        else
            assert_int_equal(t.complete, !strstr(t.diagnostics, "incomplete|"));
    }
    builder_destroy(b);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(file_cut_at_every_byte),
        scratch_test(cut_stream_gives_a_prefix),
        scratch_test(killed_recorder),
        scratch_test(directory_with_a_cut_and_a_missing_file),
        scratch_test(record_with_an_impossible_size_ends_the_reading),
        scratch_test(damaged_zstd_ends_the_reading),
        scratch_test(damaged_headers),
        scratch_test(counts_from_perf_stat_are_refused),
        scratch_test(unreadable_records_are_counted),
        scratch_test(many_unknown_types_share_a_line),
        scratch_test(losses_are_counted_once),
        scratch_test(hardware_trace_is_passed_over),
        scratch_test(decompression_bomb_is_refused),
        scratch_test(file_that_shrinks_is_an_error),
        scratch_test(usual_mistakes_are_named),
        scratch_test(unreadable_file_names_the_remedy),
        scratch_test(mutations_end_in_records_or_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
