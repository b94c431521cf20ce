// Writes the rich synthetic recording in several forms, with its kallsyms and perf map, and those
// of simpleperf and --off-cpu, into the current folder. They seed the fuzzers.
#include "support/rich_recording.h"
#include "support/simpleperf_recording.h"

static void save(struct builder *b, const char *name)
{
    builder_save(b, name, SAVE_FILE);
    builder_destroy(b);
}

static struct builder *build_off_cpu_recording(void)
{
    const uint32_t groups[] = {1, 0, 0, 1};
    const uint64_t payload[] = {7, 900, 2, PERF_CONTEXT_USER, 0x1100, 0};
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_event(b, .name = "offcpu-time", .sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_RAW);
    builder_add_feature(b, 17, groups, sizeof groups);
    add_sample(b, .time = UINT64_MAX << 32, .raw = {payload, sizeof payload});
    return b;
}

int main(void)
{
    struct scratch scratch = {.folder = "."};
    struct builder *little = build_rich_recording(&scratch, false);
    struct builder *big = build_rich_recording(&scratch, true);
    builder_save(little, "file.data", SAVE_FILE);
    builder_save(little, "pipe.data", SAVE_PIPE);
    builder_save(little, "zstd.data", SAVE_ZSTD);
    builder_save(big, "big-endian.data", SAVE_FILE);
    builder_save(big, "big-endian-pipe-zstd2.data", SAVE_PIPE | SAVE_ZSTD2);
    builder_destroy(little);
    builder_destroy(big);
    save(build_simpleperf_recording(STORED_IN_RECORDS, WRITTEN_SPLIT, 0),
         "simpleperf-records.data");
    save(build_simpleperf_recording(STORED_IN_FILE, WRITTEN_WHOLE, 0), "simpleperf-file.data");
    save(build_simpleperf_recording(STORED_IN_FILE2, WRITTEN_WHOLE, 0), "simpleperf-file2.data");
    save(build_off_cpu_recording(), "off-cpu.data");
    arena_deinit(&scratch.strings);
    return 0;
}
