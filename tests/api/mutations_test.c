// Damages our own recordings at random. Each export must end, soon, in a sound database or in an
// error that names the recording. MUTATIONS sets how many are tried.
#include "base/file.h"
#include "cpexport.h"
#include "support/random.h"
#include "support/rich_recording.h"

#include <stdio.h>
#include <unistd.h>

enum {
    DEFAULT_MUTATIONS = 400,
    SECONDS_TO_A_HANG = 60,
};

static void mutate(struct text *bytes, struct random *random)
{
    static const uint64_t extremes[] = {
        0,         1,          7,          8,         0x7f,       0xff,       UINT16_MAX,
        INT32_MAX, UINT32_MAX, 1ULL << 32, INT64_MAX, 1ULL << 61, UINT64_MAX, UINT64_MAX - 7};
    // Half of the changes go to the first bytes, where the header and the attributes are.
    size_t span = random_below(random, 2) ? bytes->length : min_u64(bytes->length, 1024);
    size_t at = random_below(random, span), width = (size_t)1 << random_below(random, 4);
    size_t from = random_below(random, bytes->length);
    uint64_t kind = random_below(random, 16);
    if (kind == 0) {
        bytes->length = from + 1;
    } else if (kind < 3) {
        size_t most = bytes->length - max_u64(at, from);
        memmove(bytes->bytes + at, bytes->bytes + from, min_u64(random_below(random, 200), most));
    } else if (kind < 9) {
        bytes->bytes[at] = (char)(bytes->bytes[at] ^ 1 << random_below(random, 8));
    } else {
        at -= at % width;
        memcpy(bytes->bytes + at, &extremes[random_below(random, COUNT_OF(extremes))],
               min_u64(width, bytes->length - at));
    }
}

// Returns whether a database came of it.
static bool export_is_sound(struct scratch *s, const struct cpexport_options *options, long seed)
{
    struct cpexport *job = cpexport_new();
    alarm(SECONDS_TO_A_HANG);
    enum cpexport_status status = cpexport_run(job, options);
    alarm(0);
    if (status == CPEXPORT_OK) {
        assert_string_equal(scratch_query(s, "out.db", "PRAGMA integrity_check"), "ok");
        assert_int_equal(remove(options->database), 0);
    } else if (status != CPEXPORT_BAD_INPUT || !strstr(cpexport_error(job), options->recording) ||
               access(options->database, F_OK) == 0) {
        fail_msg("seed %ld: status %d: %s", seed, status, cpexport_error(job));
    }
    cpexport_free(job);
    return status == CPEXPORT_OK;
}

static void a_damaged_recording_gives_a_sound_database_or_a_clear_error(void **state)
{
    struct scratch *s = *state;
    struct builder *little = build_rich_recording(s, false), *big = build_rich_recording(s, true);
    const char *originals[] = {
        "fixtures/demo/perf.data",
        builder_save(little, scratch_path(s, "file"), SAVE_FILE),
        builder_save(little, scratch_path(s, "pipe"), SAVE_PIPE),
        builder_save(little, scratch_path(s, "zstd"), SAVE_ZSTD),
        builder_save(big, scratch_path(s, "big"), SAVE_FILE),
        builder_save(big, scratch_path(s, "big-pipe"), SAVE_PIPE | SAVE_ZSTD2),
    };
    builder_destroy(little);
    builder_destroy(big);
    struct cpexport_perf_map map = {RICH_PID, scratch_path(s, RICH_PERF_MAP)};
    struct cpexport_options options = CPEXPORT_OPTIONS_INIT;
    options.database = scratch_path(s, "out.db");
    options.kallsyms = scratch_path(s, RICH_KALLSYMS);
    options.symfs = RICH_SYMFS;
    options.perf_maps = &map;
    options.perf_map_count = 1;

    const char *wanted = getenv("MUTATIONS");
    long count = wanted ? strtol(wanted, NULL, 10) : DEFAULT_MUTATIONS, exported = 0;
    for (long seed = 0; seed < count; seed++) {
        struct random random = {(uint64_t)seed};
        struct text bytes = {0};
        assert_int_equal(
            file_load(originals[seed % COUNT_OF(originals)], PATH_FROM_USER, SIZE_MAX, &bytes), 0);
        for (uint64_t changes = 1 + random_below(&random, 6); changes--;)
            mutate(&bytes, &random);
        options.recording = scratch_write(s, "damaged.data", bytes.bytes, bytes.length);
        text_deinit(&bytes);
        options.flags = random_below(&random, 2)
                            ? CPEXPORT_INLINE | CPEXPORT_LINES | CPEXPORT_CALLS | CPEXPORT_ANNOTATE
                            : 0;
        exported += export_is_sound(s, &options, seed);
    }
    print_message("%ld mutations: %ld databases, %ld errors\n", count, exported, count - exported);
    assert_in_range(exported, 1, count - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_damaged_recording_gives_a_sound_database_or_a_clear_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
