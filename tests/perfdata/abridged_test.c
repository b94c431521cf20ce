// A file's long samples are read in part, and a pipe's whole. Both must give the same.
#include "support/random.h"
#include "support/transcript.h"
#include "unwind/stack_copy.h"

#include <unistd.h>

static unsigned char noise[33000];

static void add_samples(struct builder *b, uint32_t copy_size, size_t most_raw,
                        struct random *random)
{
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = (unsigned char)random_below(random, 256);
    for (uint64_t time = 1; time <= 60; time++) {
        size_t valid = time % 3 ? copy_size : random_below(random, copy_size + 1);
        add_sample(b, .time = time, .event = time % 7 == 0, .chain = WORDS(time),
                   .raw = {noise + time, random_below(random, time % 4 ? 64 : most_raw)},
                   .user_stack = {noise + time, valid}, .weight = time);
        if (time % 11 == 0)
            add_comm(b, .time = time, .pid = 5, .name = "between");
    }
}

// The second event has no stack, so all of a long sample of it is needed.
static struct builder *recording_of(uint32_t copy_size, size_t most_raw, uint64_t seed)
{
    const uint64_t fields = DEFAULT_SAMPLE_TYPE | PERF_SAMPLE_RAW | PERF_SAMPLE_WEIGHT;
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_event(b, .sample_type = fields | PERF_SAMPLE_STACK_USER, .stack_user = copy_size);
    add_event(b, .sample_type = fields);
    add_samples(b, copy_size, most_raw, &(struct random){seed});
    return b;
}

static void a_file_gives_what_a_pipe_does(void **state)
{
    static const uint32_t sizes[] = {8, 8192, 10240, 16384, 32768};
    for (uint64_t i = 0; i < 2 * COUNT_OF(sizes); i++) {
        struct builder *b = recording_of(sizes[i % COUNT_OF(sizes)], 30000, i + 1);
        const char *path = builder_save(b, scratch_path(*state, "file.data"), SAVE_FILE);
        struct transcript file = transcribe(*state, path);
        struct transcript pipe = transcribe_built(*state, b, SAVE_PIPE);
        assert_int_equal(file.samples, 60);
        assert_true(strcmp(file.records, pipe.records) == 0);
        assert_string_equal(file.diagnostics, "");
    }
}

static void a_file_that_is_cut_gives_its_whole_samples(void **state)
{
    struct builder *b = recording_of(32768, 64, 1);
    const char *path = builder_save(b, scratch_path(*state, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    const char *whole = transcribe(*state, path).records;
    size_t before = 60;
    for (off_t size = 1000000; size > 900000; size -= 14001) {
        assert_int_equal(truncate(path, size), 0);
        struct transcript cut = transcribe(*state, path);
        assert_false(cut.complete);
        assert_in_range(cut.samples, (size_t)size / 33100, before);
        assert_ptr_equal(strstr(whole, cut.records), whole);
        before = cut.samples;
    }
}

static void the_rest_of_a_stack_is_read_only_on_demand(void **state)
{
    struct builder *b = recording_of(32768, 64, 1);
    const char *path = builder_save(b, scratch_path(*state, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    struct error err;
    struct reader *reader = reader_open(&(struct reader_options){.path = path}, &err);
    assert_ok(reader, err);
    struct record_batch batch;
    assert_ok(reader_next(reader, &batch, &err), err);
    const struct record *late = batch.records;
    while (late->time < 50)
        late++;

    static struct stack_copy copy;
    stack_copy_open(&copy, late->sample.extras, &err);
    assert_in_range(cursor_left(&copy.bytes), 512, 4096);
    assert_int_equal(stack_copy_size(&copy), 32768);
    assert_ok(stack_copy_reach(&copy, 5000), err);
    assert_in_range(cursor_left(&copy.bytes), 5000, 8192);
    assert_memory_equal(copy.bytes.at, noise + late->time, 5000);
    assert_false(stack_copy_reach(&copy, 32769));
    assert_false(copy.failed);

    assert_int_equal(truncate(path, 1000), 0);
    assert_false(stack_copy_reach(&copy, 32768));
    assert_true(copy.failed);
    assert_contains(err.message, "perf.data: the file shrank");
    reader_destroy(reader);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_file_gives_what_a_pipe_does),
        scratch_test(a_file_that_is_cut_gives_its_whole_samples),
        scratch_test(the_rest_of_a_stack_is_read_only_on_demand),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
