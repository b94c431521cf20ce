#include "support/sketch.h"

#include "base/text.h"

#include <inttypes.h>

#define KERNEL_BASE 0xffffffff81000000U
enum {
    FUNCTION_SIZE = 0x100,
    CODE_SIZE = 0x1000000,
};

void sketch_start(struct sketch *sketch)
{
    add_mmap(sketch->builder, .mode = PERF_RECORD_MISC_KERNEL, .pid = -1, .start = KERNEL_BASE,
             .size = CODE_SIZE, .offset = KERNEL_BASE, .path = "[kernel.kallsyms]_text",
             .old_form = true);
    add_comm(sketch->builder, .pid = sketch->pid, .name = "app", .exec = true);
    add_mmap(sketch->builder, .pid = sketch->pid, .start = sketch->base, .size = CODE_SIZE,
             .path = "//anon");
}

static bool is_in_kernel(const char *frame)
{
    return strncmp(frame, "k:", 2) == 0;
}

static uint64_t start_of(const struct sketch *sketch, size_t index)
{
    const char *frame = sketch->frames.items[index];
    uint64_t base = is_in_kernel(frame) ? KERNEL_BASE : *frame == '!' ? 0 : sketch->base;
    return base + FUNCTION_SIZE * (index + 1);
}

static uint64_t address_in(struct sketch *sketch, const char *frame)
{
    size_t index = 0;
    while (index < sketch->frames.count && strcmp(sketch->frames.items[index], frame) != 0)
        index++;
    if (index == sketch->frames.count)
        assert_true(vector_push(&sketch->frames, frame));
    return start_of(sketch, index) + 0x10;
}

void sketch_add(struct sketch *sketch, const char *stack, struct sample_spec sample)
{
    bool has_chain = *stack != '=';
    char *frames = arena_copy_string(&sketch->scratch->strings, stack + !has_chain);
    VECTOR(uint64_t) chain = {0};
    uint64_t context = 0;
    for (char *bar = frames; bar;) {
        bar = strrchr(frames, '|');
        const char *frame = bar ? bar + 1 : frames;
        uint64_t own_context = is_in_kernel(frame) ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
        if (!context) {
            sample.ip = address_in(sketch, frame);
            sample.mode = is_in_kernel(frame) ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
        }
        if (own_context != context)
            assert_true(vector_push(&chain, context = own_context));
        assert_true(vector_push(&chain, address_in(sketch, frame)));
        if (bar)
            *bar = '\0';
    }
    sample.pid = sample.pid ? sample.pid : sketch->pid;
    sample.chain = (struct word_list){chain.items, has_chain ? chain.count : 0};
    builder_add_sample(sketch->builder, &sample);
    vector_free(&chain);
}

void sketch_export(struct sketch *sketch, const char *options, const char *database)
{
    struct text map = {0}, kallsyms = {0};
    text_format(&kallsyms, "%" PRIx64 " T _text\n%" PRIx64 " T _etext\n", KERNEL_BASE,
                KERNEL_BASE + CODE_SIZE);
    for (size_t i = 0; i < sketch->frames.count; i++) {
        const char *frame = sketch->frames.items[i];
        int length = (int)strcspn(frame, "#");
        if (is_in_kernel(frame))
            text_format(&kallsyms, "%" PRIx64 " t %.*s\n", start_of(sketch, i), length - 2,
                        frame + 2);
        else if (!strchr("?!", *frame))
            text_format(&map, "%" PRIx64 " %x %.*s\n", start_of(sketch, i), FUNCTION_SIZE, length,
                        frame);
    }
    scratch_write_text(sketch->scratch, "sketch.map", text_string(&map));
    scratch_write_text(sketch->scratch, "sketch.kallsyms", text_string(&kallsyms));
    builder_save(sketch->builder, scratch_path(sketch->scratch, "sketch.data"), SAVE_FILE);
    scratch_run(
        sketch->scratch,
        "cpexport -qf --perf-map %d=sketch.map --kallsyms sketch.kallsyms %s sketch.data %s",
        sketch->pid, options, database);
    builder_destroy(sketch->builder);
    vector_free(&sketch->frames);
    text_deinit(&map);
    text_deinit(&kallsyms);
}

void sketch_pass_as_compiled(struct scratch *scratch, const char *database)
{
    // A copy's samples without a chain are summed under the first copy. Merging redoes the rest.
    scratch_run(scratch,
                "forge %s \"UPDATE dso_info SET code = 'user' WHERE code = 'jit'; "
                "DELETE FROM function_totals; INSERT INTO function_totals (evsel_id, symbol_id, "
                "chainless_samples, chainless_period) SELECT evsel_id, symbol_id, count(*), "
                "sum(period) FROM samples WHERE id AND NOT call_path_id GROUP BY 1, 2\" && "
                "cpexport -qf -o %s %s",
                database, database, database);
}

void sketch_example(struct scratch *scratch, const char *options, const char *database)
{
    enum {
        CLOCK = 1,
        FAULTS = 2,
        SECOND = 1000000000,
    };
    struct builder *b = builder_create(&(struct recording_spec){
        .hostname = "box", .arch = "x86_64", .command_line = "perf record -g ./app"});
    add_event(b, .name = "alignment-faults", .type = PERF_TYPE_SOFTWARE,
              .config = PERF_COUNT_SW_ALIGNMENT_FAULTS);
    add_event(b, .name = "cpu-clock:pH", .type = PERF_TYPE_SOFTWARE, .period = 99,
              .uses_frequency = true);
    add_event(b, .name = "page-faults", .type = PERF_TYPE_SOFTWARE,
              .config = PERF_COUNT_SW_PAGE_FAULTS);
    struct sketch sketch = {.scratch = scratch, .builder = b, .pid = 10, .base = 0x10000000};
    sketch_start(&sketch);
    add_fork(b, .pid = 10, .tid = 11, .parent_pid = 10, .time = 1);
    add_fork(b, .pid = 20, .parent_pid = 10, .time = 2);
    add_comm(b, .pid = 20, .name = "child", .time = 3);
    add_comm(b, .pid = 10, .tid = 11, .name = "worker", .time = 4ULL * SECOND + 1);

    // One a second, from second 1. cpu-clock's periods add up to 100.
    static const struct {
        const char *stack;
        uint64_t event, period;
        int32_t pid, tid, cpu;
    } samples[] = {
        {"main|parse|leaf", CLOCK, 40, 10, 10, 0},
        {"main|walk|walk|walk|leaf", CLOCK, 20, 10, 10, 1},
        {"main|walk|helper", CLOCK, 12, 10, 11, 2},
        {"main|parse|helper#2", CLOCK, 8, 10, 11, 2},
        {"main|parse|k:entry|k:copy", CLOCK, 10, 10, 11, 3},
        {"main|?1", CLOCK, 3, 20, 20, 0},
        {"main|?1", CLOCK, 3, 20, 20, 0},
        {"=leaf", CLOCK, 4, 20, 20, 0},
        {"main|walk|leaf", FAULTS, 1, 10, 10, 0},
        {"main|parse", FAULTS, 3, 10, 10, 0},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        sketch_sample(&sketch, samples[i].stack, .event = samples[i].event,
                      .period = samples[i].period, .pid = samples[i].pid, .tid = samples[i].tid,
                      .cpu = samples[i].cpu, .time = (i + 1) * SECOND);
    sketch_export(&sketch, options, database);
}
