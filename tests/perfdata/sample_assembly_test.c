// Records that stand for several samples, and samples that come in several records.
#include "support/transcript.h"

#define MARK "fffffffffffffd80"
#define DEFERRED ((uint64_t)-640)
#define USER "fffffffffffffe00"

enum {
    READ_FIELDS = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_READ,
    ALL_OF_A_READ =
        PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING | 1 << 4,
};

static void each_counter_of_a_group_that_advanced_is_a_sample(void **state)
{
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        struct builder *b = builder_create(&(struct recording_spec){.big_endian = big_endian});
        struct event_spec event = {.name = "a",
                                   .sample_type = READ_FIELDS | PERF_SAMPLE_RAW,
                                   .read_format = ALL_OF_A_READ | PERF_FORMAT_GROUP};
        builder_add_event(b, &event);
        event.name = "b";
        builder_add_event(b, &event);
        // Differences follow time order, not the file's.
        add_sample(b, .time = 2, .counters = WORDS(25, 3), .raw = {"2222", 4});
        add_sample(b, .time = 1, .counters = WORDS(10, 3), .raw = {"1111", 4});
        add_sample(b, .time = 3, .counters = WORDS(25, 7, 1));
        struct transcript t = transcribe_built(*state, b, SAVE_FILE);
        assert_string_equal(t.records, "1 a 0/0 cpu=-1 mode=2 ip=0 period=10 raw=31313131\n"
                                       "1 b 0/0 cpu=-1 mode=2 ip=0 period=3\n"
                                       "2 a 0/0 cpu=-1 mode=2 ip=0 period=15 raw=32323232\n"
                                       "3 b 0/0 cpu=-1 mode=2 ip=0 period=4\n");
        assert_string_equal(t.diagnostics, "skipped|samples of unknown events|1\n");
    }
}

static void inherited_counter_has_a_total_for_each_thread(void **state)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_event(b, .name = "a", .sample_type = READ_FIELDS, .read_format = ALL_OF_A_READ,
              .inherit = true);
    add_sample(b, .time = 1, .pid = 1, .counters = WORDS(100));
    add_sample(b, .time = 2, .pid = 2, .counters = WORDS(130));
    add_sample(b, .time = 3, .pid = 1, .counters = WORDS(150));
    add_sample(b, .time = 4, .pid = 2, .counters = WORDS(20)); // a new thread with the old tid
    assert_string_equal(transcribe_built(*state, b, SAVE_FILE).records,
                        "1 a 1/1 cpu=-1 mode=2 ip=0 period=100\n"
                        "2 a 2/2 cpu=-1 mode=2 ip=0 period=130\n"
                        "3 a 1/1 cpu=-1 mode=2 ip=0 period=50\n"
                        "4 a 2/2 cpu=-1 mode=2 ip=0 period=20\n");
}

static void user_chain_joins_the_samples_with_its_cookie(void **state)
{
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        struct builder *b = builder_create(&(struct recording_spec){.big_endian = big_endian});
        add_event(b, .name = "a", .sample_type = DEFAULT_SAMPLE_TYPE | PERF_SAMPLE_ADDR);
        add_sample(b, .time = 1, .pid = 1, .chain = WORDS(0xa0, DEFERRED, 6));
        add_sample(b, .time = 2, .pid = 1, .chain = WORDS(0xa1, DEFERRED, 7), .address = 0xd);
        add_sample(b, .time = 3, .pid = 2, .chain = WORDS(0xb0, DEFERRED, 7));
        add_sample(b, .time = 4, .pid = 3, .chain = WORDS(0xc0, DEFERRED, 7));
        add_sample(b, .time = 5, .pid = 1, .chain = WORDS(0xa2, DEFERRED, 7));
        add_raw(b, .time = 6, .pid = 1, .type = 22, .words = WORDS(7, 2, 0x10, 0x20));
        add_exit(b, .time = 7, .pid = 3);
        add_sample(b, .time = 8, .pid = 1, .chain = WORDS(0x30));
        struct transcript t = transcribe_built(*state, b, SAVE_FILE);
        assert_string_equal(t.records,
                            "1 a 1/1 cpu=0 mode=2 ip=0 period=1 chain=a0," MARK "\n"
                            "2 a 1/1 cpu=0 mode=2 ip=0 period=1 chain=a1," MARK "," USER
                            ",10,20 address=d\n"
                            "5 a 1/1 cpu=0 mode=2 ip=0 period=1 chain=a2," MARK "," USER ",10,20\n"
                            "7 exit 3/3 of 0/0\n"
                            "4 a 3/3 cpu=0 mode=2 ip=0 period=1 chain=c0," MARK "\n"
                            "8 a 1/1 cpu=0 mode=2 ip=0 period=1 chain=30\n"
                            "3 a 2/2 cpu=0 mode=2 ip=0 period=1 chain=b0," MARK "\n");
        assert_string_equal(t.diagnostics, "truncated_stack|deferred user chain|3\n");
    }
}

