#include "record/plan.h"

#include "record/event_rates.h"
#include "record/program.h"

#include <inttypes.h>

enum {
    DEFAULT_FREQUENCY = 999, // not in step with what runs every millisecond
    // Tracepoints fire far more often, so theirs is the smaller copy of the stack.
    SAMPLED_STACK_SIZE = 32768,
    TRACED_STACK_SIZE = 16384,
    CHAIN_SAMPLE_SIZE = 512,
    TRACED_SAMPLES = 32768, // that a buffer should hold
    LEAST_BUFFER = 1 << 20,
    MOST_BUFFER = 128 << 20,
};

struct planning {
    struct plan *plan;
    const struct wishes *wishes;
    const struct host *host;
    uint64_t frequency;
    struct event_kinds kinds;
};

PRINTF_LIKE(3, 4)
static void add_word(struct plan *plan, struct word_list *words, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct text text = {0};
    text_format_list(&text, format, arguments);
    va_end(arguments);
    const char *word = text.failed ? NULL : arena_copy_string(&plan->strings, text_string(&text));
    plan->out_of_memory |= !word || !vector_push(&words->list, word);
    text_deinit(&text);
}

static void add_option(struct plan *plan, const char *option, const char *value)
{
    add_word(plan, &plan->perf, "%s", option);
    if (value)
        add_word(plan, &plan->perf, "%s", value);
}

static void add_events(struct planning *planning, const char *list)
{
    struct text rated = {0};
    append_with_rates(&rated, list, planning->frequency, &planning->kinds);
    planning->plan->out_of_memory |= rated.failed;
    add_option(planning->plan, "-e", text_string(&rated));
    text_deinit(&rated);
}

static void choose_frequency(struct planning *planning)
{
    uint64_t wished = planning->wishes->frequency, most = planning->host->most_frequency;
    planning->frequency = min_u64(wished ? wished : DEFAULT_FREQUENCY, most);
    if (wished > most && wished != UINT64_MAX)
        add_word(planning->plan, &planning->plan->remarks,
                 "kernel.perf_event_max_sample_rate allows only %" PRIu64 " Hz; for more: sudo "
                 "sysctl kernel.perf_event_max_sample_rate=%" PRIu64,
                 most, wished);
}

// There is always an event that is sampled: it is what shows a thread at work.
static void choose_events(struct planning *planning)
{
    struct plan *plan = planning->plan;
    const struct host *host = planning->host;
    vector_each (list, &planning->wishes->events.list) {
        add_events(planning, *list);
        text_format(&plan->summary, "%s%s", plan->summary.length ? ", " : "", *list);
    }
    if (!planning->kinds.has_sampled) {
        static const char *const clocks[2][2] = {{"cpu-clock:u", "cpu-clock"},
                                                 {"cycles:u", "cycles"}};
        const char *clock = clocks[host->has_cycles][host->samples_kernel];
        add_events(planning, clock);
        text_format(&plan->summary, "%s%s", plan->summary.length ? ", " : "", clock);
    }
    text_format(&plan->summary, " at %" PRIu64 " Hz", planning->frequency);
    if (!host->samples_kernel)
        add_word(plan, &plan->remarks,
                 "time in the kernel is not sampled, as kernel.perf_event_paranoid is %" PRId64
                 "; for that run as root, or: sudo sysctl kernel.perf_event_paranoid=1",
                 host->paranoid);
    else if (!host->names_kernel)
        add_word(plan, &plan->remarks,
                 "the kernel's frames will have no names; for those: sudo sysctl "
                 "kernel.kptr_restrict=0");
}

static void add_waits(struct planning *planning)
{
    struct plan *plan = planning->plan;
    const struct host *host = planning->host;
    add_option(plan, "--switch-events", NULL);
    text_append_string(&plan->summary, ", waits");
    if (host->has_tracepoints) {
        add_events(planning, "sched:sched_switch");
        add_events(planning, "sched:sched_waking");
        return;
    }
    if (host->samples_kernel)
        add_events(planning, "context-switches");
    add_word(plan, &plan->remarks, "the waits will have no %sstates and no wakers: %s",
             host->samples_kernel ? "" : "stacks, no ", host_tracing_remedy(host));
}

// A span has the stack of its start, so its end needs none.
static bool add_spans(struct planning *planning, const char *program,
                      const struct symbol_search *search, const char *group, struct error *err)
{
    struct plan *plan = planning->plan;
    const struct wishes *wishes = planning->wishes;
    if (wishes->syscalls && !planning->host->has_tracepoints)
        return FAIL(err, ERROR_INPUT, "--syscalls needs tracepoints: %s",
                    host_tracing_remedy(planning->host));
    if (wishes->syscalls) {
        add_events(planning, "raw_syscalls:sys_enter");
        add_events(planning, "raw_syscalls:sys_exit/call-graph=no/");
        text_append_string(&plan->summary, ", system calls");
    }
    vector_each (typed, &wishes->traced.list) {
        if (!planning->host->can_probe)
            return FAIL(err, ERROR_INPUT, "--trace needs uprobes: %s",
                        host_tracing_remedy(planning->host));
        if (!traced_add(&plan->traced, *typed, program, search, err))
            return false;
    }
    vector_each (function, &plan->traced.functions) {
        planning->kinds.has_traced = true;
        add_option(plan, "-e", NULL);
        add_word(plan, &plan->perf, "%s:%s,%s:%s__return/call-graph=no/", group, function->event,
                 group, function->event);
        text_format(&plan->summary, ", %s as %s", function->label, function->event);
        if (function->may_throw && !function->exits.count)
            add_word(plan, &plan->remarks,
                     "warning: %s needs a return probe, so the program aborts if an exception "
                     "passes through it",
                     function->label);
    }
    return true;
}

