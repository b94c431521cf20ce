// Time order, and the bound on how far the reader gets ahead of what it has delivered.
#include "perfdata/time_queue.h"
#include "support/random.h"
#include "support/transcript.h"

enum {
    BULKY_PAYLOAD = 32 * 1024,
    BULKY_SAMPLES = 1500, // 48 MB
};

static struct builder *with_samples(struct word_list times_or_rounds)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    for (size_t i = 0; i < times_or_rounds.count; i++) {
        if (times_or_rounds.items[i])
            add_sample(b, .time = times_or_rounds.items[i]);
        else
            add_round(b);
    }
    return b;
}

static void delivery_lags_one_round(void **state)
{
    // The second round releases up to 30. So 5 is late, and sorts only among what still waits.
    struct builder *b = with_samples(WORDS(30, 10, 0, 20, 50, 0, 40, 7, 5, 0, 60, 45));
    assert_string_equal(transcribe_built(*state, b, SAVE_FILE).times, "10 20 30 5 7 40 50 45 60 ");
}

static void records_without_a_time_go_first_in_file_order(void **state)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_comm(b, .time = 5, .name = "tie-1");
    add_comm(b, .time = 9, .name = "last");
    add_comm(b, .time = 0, .name = "zero");
    add_comm(b, .time = 5, .name = "tie-2");
    add_comm(b, .time = UINT64_MAX, .name = "ones");
    assert_string_equal(transcribe_built(*state, b, SAVE_FILE).records,
                        "0 comm 0/0 zero\n-1 comm 0/0 ones\n5 comm 0/0 tie-1\n5 comm 0/0 tie-2\n"
                        "9 comm 0/0 last\n");
}

static void sample_without_a_time_follows_what_was_written_before_it(void **state)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_event(b, .name = "timed");
    add_event(b, .name = "untimed", .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID);
    add_comm(b, .time = 5, .name = "before");
    add_sample(b, .event = 1);
    add_comm(b, .time = 9, .name = "after");
    assert_string_equal(transcribe_built(*state, b, SAVE_FILE).times, "5 -1 9 ");
}

static void file_without_trailers_keeps_its_order(void **state)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_event(b, .no_sample_id_all = true);
    add_sample(b, .time = 9);
    add_comm(b, .name = "between");
    add_sample(b, .time = 3);
    assert_string_equal(transcribe_built(*state, b, SAVE_FILE).times, "9 -1 3 ");
}

// `source` numbers the records, and `waiting` is the model: the time of each, or 0 once popped.
static void check_pop(struct time_queue *queue, uint64_t *waiting, uint32_t pushed)
{
    uint32_t first = 0;
    for (uint32_t i = 0; i < pushed; i++)
        if (waiting[i] && (!waiting[first] || waiting[i] < waiting[first]))
            first = i;
    assert_false(time_queue_has_due(queue, waiting[first] - 1));
    assert_true(time_queue_has_due(queue, waiting[first]));
    struct raw_record record;
    time_queue_pop(queue, &record);
    assert_int_equal(record.source, first);
    waiting[first] = 0;
}

static void queue_is_a_stable_priority_queue(void **state)
{
    (void)state;
    struct random random = {1};
    struct window_pool pool = {0};
    struct window *window = window_take(&pool);
    struct time_queue queue = {0};
    uint64_t waiting[3000], time = 1;
    for (uint32_t pushed = 0, popped = 0; popped < COUNT_OF(waiting);) {
        if (pushed < COUNT_OF(waiting) && (pushed == popped || random_below(&random, 9) < 5)) {
            time = random_below(&random, 6) ? time + random_below(&random, 3)
                                            : 1 + random_below(&random, 50);
            waiting[pushed] = time;
            assert_true(time_queue_push(
                &queue, &(struct raw_record){.window = window, .time = time, .source = pushed++}));
        } else {
            check_pop(&queue, waiting, pushed);
            popped++;
        }
    }
    time_queue_deinit(&queue);
    assert_int_equal(window->holders, 1);
    window_release(window);
    window_pool_deinit(&pool);
}

