#include "support/slice_model.h"

#include "base/text.h"
#include "support/sched_recording.h"
#include "support/sketch.h"

enum {
    TICKS = 120,
};

struct actor {
    struct model_item as_item;
    size_t wait; // the item of the wait that it is in, plus one
};

struct maker {
    struct slice_model *model;
    struct random *random;
    struct sketch sketch;
    uint64_t start;
};

// Fills the item's frames, and returns them as a sketch takes them.
static const char *make_stack(struct maker *maker, struct model_item *item)
{
    static const char *const user[] = {"main", "parse", "pack", "walk"}, *const kernel[] = {
                                                                             "kentry", "kcopy"};
    size_t user_depth = random_below(maker->random, MODEL_DEPTH - 1);
    item->depth = user_depth + (user_depth ? random_below(maker->random, 3) : 1);
    bool has_chain = item->depth > 1 || item->period == 0 || random_below(maker->random, 2);
    const char *stack = has_chain ? "" : "=";
    for (size_t i = 0; i < item->depth; i++) {
        bool is_user = i < user_depth, is_copy = is_user && !random_below(maker->random, 3);
        item->frames[i] = is_user ? user[random_below(maker->random, COUNT_OF(user))]
                                  : kernel[random_below(maker->random, COUNT_OF(kernel))];
        stack = arena_format(&maker->sketch.scratch->strings, "%s%s%s%s%s", stack, i ? "|" : "",
                             is_user ? "" : "k:", item->frames[i], is_copy ? "#2" : "");
    }
    return stack;
}

#define OF_ITEM .pid = item.pid, .tid = item.tid, .cpu = item.cpu, .time = maker->start + item.time

static void add_running(struct maker *maker, struct model_item item)
{
    item.state = "running";
    item.period = 1 + (int64_t)random_below(maker->random, 4) * MODEL_TICK;
    const char *stack = make_stack(maker, &item);
    sketch_sample(&maker->sketch, stack, OF_ITEM, .period = item.period);
    assert_true(vector_push(&maker->model->items, item));
}

static void begin_wait(struct maker *maker, struct model_item item)
{
    bool is_preempted = !random_below(maker->random, 3);
    item.state = is_preempted ? "preempted" : "blocked";
    if (random_below(maker->random, 5)) {
        const char *stack = make_stack(maker, &item);
        item.state = is_preempted ? "preempted" : "sleeping";
        sketch_sample(
            &maker->sketch, stack, OF_ITEM, .event = SCHED_SWITCH,
            .raw = SWITCH_PAYLOAD(item.tid, is_preempted ? TASK_IS_PREEMPTED : TASK_SLEEPS, 0));
    }
    add_switch(maker->sketch.builder, OF_ITEM, .out = true, .preempted = is_preempted);
    assert_true(vector_push(&maker->model->items, item));
}

static void act(struct maker *maker, struct actor *actor, int64_t tick)
{
    struct model_item item = actor->as_item;
    item.time = tick * MODEL_TICK;
    item.cpu = (int)random_below(maker->random, 3);
    uint64_t choice = tick == 0 || tick >= TICKS ? 9 : random_below(maker->random, 10);
    if (actor->wait) {
        struct model_item *wait = &maker->model->items.items[actor->wait - 1];
        wait->period = wait->duration = item.time - wait->time;
        add_switch(maker->sketch.builder, OF_ITEM);
        actor->wait = 0;
    } else if (choice < 3) {
        begin_wait(maker, item);
        actor->wait = maker->model->items.count;
    } else if (choice == 3 && item.pid != item.tid) {
        actor->as_item.thread = strcmp(item.thread, "reader") ? "reader" : "writer";
        add_comm(maker->sketch.builder, OF_ITEM, .name = actor->as_item.thread);
    } else {
        add_running(maker, item);
    }
}

static void export_one(struct maker maker, struct scratch *scratch, int recording)
{
    const char *host = arena_format(&scratch->strings, "h%d", recording);
    struct builder *b = builder_create(&(struct recording_spec){.hostname = host});
    add_sched_events(b, "cpu-clock", false);
    maker.sketch = (struct sketch){.scratch = scratch, .builder = b, .pid = 10, .base = 0x10000000};
    maker.start = 5000000123ULL * recording;
    sketch_start(&maker.sketch);
    add_fork(b, .pid = 10, .tid = 11, .parent_pid = 10, .time = 1);
    add_fork(b, .pid = 20, .parent_pid = 10, .time = 2);
    add_comm(b, .pid = 20, .name = "child", .time = 3);
    struct actor actors[] = {{.as_item = {recording, 10, 10, .process = "app", .thread = "app"}},
                             {.as_item = {recording, 10, 11, .process = "app", .thread = "app"}},
                             {.as_item = {recording, 20, 20, .process = "app", .thread = "child"}}};
    // In the last ticks each of them comes back, so that no wait is open.
    for (int64_t tick = 0; tick < TICKS + 3; tick++)
        act(&maker, &actors[tick >= TICKS ? (uint64_t)tick % 3 : random_below(maker.random, 3)],
            tick);
    sketch_export(&maker.sketch, arena_format(&scratch->strings, "--label side=s%d", recording),
                  host);
}

void slice_model_export(struct slice_model *model, struct scratch *scratch, struct random *random,
                        const char *database)
{
    for (int recording = 1; recording <= 2; recording++)
        export_one((struct maker){.model = model, .random = random}, scratch, recording);
    scratch_run(scratch, "cpexport -qf -o %s h1 h2", database);
}
