// Writes one host's recording of a service, for the fleet's benchmark:
//
//     fleet_recording NUMBER LIBRARY OUT.data
//
// It has 30 seconds at perf's default rate, and about 10,000 of the service's 131,072 stacks: the
// same hot ones on every host, and other rare ones. scripts/benchmarks/fleet.py makes LIBRARY.
#include "base/containers/hash_table.h"
#include "support/random.h"
#include "support/recording_builder.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SAMPLES = 120000,
    PERIOD = 250000,
    SAMPLES_PER_ROUND = 2000,
    FUNCTIONS = 5000,
    FUNCTION_SIZE = 64,
    AFTER_CALL = 9,
    CODE_OFFSET = 0x10000,
    FORKS = 17, // each call of these has two callees
    DEPTH = FORKS + 7,
};

static void add_stack(struct builder *b, uint64_t code, uint64_t stack, uint64_t time)
{
    uint64_t chain[DEPTH + 1] = {PERF_CONTEXT_USER}, function = 0;
    for (size_t level = 0; level < DEPTH; level++) {
        uint64_t choice = level < DEPTH - FORKS ? 0 : stack >> (level - (DEPTH - FORKS)) & 1;
        function = hash_integer(hash_integer(2 * function + choice) + level) % FUNCTIONS;
        chain[DEPTH - level] = code + function * FUNCTION_SIZE + AFTER_CALL;
    }
    add_sample(b, .pid = 1, .time = time, .period = PERIOD, .ip = chain[1],
               .chain = {chain, COUNT_OF(chain)});
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fprintf(stderr, "usage: fleet_recording NUMBER LIBRARY OUT.data\n");
        return 2;
    }
    struct random random = {strtoull(argv[1], NULL, 10) + 1};
    char host[32];
    snprintf(host, sizeof host, "host%.20s", argv[1]);
    struct builder *b = builder_create(&(struct recording_spec){
        .hostname = host, .arch = "x86_64", .command_line = "perf record -g -p 1 -- sleep 30"});
    uint64_t code = 0x7f0000000000 + (random_below(&random, 4096) << 20);
    add_comm(b, .pid = 1, .name = "service");
    add_mmap(b, .pid = 1, .start = code, .size = 1 << 19, .offset = CODE_OFFSET, .path = argv[2]);
    for (uint64_t i = 1; i <= SAMPLES; i++) {
        double rarity = pow((double)random_below(&random, 1 << 30) / (1 << 30), 5.5);
        add_stack(b, code, (uint64_t)exp2(FORKS * rarity), i * PERIOD);
        if (i % SAMPLES_PER_ROUND == 0)
            add_round(b);
    }
    builder_save(b, argv[3], SAVE_FILE);
    builder_destroy(b);
    return 0;
}
