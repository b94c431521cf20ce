// Chooses the CPU for a sample, has its stack walked, and accounts for how the walk ended.
#include "unwind/unwinder.h"

#include "unwind/causes.h"
#include "unwind/file_code.h"
#include "unwind/walk.h"

#include <linux/perf_event.h>

enum {
    // A record is at most 64 KiB, so the kernel cuts the largest copies by the other fields' size.
    MAX_OTHER_FIELDS_SIZE = 4096,
};

struct unwinder {
    enum architecture architecture;
    struct walk walk;
    struct causes causes;
    struct probed_returns probed;
    struct rule_finder finder;
    struct stack_copy stack;
};

struct unwinder *unwinder_create(enum architecture architecture, struct dso_set *dsos,
                                 struct error *err)
{
    struct unwinder *unwinder = calloc(1, sizeof *unwinder);
    if (!unwinder)
        return null_for_no_memory(err);
    unwinder->architecture = architecture;
    unwinder->finder.dsos = dsos;
    return unwinder;
}

void unwinder_destroy(struct unwinder *unwinder)
{
    if (!unwinder)
        return;
    vector_free(&unwinder->walk.addresses);
    probed_returns_deinit(&unwinder->probed);
    causes_deinit(&unwinder->causes);
    rule_finder_deinit(&unwinder->finder);
    free(unwinder);
}

// Whether the register that is this CPU's pc points into a file that was built for it.
static bool runs_code_for(const struct cpu *cpu, const struct record *record,
                          struct rule_finder *finder)
{
    struct cpu_frame frame;
    if (!frame_init(&frame, cpu, record))
        return false;
    struct location place;
    finder->failed |= !address_space_locate(finder->space, frame_pc(&frame), &place, finder->err);
    const struct dso *dso = place.dso;
    return dso && dso->binary.code && dso->binary.code->header.e_machine == cpu->elf_machine;
}

// For a recording that does not state it, as when the recorder was killed.
static enum architecture infer_architecture(const struct record *record, struct rule_finder *finder)
{
    const struct cpu *cpu;
    for (size_t i = 0; (cpu = cpu_at(i)); i++)
        if (cpu->telling_mask && cpu->telling_mask == record->event->sample_regs_user)
            return cpu->architecture;
    for (size_t i = 0; (cpu = cpu_at(i)); i++)
        if (runs_code_for(cpu, record, finder))
            return cpu->architecture;
    return ARCHITECTURE_UNKNOWN;
}

// False if the registers cannot be used.
static bool start_walk(struct unwinder *unwinder, struct cpu_frame *leaf, const struct cpu *cpu,
                       const struct record *record)
{
    if (!cpu || !frame_init(leaf, cpu, record))
        return false;
    leaf->stack = &unwinder->stack;
    stack_copy_open(leaf->stack, record->sample.extras, unwinder->finder.err);
    return true;
}

static void count_short_copy(struct unwinder *unwinder, const struct record *record,
                             const struct cpu_frame *frame)
{
    uint64_t requested = record->event->sample_stack_user;
    if (stack_copy_size(frame->stack) <
        min_u64(requested, MAX_STACK_COPY - MAX_OTHER_FIELDS_SIZE)) {
        unwinder->causes.counts[CAUSE_FAILED_COPY]++;
        return;
    }
    const struct range *map = range_map_find(&unwinder->finder.space->maps, frame->stack_start);
    causes_add_small_copy(&unwinder->causes, requested, map ? map->end - frame->stack_start : 0);
}

bool unwinder_count_cut(struct unwinder *unwinder, const struct record *record,
                        const struct address_space *space, struct walk_end ending,
                        struct error *err)
{
    struct causes *causes = &unwinder->causes;
    enum step end = ending.step;
    const struct cpu *cpu =
        cpu_for_task(unwinder->architecture, record->sample.extras->user_registers.abi);
    struct rule_finder *finder = unwinder_finder(unwinder, space, err);
    struct cpu_frame leaf;
    if (!start_walk(unwinder, &leaf, cpu, record)) {
        causes->counts[cpu ? CAUSE_REGISTERS : CAUSE_ARCHITECTURE]++;
    } else if (end == STEP_PAST_COPY || !stack_copy_size(leaf.stack)) {
        count_short_copy(unwinder, record, &leaf);
    } else if (end == STEP_PROBED) {
        causes->counts[CAUSE_RETURN_PROBE]++;
    } else if (end == STEP_NO_RULE) {
        struct dso *dso = rule_finder_locate(finder, ending.lacking).dso;
        if (dso && dso->kind != DSO_MEMORY)
            return dso_load(finder->dsos, dso, err) &&
                   (causes_add_lacking(causes, dso, space->runtime) || fail_no_memory(err));
        causes->counts[CAUSE_UNMAPPED]++;
    } else if (end == STEP_INVALID && !frame_knows(&leaf, cpu->fp)) {
        // With --user-regs, perf adds only the pc and sp to the registers that were asked for.
        causes->counts[CAUSE_REGISTERS]++;
    } else {
        causes->counts[end == STEP_OTHER_STACK ? CAUSE_OTHER_STACK : CAUSE_INVALID_RULE]++;
    }
    return true;
}