// Times 1 to `count`, from six CPUs whose buffers are written out in turn, and no rounds.
static struct builder *bulky_recording(uint64_t count)
{
    static const char payload[BULKY_PAYLOAD];
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_event(b, .sample_type = DEFAULT_SAMPLE_TYPE | PERF_SAMPLE_RAW);
    for (uint64_t start = 0; start < count; start += 60)
        for (int32_t cpu = 0; cpu < 6; cpu++)
            for (uint64_t time = start + cpu + 1; time <= start + 60; time += 6)
                add_sample(b, .cpu = cpu, .time = time, .raw = {payload, sizeof payload});
    return b;
}

// Checks the order, and returns the largest share of the input, in percent, that was read but not
// yet delivered.
static uint64_t most_in_flight(const char *path, uint64_t count)
{
    struct error err;
    struct reader *reader = reader_open(&(struct reader_options){.path = path}, &err);
    assert_ok(reader, err);
    uint64_t delivered = 0, most = 0;
    struct record_batch batch;
    do {
        assert_ok(reader_next(reader, &batch, &err), err);
        uint64_t read = 100 * batch.bytes_read / batch.bytes_total;
        most = max_u64(most, read - min_u64(read, 100 * delivered / count));
        for (size_t i = 0; i < batch.count; i++)
            assert_int_equal(batch.records[i].time, ++delivered);
    } while (batch.count);
    assert_int_equal(delivered, count);
    assert_int_equal(batch.bytes_read, batch.bytes_total);
    reader_destroy(reader);
    return most;
}

static void memory_is_bounded_without_rounds(void **state)
{
    static const unsigned forms[] = {SAVE_FILE, SAVE_PIPE, SAVE_DIRECTORY};
    struct builder *b = bulky_recording(BULKY_SAMPLES);
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const char *path = builder_save(b, scratch_path(*state, "perf.data"), forms[i]);
        assert_in_range(most_in_flight(path, BULKY_SAMPLES), 1, 30);
        scratch_run(*state, "rm -r perf.data");
    }
    // Zeros shrink so much that progress through the files says little, but the order must hold.
    most_in_flight(builder_save(b, scratch_path(*state, "perf.data"), SAVE_DIRECTORY | SAVE_ZSTD),
                   BULKY_SAMPLES);
    builder_destroy(b);
}

static void long_first_round_is_still_a_round(void **state)
{
    struct builder *b = bulky_recording(600);
    add_round(b);
    add_sample(b, .time = 602);
    add_round(b);
    add_sample(b, .time = 601);
    most_in_flight(builder_save(b, scratch_path(*state, "perf.data"), SAVE_FILE), 602);
    builder_destroy(b);
}

static void overfull_queue_lets_the_oldest_go(void **state)
{
    // Each sample keeps a window of its own, through the unused records between them.
    static const char padding[60000];
    struct builder *b = builder_create(&(struct recording_spec){0});
    for (uint64_t i = 0; i < 1100; i++) {
        add_sample(b, .time = 10 + i);
        for (int k = 0; k < 5; k++)
            add_raw(b, .type = PERF_RECORD_TEXT_POKE, .time = 1,
                    .bytes = {padding, sizeof padding});
    }
    add_sample(b, .time = 5);
    struct transcript t = transcribe_built(*state, b, SAVE_ZSTD);
    assert_int_equal(t.samples, 1101);
    assert_true(strncmp(t.times, "10 11 12 ", 9) == 0);
    assert_string_equal(t.diagnostics, "skipped|time order|1\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(delivery_lags_one_round),
        scratch_test(records_without_a_time_go_first_in_file_order),
        scratch_test(sample_without_a_time_follows_what_was_written_before_it),
        scratch_test(file_without_trailers_keeps_its_order),
        cmocka_unit_test(queue_is_a_stable_priority_queue),
        scratch_test(memory_is_bounded_without_rounds),
        scratch_test(long_first_round_is_still_a_round),
        scratch_test(overfull_queue_lets_the_oldest_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
