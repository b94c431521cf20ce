#include "support/sketch_server.h"

#include "base/text.h"
#include "support/random.h"
#include "support/sched_recording.h"
#include "support/sketch.h"

enum {
    APP = 10,
    REQUESTS = 40,
    MILLISECOND = 1000000,
};

enum {
    REQUEST_START = CONTEXT_SWITCHES + 1,
    REQUEST_DONE,
    QUERY_BEGIN,
    QUERY_END,
};

struct server {
    struct sketch sketch;
    struct random random;
    const char *retired;
    int32_t pid, tid; // of the thread at hand
    uint64_t time;
};

static void add_occurrence(struct server *it, const char *stack, struct sample_spec sample)
{
    sample.pid = it->pid;
    sample.tid = it->tid;
    sample.cpu = it->tid;
    sample.time = it->time += 1000;
    sketch_add(&it->sketch, stack, sample);
}

static void mark(struct server *it, size_t event)
{
    add_occurrence(it, "main|serve", (struct sample_spec){.event = event, .period = 1});
}

static void run(struct server *it, const char *stack, uint64_t length)
{
    it->time += length;
    add_occurrence(it, stack, (struct sample_spec){.period = length});
}

static void sleep_in(struct server *it, const char *stack, uint64_t longest)
{
    add_occurrence(it, stack,
                   (struct sample_spec){.event = SCHED_SWITCH,
                                        .raw = SWITCH_PAYLOAD(it->tid, TASK_SLEEPS, 0)});
    for (int out = 1; out >= 0; out--) {
        add_switch(it->sketch.builder, .pid = it->pid, .tid = it->tid, .cpu = it->tid,
                   .time = it->time, .out = out);
        it->time += out * (1 + random_below(&it->random, longest));
    }
}

static void collect_garbage(struct server *it)
{
    static const char *const markers[] = {"mark_list", "mark_tree", "mark_table"};
    struct text stack = {0};
    text_append_string(&stack, "main|collect");
    for (uint64_t depth = random_below(&it->random, 120); depth; depth--)
        text_format(&stack, "|%s", markers[random_below(&it->random, COUNT_OF(markers))]);
    text_append_string(&stack, "|set_mark");
    run(it, text_string(&stack), 1000 << random_below(&it->random, 9));
    text_deinit(&stack);
}

static void serve(struct server *it, bool ends)
{
    const char *const work[] = {"parse", "parse|k:page_fault", "render|escape", it->retired};
    mark(it, REQUEST_START);
    for (uint64_t left = 1 + random_below(&it->random, 3); left; left--) {
        struct text stack = {0};
        text_format(&stack, "main|serve|%s", work[random_below(&it->random, COUNT_OF(work))]);
        run(it, text_string(&stack), MILLISECOND);
        text_deinit(&stack);
    }
    if (random_below(&it->random, 2)) {
        mark(it, QUERY_BEGIN);
        run(it, "main|serve|query|escape", MILLISECOND);
        sleep_in(it, "main|serve|query|k:read|k:schedule", 20ULL * MILLISECOND);
        mark(it, QUERY_END);
    }
    if (!ends)
        return;
    mark(it, REQUEST_DONE);
    collect_garbage(it);
    sleep_in(it, "main|k:accept|k:schedule", 5ULL * MILLISECOND);
}

void sketch_server(struct scratch *scratch, uint64_t seed, const char *retired,
                   const char *database)
{
    static const char *const edges[] = {"request_start", "request_done", "query_begin",
                                        "query_end"};
    static const struct {
        int32_t pid, tid;
        const char *name;
    } threads[] = {{APP, APP, "app"}, {APP, 11, "worker"}, {20, 20, "sort"}, {21, 21, "sh"}};
    struct builder *b = builder_create(&(struct recording_spec){.hostname = database});
    add_sched_events(b, "cpu-clock", false);
    for (size_t i = 0; i < COUNT_OF(edges); i++)
        add_event(b, .name = edges[i], .type = PERF_TYPE_RAW, .config = i, .period = 1);
    struct server server = {
        .sketch = {.scratch = scratch, .builder = b, .pid = APP, .base = 1 << 28},
        .random = {seed},
        .retired = retired};
    sketch_start(&server.sketch);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        server.pid = threads[i].pid;
        server.tid = threads[i].tid;
        server.time = (1000 + 150 * i) * MILLISECOND;
        if (i) {
            add_fork(b, .pid = server.pid, .tid = server.tid, .parent_pid = APP, .time = 1);
            add_comm(b, .pid = server.pid, .tid = server.tid, .name = threads[i].name, .time = 2);
        }
        for (int left = REQUESTS; left; left--)
            serve(&server, left > 1 || i + 1 < COUNT_OF(threads));
    }
    sketch_export(&server.sketch,
                  "--span handle=request_start,request_done --span query=query_begin,query_end",
                  database);
}
