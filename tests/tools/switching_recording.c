// Writes a synthetic recording of threads that take turns on a CPU, for the benchmark of waits:
//
//     switching_recording records|sched_switch waits|plain COUNT OUT.data
//
// Each of the COUNT switches is two switch records, or one sample with its stack. A plain recording
// has as many of these, but no thread in it is seen to leave, so its export makes no waits.
#include "support/sched_recording.h"

#include <stdlib.h>
#include <string.h>

enum {
    THREADS = 100,
    CODE = 0x10000000,
    SWITCHES_PER_ROUND = 1000,
    TASK_IS_DEAD = 0x10,
};

int main(int argc, char **argv)
{
    if (argc != 5)
        return 2;
    bool sampled = strcmp(argv[1], "sched_switch") == 0, waits = strcmp(argv[2], "waits") == 0;
    struct builder *b = builder_create(&(struct recording_spec){.arch = "x86_64"});
    add_sched_events(b, "cpu-clock", false);
    add_comm(b, .pid = 1, .name = "switching", .exec = true);
    add_mmap(b, .pid = 1, .start = CODE, .size = 4096, .path = "/program");
    for (int32_t tid = 2; tid <= THREADS; tid++)
        add_fork(b, .pid = 1, .tid = tid, .parent_pid = 1, .time = 1);
    for (uint64_t i = 1, count = strtoull(argv[3], NULL, 10); i <= count; i++) {
        int32_t tid = 1 + (int32_t)(i % THREADS), next = 1 + tid % THREADS;
        uint64_t time = 1000000000000 + 5000 * i;
        if (sampled) {
            add_sample(b, .event = SCHED_SWITCH, .pid = 1, .tid = tid, .time = time, .ip = CODE,
                       .chain = WORDS(PERF_CONTEXT_USER, CODE, CODE + 1 + i % 50, CODE + 100),
                       .raw = SWITCH_PAYLOAD(tid, waits ? TASK_SLEEPS : TASK_IS_DEAD, next));
        } else {
            add_switch(b, .pid = 1, .tid = tid, .time = time, .out = waits);
            add_switch(b, .pid = 1, .tid = next, .time = time + 1);
        }
        if (i % SWITCHES_PER_ROUND == 0)
            add_round(b);
    }
    builder_save(b, argv[4], SAVE_FILE);
    builder_destroy(b);
    return 0;
}
