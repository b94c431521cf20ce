// Writes a synthetic recording in which one thing grows, for the benchmark's scaling table:
//
//     scaled_recording samples|processes|maps|jit-symbols|stacks COUNT OUT.data
//
// For jit-symbols and stacks, OUT.data.map is the perf map of process 1.
#include "support/random.h"
#include "support/recording_builder.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CODE = 0x10000000,
    PAGE = 4096,
    DEPTH = 24,
    DISTINCT_CHAINS = 20000,
    FUNCTIONS = 500,
    FORKS = 22,
    RECORDS_PER_ROUND = 2000,
};

static void add_chain(struct builder *b, int32_t pid, uint64_t time, uint64_t leaf, uint64_t seed)
{
    struct random random = {seed};
    uint64_t chain[DEPTH + 1] = {PERF_CONTEXT_USER, leaf};
    for (size_t i = 2; i <= DEPTH; i++)
        chain[i] = CODE + 64 * i + (i % 4 ? 0 : random_below(&random, 3));
    add_sample(b, .pid = pid, .time = time, .ip = leaf, .chain = {chain, COUNT_OF(chain)});
}

// Each function calls one of two others, so two million stacks have about five million paths.
static void add_rare_stack(struct builder *b, uint64_t step, FILE *map)
{
    for (int i = 0; step == 1 && i < FUNCTIONS; i++)
        fprintf(map, "%x 40 %s%.0d\n", 2 * CODE + 64 * i, i ? "function_" : "main", i);
    struct random random = {step};
    uint64_t chain[FORKS + 2] = {PERF_CONTEXT_USER}, function = 0, turns = random_next(&random);
    for (size_t i = FORKS + 1; i > 0; i--, turns >>= 1) {
        chain[i] = 2 * CODE + 64 * function + 8;
        function = 1 + (7 * function + (turns & 1)) % (FUNCTIONS - 1);
    }
    add_sample(b, .pid = 1, .time = 10 * step, .ip = chain[1], .chain = {chain, COUNT_OF(chain)});
}

static bool add_step(struct builder *b, const char *kind, uint64_t step, FILE *map)
{
    uint64_t time = 10 * step, seed = step % DISTINCT_CHAINS;
    if (strcmp(kind, "samples") == 0) {
        add_chain(b, 1, time, CODE + seed % 50, seed);
    } else if (strcmp(kind, "processes") == 0) {
        int32_t pid = (int32_t)step + 1;
        add_fork(b, .pid = pid, .parent_pid = 1, .time = time);
        add_comm(b, .pid = pid, .time = time + 1, .name = "child", .exec = true);
        add_mmap(b, .pid = pid, .time = time + 2, .start = CODE, .size = PAGE, .path = "/child");
        add_chain(b, pid, time + 3, CODE, seed);
    } else if (strcmp(kind, "maps") == 0) {
        uint64_t start = 0x7f0000000000 - 2 * PAGE * step; // downwards, as the kernel places them
        add_mmap(b, .pid = 1, .time = time, .start = start, .size = PAGE, .path = "/library");
        add_chain(b, 1, time + 1, start, seed);
    } else if (strcmp(kind, "jit-symbols") == 0) {
        uint64_t start = 2 * CODE + 64 * step;
        fprintf(map, "%" PRIx64 " 40 function_%" PRIu64 "\n", start, step);
        add_chain(b, 1, time, start, 0);
    } else if (strcmp(kind, "stacks") == 0) {
        add_rare_stack(b, step, map);
    } else {
        return false;
    }
    return true;
}

int main(int argc, char **argv)
{
    char map_path[4096];
    snprintf(map_path, sizeof map_path, "%s.map", argv[argc - 1]);
    FILE *map = argc == 4 ? fopen(map_path, "w") : NULL;
    if (!map)
        return 2;
    struct builder *b = builder_create(&(struct recording_spec){.arch = "x86_64"});
    add_comm(b, .pid = 1, .name = "scaled", .exec = true);
    add_mmap(b, .pid = 1, .start = CODE, .size = PAGE, .path = "/program");
    add_mmap(b, .pid = 1, .start = 2 * CODE, .size = 1ULL << 32, .path = "//anon");
    bool known = true;
    for (uint64_t step = 1, count = strtoull(argv[2], NULL, 10); known && step <= count; step++) {
        known = add_step(b, argv[1], step, map);
        if (step % RECORDS_PER_ROUND == 0)
            add_round(b);
    }
    builder_save(b, argv[3], SAVE_FILE);
    builder_destroy(b);
    return fclose(map) == 0 && known ? 0 : 2;
}
