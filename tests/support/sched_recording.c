#include "support/sched_recording.h"

#include "support/sketch.h"

#define FIELD(declaration, offset, size) \
    "\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:1;\n"
#define COMMON_FIELDS FIELD("short common_type", 0, 2) FIELD("u8 common_flags", 2, 1) "\n"
#define SWITCH_FORMAT(states)                                                                   \
    "name: sched_switch\nID: 1\nformat:\n" COMMON_FIELDS FIELD("pid_t prev_pid", 4, 4)          \
        FIELD("long prev_state", 8, 8)                                                          \
            FIELD("pid_t next_pid", 16, 4) "\nprint fmt: \"prev_state=%s\", REC->prev_state ? " \
                                           "__print_flags(REC->prev_state, \"|\", " states      \
                                           ") : \"R\"\n"

void add_sched_events(struct builder *b, const char *running_event, bool old_kernel)
{
    uint64_t with_payload = DEFAULT_SAMPLE_TYPE | PERF_SAMPLE_RAW;
    add_event(b, .name = running_event,
              .config = strcmp(running_event, "page-faults") ? 0 : PERF_COUNT_SW_PAGE_FAULTS,
              .type = strcmp(running_event, "cycles") ? PERF_TYPE_SOFTWARE : PERF_TYPE_HARDWARE);
    add_event(b, .name = "sched:sched_switch", .type = PERF_TYPE_TRACEPOINT, .config = 1,
              .sample_type = with_payload);
    add_event(b, .name = "sched:sched_waking", .type = PERF_TYPE_TRACEPOINT, .config = 2,
              .sample_type = with_payload);
    add_event(b, .name = "context-switches", .type = PERF_TYPE_SOFTWARE,
              .config = PERF_COUNT_SW_CONTEXT_SWITCHES);
    builder_add_tracepoint_format(
        b, "sched",
        old_kernel ? SWITCH_FORMAT("{ 1, \"S\"} , { 2, \"D\" }, { 4, \"T\" }, { 8, \"t\" }, "
                                   "{ 16, \"Z\" }, { 32, \"X\" }, { 64, \"x\" }, { 128, \"K\" }, "
                                   "{ 256, \"W\" }, { 512, \"P\" }, { 1024, \"N\" }")
                   : SWITCH_FORMAT("{ 0x0001, \"S\" }, { 0x0002, \"D\" }, { 0x0004, \"T\" }, "
                                   "{ 0x0008, \"t\" }, { 0x0010, \"X\" }, { 0x0020, \"Z\" }, "
                                   "{ 0x0040, \"P\" }, { 0x0080, \"I\" }"));
    builder_add_tracepoint_format(
        b, "sched", "name: sched_waking\nID: 2\nformat:\n" COMMON_FIELDS FIELD("pid_t pid", 4, 4));
}

static void put_little_endian(unsigned char *bytes, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (unsigned char)(value >> 8 * i);
}

struct byte_list sched_payload(struct sched_payload *payload, uint8_t flags, int32_t subject,
                               uint64_t state, int32_t next)
{
    payload->bytes[2] = flags;
    put_little_endian(payload->bytes + 4, (uint32_t)subject, 4);
    put_little_endian(payload->bytes + 8, state, 8);
    put_little_endian(payload->bytes + 16, (uint32_t)next, 4);
    return (struct byte_list){payload->bytes, sizeof payload->bytes};
}

enum {
    APP = 10,
    WORKER = 11,
    MILLISECOND = 1000000,
    START = 1000 * MILLISECOND,
    HARD_INTERRUPT = 8,
};

// `value` is a sample's length in milliseconds, a state, or who is woken.
struct step {
    uint64_t millisecond;
    int32_t tid;
    enum {
        RUNS,
        LEAVES,
        RETURNS,
        WAKES,
        INTERRUPT_WAKES
    } what;
    const char *stack;
    uint32_t value;
};

static void add_step(struct sketch *sketch, const struct step *step, uint64_t period_of_millisecond)
{
    uint64_t time = START + step->millisecond * MILLISECOND;
    int32_t tid = step->tid, cpu = tid - APP;
    if (step->what == RUNS)
        sketch_sample(sketch, step->stack, .tid = tid, .cpu = cpu, .time = time,
                      .period = step->value * period_of_millisecond);
    if (step->what == WAKES || step->what == INTERRUPT_WAKES)
        sketch_sample(
            sketch, step->stack, .event = SCHED_WAKING, .tid = tid, .cpu = cpu, .time = time,
            .raw = WAKING_PAYLOAD(step->what == WAKES ? 0 : HARD_INTERRUPT, (int32_t)step->value));
    if (step->what == LEAVES && step->stack)
        sketch_sample(sketch, step->stack, .event = SCHED_SWITCH, .tid = tid, .cpu = cpu,
                      .time = time, .raw = SWITCH_PAYLOAD(tid, step->value, 0));
    if (step->what == LEAVES || step->what == RETURNS)
        add_switch(sketch->builder, .pid = APP, .tid = tid, .cpu = cpu, .time = time,
                   .out = step->what == LEAVES, .preempted = step->value == TASK_IS_PREEMPTED);
}

void sketch_waits(struct scratch *scratch, const char *running_event, const char *database)
{
    // Both threads live for 100 ms. The app runs for 20, and the worker for 70.
    static const struct step steps[] = {
        {0, APP, LEAVES, "main|nap|k:nanosleep|k:schedule", TASK_SLEEPS},
        {0, WORKER, LEAVES, NULL, 0},
        {5, WORKER, RETURNS, NULL, 0},
        {18, WORKER, INTERRUPT_WAKES, "work|hold|k:timer|k:wake", APP},
        {20, APP, RETURNS, NULL, 0},
        {30, APP, RUNS, "main|take_lock", 10},
        {30, APP, LEAVES, "main|take_lock|k:futex|k:schedule", TASK_SLEEPS},
        {40, WORKER, RUNS, "work|hold", 35},
        {40, WORKER, LEAVES, "work|hold|k:timer|k:schedule", TASK_IS_PREEMPTED},
        {50, WORKER, RETURNS, NULL, 0},
        {69, WORKER, WAKES, "work|hold|k:futex|k:wake", APP},
        {70, APP, RETURNS, NULL, 0},
        {75, APP, RUNS, "main", 5},
        {75, APP, LEAVES, "main|take_lock|k:futex|k:schedule", TASK_SLEEPS},
        {85, WORKER, RUNS, "work|hold", 35},
        {85, WORKER, LEAVES, "work|save|k:fsync|k:schedule", TASK_IS_UNINTERRUPTIBLE},
        {95, APP, RETURNS, NULL, 0},
        {100, APP, RUNS, "main", 5},
    };
    struct builder *b = builder_create(&(struct recording_spec){.hostname = running_event});
    add_sched_events(b, running_event, false);
    struct sketch sketch = {.scratch = scratch, .builder = b, .pid = APP, .base = 0x10000000};
    sketch_start(&sketch);
    add_fork(b, .pid = APP, .tid = WORKER, .parent_pid = APP, .time = 1);
    add_comm(b, .pid = APP, .tid = WORKER, .name = "worker", .time = 2);
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        add_step(&sketch, &steps[i], strcmp(running_event, "cycles") ? MILLISECOND : 3000000);
    sketch_export(&sketch, "", database);
}
