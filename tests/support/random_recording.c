#include "support/random_recording.h"

#include "support/random.h"

enum {
    CPUS = 5,
    PROCESSES = 6,
    FIRST_PID = 50,
    MAX_ROUND = 60,
    MAX_DEPTH = 24,
    CODE = 0x400000,
};

const unsigned ALL_FORMS[9] = {
    SAVE_FILE,      SAVE_FILE | SAVE_ZSTD,      SAVE_FILE | SAVE_ZSTD2,
    SAVE_PIPE,      SAVE_PIPE | SAVE_ZSTD,      SAVE_PIPE | SAVE_ZSTD2,
    SAVE_DIRECTORY, SAVE_DIRECTORY | SAVE_ZSTD, SAVE_DIRECTORY | SAVE_ZSTD2,
};

static const char *const paths[] = {"/no/such/one", "/no/such/two.so", "/no/such/three.so"};

static void add_random_sample(struct builder *b, struct random *random, struct sample_spec sample)
{
    uint64_t words[MAX_DEPTH] = {PERF_CONTEXT_USER};
    for (size_t i = 1; i < MAX_DEPTH; i++)
        words[i] = CODE + 0x700 * random_below(random, 8);
    sample.event = random_below(random, 3);
    sample.ip = words[1];
    sample.period = 1 + random_below(random, 1000);
    sample.chain = (struct word_list){words, random_below(random, MAX_DEPTH + 1)};
    sample.address = random_next(random);
    sample.weight = random_next(random);
    sample.data_source = random_next(random);
    sample.physical_address = random_next(random);
    sample.branches = WORDS(words[2], words[3], random_below(random, 1 << 20));
    builder_add_sample(b, &sample);
}

static void add_random_record(struct builder *b, struct random *random, int32_t cpu, uint64_t time)
{
    int32_t pid = FIRST_PID + (int32_t)random_below(random, PROCESSES);
    size_t choice = random_below(random, COUNT_OF(paths));
    switch (random_below(random, 30)) {
    case 0:
        add_comm(b, .pid = pid, .cpu = cpu, .time = time, .name = paths[choice] + 9,
                 .exec = choice);
        break;
    case 1:
        add_mmap(b, .pid = pid, .cpu = cpu, .time = time, .event = choice, .path = paths[choice],
                 .start = CODE + 0x1000 * choice, .size = 0x2000, .inode = 1 + choice);
        break;
    case 2:
        add_fork(b, .pid = pid, .cpu = cpu, .time = time, .parent_pid = FIRST_PID - 1);
        break;
    case 3:
        add_switch(b, .pid = pid, .cpu = cpu, .time = time, .out = choice);
        break;
    default:
        add_random_sample(b, random, (struct sample_spec){.pid = pid, .cpu = cpu, .time = time});
    }
}

struct builder *random_recording(uint64_t seed, size_t record_count, bool big_endian)
{
    struct random random = {seed};
    struct builder *b = builder_create(&(struct recording_spec){
        .hostname = "elsewhere", .arch = "s390x", .big_endian = big_endian});
    add_event(b, .name = "cpu-clock", .type = PERF_TYPE_SOFTWARE);
    add_event(b, .name = "mem-loads", .type = PERF_TYPE_RAW,
              .sample_type = DEFAULT_SAMPLE_TYPE | PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT_STRUCT |
                             PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_PHYS_ADDR);
    add_event(b, .name = "cycles", .branch_sample_type = PERF_SAMPLE_BRANCH_ANY,
              .sample_type = (DEFAULT_SAMPLE_TYPE & ~PERF_SAMPLE_CPU) | PERF_SAMPLE_BRANCH_STACK);
    add_build_id(b, .path = paths[0], .id = "0123456789abcdef");
    add_comm(b, .pid = FIRST_PID - 1, .name = "parent");
    add_mmap(b, .pid = FIRST_PID - 1, .path = paths[0], .start = CODE, .size = 0x3000);

    // Each round covers a stretch of time, and lists it one CPU after another.
    for (size_t start = 0, length; start < record_count; start += length) {
        length = min_u64(1 + random_below(&random, MAX_ROUND), record_count - start);
        int32_t cpus[MAX_ROUND];
        for (size_t i = 0; i < length; i++)
            cpus[i] = (int32_t)random_below(&random, CPUS);
        for (int32_t cpu = 0; cpu < CPUS; cpu++)
            for (size_t i = 0; i < length; i++)
                if (cpus[i] == cpu)
                    add_random_record(b, &random, cpu, 1000 + start + i);
        add_round(b);
    }
    return b;
}
