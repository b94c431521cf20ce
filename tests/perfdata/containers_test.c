// Files, pipes, directories and standard input, with and without a thread that reads ahead.
#include "support/random_recording.h"
#include "support/transcript.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *save_random(struct scratch *scratch, size_t count, unsigned form)
{
    struct builder *b = random_recording(7, count, false);
    const char *path = builder_save(b, scratch_path(scratch, "perf.data"), form);
    builder_destroy(b);
    return path;
}

static void every_container_gives_the_same_records(void **state)
{
    struct error err;
    struct workers *workers = workers_create(2, &err);
    struct transcript expected = transcribe(*state, save_random(*state, 12000, SAVE_FILE));
    assert_in_range(expected.samples, 10000, 12000);
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        struct builder *b = random_recording(7, 12000, big_endian);
        for (size_t i = 0; i < COUNT_OF(ALL_FORMS); i++) {
            scratch_run(*state, "rm -r perf.data");
            struct reader_options options = {
                .path = builder_save(b, scratch_path(*state, "perf.data"), ALL_FORMS[i]),
                .workers = (i + big_endian) % 2 ? workers : NULL,
            };
            struct transcript t = transcribe_with(*state, &options);
            assert_string_equal(t.error, "");
            assert_string_equal(t.diagnostics, "");
            assert_true(t.complete);
            assert_true(strcmp(t.records, expected.records) == 0);
            assert_true(strcmp(t.fields, expected.fields) == 0);
        }
        builder_destroy(b);
    }
    workers_destroy(workers);
}

// Closes `fd`.
static struct transcript transcribe_stdin(struct scratch *scratch, int fd)
{
    int saved = dup(STDIN_FILENO);
    assert_int_equal(dup2(fd, STDIN_FILENO), STDIN_FILENO);
    struct transcript t = transcribe(scratch, "-");
    dup2(saved, STDIN_FILENO);
    close(saved);
    close(fd);
    return t;
}

static struct transcript transcribe_output_of(struct scratch *scratch, const char *command)
{
    FILE *writer =
        popen(arena_format(&scratch->strings, "cd %s && %s", scratch->folder, command), "r");
    assert_non_null(writer);
    struct transcript t = transcribe_stdin(scratch, dup(fileno(writer)));
    pclose(writer);
    return t;
}

static void any_form_through_a_pipe(void **state)
{
    static const unsigned forms[] = {SAVE_PIPE, SAVE_PIPE | SAVE_ZSTD2, SAVE_FILE};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct transcript expected = transcribe(*state, save_random(*state, 3000, forms[i]));
        // It stalls inside the magic, and inside a record.
        struct transcript t = transcribe_output_of(
            *state, "{ head -c 5; sleep 0.07; head -c 9001; sleep 0.07; cat; } < perf.data");
        assert_true(t.complete && t.samples > 2000);
        assert_true(strcmp(t.records, expected.records) == 0);
    }
}

static void closing_message_of_perf_is_no_damage(void **state)
{
    save_random(*state, 10, SAVE_PIPE);
    assert_true(
        transcribe_output_of(*state, "cat perf.data; echo '[ perf record: Woken up ]'").complete);
}

static void file_on_stdin_is_read_from_where_it_stands(void **state)
{
    struct transcript expected = transcribe(*state, save_random(*state, 100, SAVE_FILE));
    scratch_run(*state, "{ printf abc; cat perf.data; } > shifted");
    int fd = open(scratch_path(*state, "shifted"), O_RDONLY);
    assert_int_equal(lseek(fd, 3, SEEK_SET), 3);
    assert_string_equal(transcribe_stdin(*state, fd).records, expected.records);
}

static void failed_copy_of_a_pipe_names_the_folder(void **state)
{
    save_random(*state, 10, SAVE_FILE);
    setenv("TMPDIR", "/no/such/folder", 1);
    struct transcript t = transcribe_output_of(*state, "cat perf.data");
    unsetenv("TMPDIR");
    assert_contains(t.error, "/no/such/folder (set TMPDIR");
}

static void terminal_on_stdin_is_refused(void **state)
{
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(terminal >= 0);
    assert_contains(transcribe_stdin(*state, terminal).error, "standard input: is a terminal");
}

// Opens a FIFO that holds a short recording and then stays silent, until `*writer` is closed.
static struct reader *open_silent_fifo(struct scratch *scratch, struct reader_options options,
                                       int *writer)
{
    save_random(scratch, 100, SAVE_PIPE);
    options.path = scratch_path(scratch, "fifo");
    assert_int_equal(mkfifo(options.path, 0644), 0);
    *writer = open(options.path, O_RDWR);
    scratch_run(scratch, "cat perf.data > fifo");

    struct error err;
    struct record_batch batch;
    struct reader *reader = reader_open(&options, &err);
    assert_ok(reader && reader_next(reader, &batch, &err), err);
    assert_true(batch.count > 0);
    assert_int_equal(batch.bytes_total, 0);
    assert_int_equal(reader_recording(reader)->mode, 0600);
    return reader;
}

static void cancelling_ends_a_wait(void **state)
{
    atomic_bool cancelled = false;
    int writer;
    struct reader *reader =
        open_silent_fifo(*state, (struct reader_options){.cancelled = &cancelled}, &writer);
    cancelled = true;
    struct error err;
    assert_false(reader_next(reader, &(struct record_batch){0}, &err));
    assert_int_equal(err.kind, ERROR_CANCELLED);
    reader_destroy(reader);
    close(writer);

    // Nor does a FIFO with no writer block the open.
    struct reader_options options = {.path = scratch_path(*state, "fifo"), .cancelled = &cancelled};
    assert_string_equal(transcribe_with(*state, &options).error, "cancelled");
}

static void destroying_ends_a_wait(void **state)
{
    struct error err;
    struct workers *workers = workers_create(2, &err);
    int writer;
    struct reader *reader =
        open_silent_fifo(*state, (struct reader_options){.workers = workers}, &writer);
    usleep(20000); // lets the other thread begin to wait
    reader_destroy(reader);
    workers_destroy(workers);
    close(writer);
}

static void directory_with_a_kcore(void **state)
{
    save_random(*state, 10, SAVE_FILE);
    scratch_run(*state, "mkdir -p d/kcore_dir && mv perf.data d/data && chmod 640 d/data &&"
                        "touch d/data.old d/data.1.bak");
    struct error err;
    struct reader *reader =
        reader_open(&(struct reader_options){.path = scratch_path(*state, "d")}, &err);
    assert_ok(reader, err);
    assert_string_equal(reader_recording(reader)->kcore_dir, scratch_path(*state, "d/kcore_dir"));
    assert_int_equal(reader_recording(reader)->mode, 0640);
    reader_destroy(reader);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(every_container_gives_the_same_records),
        scratch_test(any_form_through_a_pipe),
        scratch_test(closing_message_of_perf_is_no_damage),
        scratch_test(file_on_stdin_is_read_from_where_it_stands),
        scratch_test(failed_copy_of_a_pipe_names_the_folder),
        scratch_test(terminal_on_stdin_is_refused),
        scratch_test(cancelling_ends_a_wait),
        scratch_test(destroying_ends_a_wait),
        scratch_test(directory_with_a_kcore),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