// For registers that cannot be used. The sample's own address is its leaf, unless the kernel's.
static struct unwound_stack leaf_alone(const struct record *record)
{
    bool in_user_code = mode_is_user(record->mode);
    return (struct unwound_stack){&record->sample.ip, in_user_code, .truncated = true};
}

// In the middle of exec the registers are still the old program's, whose stack and maps are gone.
static bool is_left_from_before_exec(const struct record *record, const struct cpu_frame *frame,
                                     const struct rule_finder *finder)
{
    return !stack_copy_size(frame->stack) && record->mode == MODE_KERNEL &&
           !rule_finder_locate(finder, frame_pc(frame)).dso;
}

// For a probe's sample. Unless every hit is recorded, an entry may be that of an earlier call.
static void note_probe(struct unwinder *unwinder, const struct record *record,
                       const struct cpu_frame *frame)
{
    struct rule_finder *finder = &unwinder->finder;
    const struct cpu *cpu = frame->cpu;
    bool is_pushed = cpu->link == NO_REGISTER;
    struct probed_return call = {.cfa = frame_sp(frame) + (is_pushed ? cpu->word_size : 0),
                                 .entry = frame_pc(frame)};
    struct location at = rule_finder_locate(finder, call.entry);
    struct file_code *code = file_code_of(finder, at.dso);
    bool is_entry = code && file_code_function(code, at.address).start == at.address;
    probed_calls_end(probed_returns_of(&unwinder->probed, record->tid), frame_sp(frame) - is_entry);
    if (!is_entry || record->event->uses_frequency || record->event->sample_period > 1)
        return;
    if (is_pushed)
        frame_read_word(frame, frame_sp(frame), &call.return_address);
    else if (frame_knows(frame, cpu->link))
        call.return_address = frame->registers[cpu->link];
    if (call.return_address &&
        !dso_is_probe_page(rule_finder_locate(finder, call.return_address).dso) &&
        !probed_returns_add(&unwinder->probed, record->tid, call))
        finder->failed = !fail_no_memory(finder->err);
}

void unwinder_forget_probes(struct unwinder *unwinder)
{
    probed_returns_deinit(&unwinder->probed);
}

struct rule_finder *unwinder_finder(struct unwinder *unwinder, const struct address_space *space,
                                    struct error *err)
{
    struct rule_finder *finder = &unwinder->finder;
    finder->space = space;
    finder->err = err;
    finder->failed = false;
    return finder;
}

bool unwinder_unwind(struct unwinder *unwinder, const struct record *record,
                     const struct address_space *space, struct unwound_stack *stack,
                     struct error *err)
{
    *stack = (struct unwound_stack){0};
    uint64_t abi = record->sample.extras->user_registers.abi;
    if (!abi)
        return true;

    struct rule_finder *finder = unwinder_finder(unwinder, space, err);
    if (unwinder->architecture == ARCHITECTURE_UNKNOWN)
        unwinder->architecture = infer_architecture(record, finder);
    const struct cpu *cpu = cpu_for_task(unwinder->architecture, abi);
    struct cpu_frame frame;
    if (!start_walk(unwinder, &frame, cpu, record)) {
        *stack = leaf_alone(record);
        return !finder->failed;
    }

    struct walk *walk = &unwinder->walk;
    if (UNLIKELY(is_sample_of_user_probe(record)))
        note_probe(unwinder, record, &frame);
    walk->probed = probed_returns_of(&unwinder->probed, record->tid);
    walk_from(walk, &frame, finder);
    if (finder->failed || unwinder->stack.failed)
        return false;
    if (UNLIKELY(is_left_from_before_exec(record, &frame, finder)))
        walk->addresses.count = 0;
    *stack = (struct unwound_stack){walk->addresses.items, walk->addresses.count,
                                    .truncated = walk->end != STEP_OUTERMOST,
                                    .end = {walk->end, walk->lacking}};
    return true;
}

bool unwinder_function_bounds(struct unwinder *unwinder, struct dso *dso, uint64_t offset,
                              uint64_t *start, uint64_t *end, struct error *err)
{
    *start = *end = 0;
    if (dso->kind != DSO_FILE)
        return true;
    struct file_rules *rules = rule_finder_file(&unwinder->finder, dso, err);
    if (!rules)
        return false;
    struct entry_bounds bounds;
    if (!file_cfi_function(rules->cfi, offset, &bounds))
        return fail_no_memory(err);
    *start = bounds.start;
    *end = bounds.end;
    return true;
}

bool unwinder_frame_shape(struct unwinder *unwinder, struct dso *dso, uint64_t offset,
                          struct frame_shape *shape, struct error *err)
{
    *shape = (struct frame_shape){0};
    uint64_t address;
    if (dso->kind != DSO_FILE || !binary_address_of(&dso->binary, offset, &address))
        return true;
    struct file_rules *rules = rule_finder_file(&unwinder->finder, dso, err);
    return rules && (frame_shape_at(rules->cfi, address, shape) || fail_no_memory(err));
}

void unwinder_report(const struct unwinder *unwinder, struct diagnostics *diagnostics)
{
    causes_report(&unwinder->causes, diagnostics);
}
