// Writes a recording that has something for every report, and in which one thing grows:
//
//     growing_recording samples|paths|depth|threads|waits|spans COUNT OUT.data
//
// It lasts ten seconds. OUT.data.map is the perf map of all its processes, of which process 1 is
// the first. Every other thread falls asleep for good after its last turn. Some samples are in
// `hot`, which is this program's, and so has lines and instructions.
#include "base/containers/hash_table.h"
#include "support/sched_recording.h"

#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    JIT = 0x10000000,
    PROGRAM = 0x40000000,
    FUNCTION_SIZE = 64,
    SHARED_FUNCTIONS = 50,
    MOST_FRAMES = 8000,
    FEW = 100,
    STEPS_PER_ROUND = 200,
    SYS_ENTER = CONTEXT_SWITCHES + 1,
    SYS_EXIT,
};
#define START 1000000000000
#define DURATION 10000000000

struct sizes {
    uint64_t samples, paths, depth, threads, waits, spans;
    bool ends_at_each_depth; // one chain, so the tree grows with the depth, not with its square
};

// What a dimension needs to show grows with it.
static bool choose_sizes(const char *dimension, uint64_t count, struct sizes *sizes)
{
    const struct {
        const char *name;
        struct sizes sizes;
    } all[] = {
        {"samples", {count, FEW, 20, 10, FEW, FEW, false}},
        {"paths", {count, count, 20, 10, count, count, false}},
        {"depth", {count, count, count, 10, count, count, true}},
        {"threads", {count, FEW, 20, count, count, count, false}},
        {"waits", {FEW, FEW, 20, 10, count, FEW, false}},
        {"spans", {count, FEW, 20, 10, FEW, count, false}},
    };
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (strcmp(all[i].name, dimension) == 0)
            *sizes = all[i].sizes;
    return sizes->samples && sizes->depth <= MOST_FRAMES;
}

__attribute__((noinline)) static uint64_t hot(uint64_t function)
{
    return JIT + FUNCTION_SIZE * function + 8;
}

// The program comes first.
static int find_hot(struct dl_phdr_info *program, size_t size, void *offset)
{
    (void)size;
    uint64_t address = (uintptr_t)hot - program->dlpi_addr;
    for (const ElfW(Phdr) *at = program->dlpi_phdr; at < program->dlpi_phdr + program->dlpi_phnum;
         at++)
        if (at->p_type == PT_LOAD && address - at->p_vaddr < at->p_filesz)
            *(uint64_t *)offset = address - at->p_vaddr + at->p_offset;
    return 1;
}

// Paths share their outer frames, and four share a leaf. `words` has room for one more leaf.
static struct word_list make_chain(const struct sizes *sizes, uint64_t path, uint64_t leaf,
                                   uint64_t *words)
{
    size_t depth = sizes->ends_at_each_depth ? 1 + path : sizes->depth, count = 0;
    words[count++] = PERF_CONTEXT_USER;
    if (leaf)
        words[count++] = leaf;
    if (!sizes->ends_at_each_depth) {
        words[count++] = hot(SHARED_FUNCTIONS + path / 4);
        for (uint64_t rest = path; rest; rest /= 16, depth--)
            words[count++] = hot(1 + rest % 16);
    }
    while (depth--)
        words[count++] = hot(depth ? 1 + hash_integer(depth) % (SHARED_FUNCTIONS - 1) : 0);
    return (struct word_list){words, count};
}

static void add_syscall_events(struct builder *b)
{
    static const char *const names[] = {"sys_enter", "sys_exit"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char format[200];
        snprintf(format, sizeof format,
                 "name: %s\nID: %zu\nformat:\n\tfield:long id;\toffset:8;\tsize:8;\tsigned:1;\n",
                 names[i], SYS_ENTER + i);
        builder_add_tracepoint_format(b, "raw_syscalls", format);
        add_event(b, .name = i ? "raw_syscalls:sys_exit" : "raw_syscalls:sys_enter",
                  .type = PERF_TYPE_TRACEPOINT, .config = SYS_ENTER + i,
                  .sample_type = DEFAULT_SAMPLE_TYPE | PERF_SAMPLE_RAW);
    }
}

// Two threads make a process.
static int32_t pid_of(int32_t tid)
{
    return tid - (tid + 1) % 2;
}

