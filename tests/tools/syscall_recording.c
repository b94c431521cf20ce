// Writes a synthetic recording of threads that make system calls, for the benchmark of spans:
//
//     syscall_recording paired|unpaired COUNT OUT.data
//
// One call in ten ends on another CPU. An unpaired recording has the same samples, but its second
// event is not called sys_exit.
#include "support/span_recording.h"

#include <stdlib.h>
#include <string.h>

enum {
    THREADS = 100,
    CPUS = 4,
    CODE = 0x10000000,
    CALLS_PER_ROUND = 1000,
};

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    struct builder *b = builder_create(&(struct recording_spec){.arch = "x86_64"});
    add_span_events(b, &(struct span_events_spec){.unpaired = strcmp(argv[1], "paired") != 0});
    add_comm(b, .pid = 1, .name = "calling", .exec = true);
    add_mmap(b, .pid = 1, .start = CODE, .size = 4096, .path = "/program");
    for (int64_t i = 0, count = strtoll(argv[2], NULL, 10); i < count + THREADS; i++) {
        int32_t tid = 1 + (int32_t)(i % THREADS),
                cpu = (int32_t)((tid + i / CALLS_PER_ROUND) % CPUS);
        uint64_t time = 1000000000000 + 5000 * i;
        if (i >= THREADS)
            add_sample(b, .event = SYS_EXIT, .pid = 1, .tid = tid, .cpu = cpu, .time = time,
                       .ip = CODE, .raw = SPAN_PAYLOAD((i - THREADS) % 30, i % 4096));
        if (i < count)
            add_sample(b, .event = SYS_ENTER, .pid = 1, .tid = tid, .cpu = cpu, .time = time + 1,
                       .ip = CODE, .raw = SPAN_PAYLOAD(i % 30, 0),
                       .chain = WORDS(PERF_CONTEXT_USER, CODE, CODE + 1 + i % 50, CODE + 100));
        if (i % CALLS_PER_ROUND == 0)
            add_round(b);
    }
    builder_save(b, argv[3], SAVE_FILE);
    builder_destroy(b);
    return 0;
}