static bool judge_program(const char *program, const struct symbol_search *search, bool *keeps,
                          struct error *err)
{
    struct binary binary;
    bool ok = program_load(&binary, program, search, err);
    *keeps = ok && program_keeps_frame_pointers(&binary);
    binary_deinit(&binary);
    return ok;
}

// Gives the size of the stack that a sample copies, or 0.
static uint64_t choose_stacks(struct planning *planning, bool keeps_frame_pointers)
{
    struct plan *plan = planning->plan;
    const char *mode = planning->wishes->call_graph;
    if (!mode)
        mode = keeps_frame_pointers ? "fp" : "dwarf";
    uint64_t size = planning->kinds.has_traced ? TRACED_STACK_SIZE : SAMPLED_STACK_SIZE;
    add_option(plan, "--call-graph", NULL);
    if (strcmp(mode, "dwarf") == 0)
        add_word(plan, &plan->perf, "dwarf,%" PRIu64, size);
    else
        add_word(plan, &plan->perf, "%s", mode);
    if (!planning->host->samples_kernel) // else newer kernels refuse the event, even with :u
        add_option(plan, "--user-callchains", NULL);
    bool unwinds = has_prefix(mode, "dwarf");
    text_format(&plan->summary, ", stacks by %s",
                unwinds                  ? "DWARF"
                : has_prefix(mode, "fp") ? "frame pointers"
                                         : mode);
    return !unwinds                     ? 0
           : has_prefix(mode, "dwarf,") ? strtoull(mode + strlen("dwarf,"), NULL, 0)
                                        : size;
}

// It holds half a second of samples, or a long burst of tracepoints. perf takes a power of two.
static void choose_buffer(struct planning *planning, uint64_t stack_size)
{
    uint64_t samples = planning->kinds.has_traced ? TRACED_SAMPLES : 0;
    samples = max_u64(samples, planning->frequency / 2);
    uint64_t wanted = samples * (CHAIN_SAMPLE_SIZE + min_u64(stack_size, UINT16_MAX));
    uint64_t size = LEAST_BUFFER;
    while (size < min_u64(wanted, MOST_BUFFER) * 3 / 4)
        size *= 2;
    while (size > max_u64(planning->host->most_buffer, 4096))
        size /= 2;
    add_option(planning->plan, "-m", NULL);
    add_word(planning->plan, &planning->plan->perf, "%" PRIu64 "K", size / 1024);
}

bool plan_make(struct plan *plan, const struct wishes *wishes, const struct host *host,
               const struct symbol_search *search, const char *probe_group, struct error *err)
{
    struct planning planning = {.plan = plan, .wishes = wishes, .host = host};
    plan->wishes = wishes;
    const char *program = wishes->pid ? arena_format(&plan->strings, "/proc/%d/exe", wishes->pid)
                                      : program_find(*wishes->command, &plan->strings);
    if (!program)
        return wishes->pid ? fail_no_memory(err)
                           : FAIL(err, ERROR_INPUT,
                                  "%s: no such program or, if it is a script, no such interpreter",
                                  *wishes->command);
    if (!program_find("perf", &plan->strings))
        return FAIL(err, ERROR_INPUT,
                    "perf is not installed, or not on PATH; it is in the package linux-perf on "
                    "Debian, linux-tools-generic on Ubuntu and perf on Fedora");
    add_option(plan, "perf", "record");
    choose_frequency(&planning);
    choose_events(&planning);
    if (wishes->waits)
        add_waits(&planning);
    bool keeps_frame_pointers = false;
    if (!add_spans(&planning, program, search, probe_group, err) ||
        (!wishes->call_graph && !judge_program(program, search, &keeps_frame_pointers, err)))
        return false;
    uint64_t stack_size = choose_stacks(&planning, keeps_frame_pointers);
    choose_buffer(&planning, stack_size);
    add_option(plan, "-k", "mono"); // which gives the wall clock, and a jitdump's times
    add_option(plan, "--sample-cpu", NULL);
    if (host->has_build_ids)
        add_option(plan, "--buildid-mmap", NULL);
    if (!wishes->pid)
        plan->out_of_memory |= !runtime_settings(stack_size, &plan->strings, plan->settings);
    return !(plan->out_of_memory || plan->summary.failed) || fail_no_memory(err);
}

void plan_deinit(struct plan *plan)
{
    vector_free(&plan->perf.list);
    vector_free(&plan->remarks.list);
    traced_deinit(&plan->traced);
    text_deinit(&plan->summary);
    arena_deinit(&plan->strings);
}

void append_for_shell(struct text *line, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";
    const char *quote = *word && !word[strspn(word, plain)] ? "" : "'";
    text_append_string(line, quote);
    for (; *word; word++)
        text_append(line, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    text_append_string(line, quote);
}

static void append_words(struct text *line, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count && words[i]; i++) {
        text_append_string(line, line->length ? " " : "");
        append_for_shell(line, words[i]);
    }
}

void plan_append_command(const struct plan *plan, const char *output, struct text *line)
{
    const struct wishes *wishes = plan->wishes;
    append_words(line, plan->perf.list.items, plan->perf.list.count);
    append_words(line, (const char *[]){"-o", output}, 2);
    if (wishes->pid)
        text_format(line, " -p %d", wishes->pid);
    if (wishes->pid && wishes->duration)
        text_format(line, " -- sleep %.9g", (double)wishes->duration / 1e9);
    if (!wishes->pid) {
        text_append_string(line, " --");
        append_words(line, (const char *const *)wishes->command, SIZE_MAX);
    }
}