static void user_chain_serves_samples_that_follow_it(void **state)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_event(b, .name = "a");
    add_raw(b, .time = 1, .pid = 1, .type = 22, .words = WORDS(7, 1, 0x10));
    add_raw(b, .time = 2, .pid = 2, .type = 22, .words = WORDS(7, 1, 0x20));
    add_sample(b, .time = 3, .pid = 1, .chain = WORDS(0xa0, DEFERRED, 7));
    add_sample(b, .time = 4, .pid = 1, .chain = WORDS(0xa1, DEFERRED, 8));
    add_exit(b, .time = 5, .pid = 2);
    add_sample(b, .time = 6, .pid = 2, .chain = WORDS(0xb0, DEFERRED, 7)); // another thread
    struct transcript t = transcribe_built(*state, b, SAVE_FILE);
    assert_string_equal(t.records,
                        "3 a 1/1 cpu=0 mode=2 ip=0 period=1 chain=a0," MARK "," USER ",10\n"
                        "5 exit 2/2 of 0/0\n"
                        "4 a 1/1 cpu=0 mode=2 ip=0 period=1 chain=a1," MARK "\n"
                        "6 a 2/2 cpu=0 mode=2 ip=0 period=1 chain=b0," MARK "\n");
    assert_string_equal(t.diagnostics, "truncated_stack|deferred user chain|2\n");
}

static void holding_is_bounded(void **state)
{
    static const char payload[60000];
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_event(b, .sample_type = DEFAULT_SAMPLE_TYPE | PERF_SAMPLE_RAW);
    for (uint64_t time = 1; time <= 1200; time++)
        add_sample(b, .time = time, .chain = WORDS(0xa0, DEFERRED, 7),
                   .raw = {payload, sizeof payload});
    add_raw(b, .time = 2000, .type = 22, .words = WORDS(7, 1, 0x10));
    const char *path = builder_save(b, scratch_path(*state, "perf.data"), SAVE_FILE);
    builder_destroy(b);

    struct error err;
    struct reader *reader = reader_open(&(struct reader_options){.path = path}, &err);
    assert_ok(reader, err);
    size_t samples = 0, joined = 0;
    for (struct record_batch batch; reader_next(reader, &batch, &err) && batch.count;)
        for (size_t i = 0; i < batch.count; i++, samples++)
            joined += batch.records[i].sample.chain.count == 4;
    reader_destroy(reader);
    assert_int_equal(samples, 1200);
    assert_in_range(joined, 1, 100); // those after the first 64 MB
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(each_counter_of_a_group_that_advanced_is_a_sample),
        scratch_test(inherited_counter_has_a_total_for_each_thread),
        scratch_test(user_chain_joins_the_samples_with_its_cookie),
        scratch_test(user_chain_serves_samples_that_follow_it),
        scratch_test(holding_is_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