static void add_threads(struct builder *b, const struct sizes *sizes, const char *program)
{
    add_comm(b, .pid = 1, .name = "growing", .exec = true);
    add_mmap(b, .pid = 1, .start = JIT, .size = PROGRAM - JIT, .path = "//anon");
    add_mmap(b, .pid = 1, .start = PROGRAM, .size = 1 << 28, .path = program);
    for (int32_t tid = 2; (uint64_t)tid <= sizes->threads; tid++) {
        char name[24];
        snprintf(name, sizeof name, "worker-%d", tid);
        add_fork(b, .pid = pid_of(tid), .tid = tid, .parent_pid = tid % 2 ? 1 : pid_of(tid),
                 .time = START + tid);
        add_comm(b, .pid = pid_of(tid), .tid = tid, .name = name, .time = START + tid);
    }
}

// `count` of the steps are due, evenly spread.
static bool is_due(uint64_t step, uint64_t steps, uint64_t count)
{
    return step * count / steps != (step + 1) * count / steps;
}

// A thread's turn: a system call in which it is sampled, waits, and is woken by the next thread.
static void add_step(struct builder *b, const struct sizes *sizes, uint64_t step, uint64_t steps,
                     uint64_t hot_address)
{
    uint64_t words[MOST_FRAMES + 2], tick = DURATION / steps / 10;
    uint64_t time = START + sizes->threads + 10 * tick * step, path = step * 7 % sizes->paths;
    int32_t tid = (int32_t)(1 + step % sizes->threads), pid = pid_of(tid);
    struct byte_list call = {(const int64_t[]){0, (int64_t)(step % 3)}, 16};
    struct word_list chain =
        make_chain(sizes, path, hash_integer(step) % 5 ? 0 : hot_address, words);
#define TURN(ticks) .pid = pid, .tid = tid, .cpu = tid % 4, .time = time + (ticks)*tick
    if (is_due(step, steps, sizes->spans))
        add_sample(b, TURN(0), .event = SYS_ENTER, .chain = chain, .raw = call);
    if (is_due(step, steps, sizes->samples))
        add_sample(b, TURN(1), .period = tick, .ip = words[1], .chain = chain);
    if (is_due(step, steps, sizes->waits)) {
        add_sample(b, TURN(2), .event = SCHED_SWITCH, .chain = chain,
                   .raw = SWITCH_PAYLOAD(tid, TASK_SLEEPS, 0));
        add_switch(b, TURN(2), .out = true);
        if (tid % 2 == 0 && step + sizes->threads >= steps)
            return;
        add_sample(b, .pid = 1, .time = time + 3 * tick, .event = SCHED_WAKING, .chain = chain,
                   .raw = WAKING_PAYLOAD(0, tid));
        add_switch(b, TURN(4 + step % 4));
    }
    if (is_due(step, steps, sizes->spans))
        add_sample(b, TURN(8), .event = SYS_EXIT, .raw = call);
}

static bool write_map(const char *recording, const struct sizes *sizes)
{
    char path[4096];
    snprintf(path, sizeof path, "%s.map", recording);
    FILE *map = fopen(path, "w");
    for (uint64_t i = 0; map && i <= SHARED_FUNCTIONS + sizes->paths / 4; i++)
        fprintf(map, "%" PRIx64 " %x org.example.Service.step%" PRIu64 "\n",
                JIT + FUNCTION_SIZE * i, FUNCTION_SIZE, i);
    return map && fclose(map) == 0;
}

int main(int argc, char **argv)
{
    struct sizes sizes = {0};
    char program[4096];
    if (argc != 4 || !choose_sizes(argv[1], strtoull(argv[2], NULL, 10), &sizes) ||
        !realpath("/proc/self/exe", program) || !write_map(argv[3], &sizes)) {
        fprintf(stderr, "usage: growing_recording DIMENSION COUNT OUT.data\n");
        return 2;
    }
    uint64_t offset = 0, steps = max_u64(max_u64(sizes.samples, sizes.waits), sizes.spans);
    dl_iterate_phdr(find_hot, &offset);
    struct builder *b =
        builder_create(&(struct recording_spec){.hostname = "host", .arch = "x86_64"});
    add_sched_events(b, "cpu-clock", false);
    add_syscall_events(b);
    add_threads(b, &sizes, program);
    for (uint64_t step = 0; step < steps; step++) {
        add_step(b, &sizes, step, steps, PROGRAM + offset);
        if (step % STEPS_PER_ROUND == 0)
            add_round(b);
    }
    builder_save(b, argv[3], SAVE_FILE);
    builder_destroy(b);
    return 0;
}
