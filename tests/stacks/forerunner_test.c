// Which chains are collected ahead. end_to_end/jobs_test.c shows that no row depends on it.
#include "stacks/forerunner.h"
#include "support/test.h"

enum {
    PID = 7,
    CODE = 0x1000,
};

static const struct event event = {.sample_type = PERF_SAMPLE_CALLCHAIN};
static const uint64_t words[] = {PERF_CONTEXT_USER, CODE + 1, CODE + 2, CODE + 3};

// The ordering thread's side.
static struct {
    struct symbol_search search;
    struct diagnostics diagnostics;
    struct workers *workers;
    struct machines machines;
    struct chain chain;
    struct forerunner *forerunner;
    struct ready_chains ready;
    struct error err;
} own;

static void start(unsigned threads)
{
    static const struct export_settings settings;
    static const struct recording recording = {.arch = "x86_64"};
    memset(&own, 0, sizeof own);
    own.search.system_root = "/absent";
    assert_ok(own.workers = workers_create(threads, &own.err), own.err);
    assert_ok(machines_init(&own.machines, &own.search, own.workers, &own.diagnostics, &own.err),
              own.err);
    assert_true(chain_init(
        &own.chain, (struct judge){.settings = &settings, .machines = &own.machines}, &recording));
    assert_ok(own.forerunner = forerunner_create(&own.chain, &recording, &own.err), own.err);
}

static void stop(void)
{
    forerunner_destroy(own.forerunner);
    ready_chains_deinit(&own.ready);
    chain_deinit(&own.chain);
    machines_deinit(&own.machines);
    diagnostics_deinit(&own.diagnostics);
    workers_destroy(own.workers);
}

static struct record sample(bool is_novel)
{
    return (struct record){
        .mode = MODE_USER,
        .is_novel = is_novel,
        .pid = PID,
        .tid = PID,
        .event = &event,
        .sample = {.ip = words[1], .chain = {(const void *)words, COUNT_OF(words)}}};
}

#define MAPPING(name)                                             \
    ((struct record){.type = RECORD_MMAP,                         \
                     .mode = MODE_USER,                           \
                     .mapping = &(struct mapping){.pid = PID,     \
                                                  .tid = PID,     \
                                                  .start = CODE,  \
                                                  .size = CODE,   \
                                                  .path = (name), \
                                                  .executable = true}})

static size_t count_ready(const struct record *records, size_t count)
{
    forerunner_start(own.forerunner, records, count);
    forerunner_take(own.forerunner, &own.ready);
    return own.ready.list.count;
}

static const struct ready_chain *find(const struct record *record, struct actor *actor)
{
    assert_ok(machines_actor(&own.machines, record, MODE_USER, actor, &own.err), own.err);
    return ready_chains_find(&own.ready, record, *actor);
}

static void a_novel_chain_is_ready_for_the_same_maps_alone(void **state)
{
    (void)state;
    start(3);
    struct record records[] = {MAPPING("/absent/app"), sample(false), sample(true), sample(true)};
    assert_int_equal(count_ready(records, COUNT_OF(records)), 2);
    assert_ok(machines_apply(&own.machines, &records[0], &own.err), own.err);
    struct actor actor;
    assert_null(find(&records[1], &actor));
    const struct ready_chain *found = find(&records[2], &actor);
    assert_non_null(found);
    assert_ok(ready_chains_copy(&own.ready, found, actor, &own.chain, &own.err), own.err);
    assert_int_equal(own.chain.addresses.count, 3);
    assert_int_equal(own.chain.addresses.items[2].address, CODE + 3);

    assert_ok(machines_apply(&own.machines, &MAPPING("/absent/other"), &own.err), own.err);
    assert_null(find(&records[3], &actor));
    stop();
}

static void recorded_chains_wait_for_a_spare_core(void **state)
{
    (void)state;
    start(2);
    struct record records[] = {MAPPING("/absent/app"), sample(true)};
    assert_int_equal(count_ready(records, COUNT_OF(records)), 0);
    stop();
}

static void it_gives_up_where_its_machine_could_differ(void **state)
{
    (void)state;
    struct record causes[] = {MAPPING("/absent/jit-7.dump"),
                              {.type = RECORD_BUILD_ID, .mode = MODE_GUEST_USER},
                              {.type = RECORD_BUILD_ID,
                               .mode = MODE_USER,
                               .build_id = &(struct named_build_id){.path = "/absent/app"}}};
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        start(3);
        struct record records[] = {MAPPING("/absent/app"), sample(false), causes[i], sample(true)};
        assert_int_equal(count_ready(records, COUNT_OF(records)), 0);
        assert_false(forerunner_start(own.forerunner, &records[3], 1));
        stop();
    }
}

// Before any sample, where a build id of the host's is followed. This one is listed for the host.
static void it_gives_up_at_a_guests_build_id(void **state)
{
    (void)state;
    static const enum cpu_mode modes[] = {MODE_USER, MODE_GUEST_USER};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        start(3);
        struct named_build_id entry = {.machine_pid = HOST_PID, .path = "/absent/app"};
        struct record records[] = {
            {.type = RECORD_BUILD_ID, .mode = (uint8_t)modes[i], .build_id = &entry},
            MAPPING("/absent/app"),
            sample(true)};
        assert_int_equal(count_ready(records, COUNT_OF(records)), modes[i] == MODE_USER);
        stop();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_novel_chain_is_ready_for_the_same_maps_alone),
        cmocka_unit_test(recorded_chains_wait_for_a_spare_core),
        cmocka_unit_test(it_gives_up_where_its_machine_could_differ),
        cmocka_unit_test(it_gives_up_at_a_guests_build_id),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
