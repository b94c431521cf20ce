// A walk needs no limit on its depth: sp rises with every step but the one out of an interrupted
// frame, and the walk ends once it has left the copy.
#include "unwind/walk.h"

#include "base/containers/memory.h"
#include "unwind/bare_step.h"
#include "unwind/call_site.h"
#include "unwind/cfi_step.h"
#include "unwind/file_code.h"
#include "unwind/footing.h"

enum {
    READ_AHEAD = 1024,
    MOST_STRAY_STEPS = 3, // that a walk makes beyond the start of a fiber
    MOST_WORDS_ABOVE_ZERO = 128,
};

// A signature takes the bits above the address space, whose size the recording does not state. It
// is at least what holds the highest mapping.
static uint64_t unsigned_address_mask(const struct address_space *space, uint64_t sp)
{
    uint64_t mask = UINT64_MAX >> __builtin_clzll(sp | 1);
    while (mask != UINT64_MAX && range_map_next(&space->maps, mask + 1))
        mask = mask << 1 | 1;
    return mask;
}

static bool is_in_copy(const struct cpu_frame *frame)
{
    return frame_sp(frame) - frame->stack_start <= stack_copy_size(frame->stack);
}

// Each read of the copy depends on the one before, and the copy is seldom in the CPU's cache.
// Returns how far it has been asked for.
static inline size_t prefetch_copy(const struct cpu_frame *frame, size_t done)
{
    uint64_t wanted = frame_sp(frame) - frame->stack_start + READ_AHEAD;
    for (wanted = min_u64(wanted, cursor_left(&frame->stack->bytes)); done < wanted;
         done += CACHE_LINE)
        prefetch(frame->stack->bytes.at + done);
    return done;
}

static inline enum step step_out(struct walk *walk, struct cpu_frame *frame,
                                 const struct rule *rule, struct rule_finder *finder)
{
    if (UNLIKELY(rule->kind == RULE_OUTERMOST))
        return STEP_OUTERMOST;
    if (UNLIKELY(!is_in_copy(frame)))
        return STEP_PAST_COPY;
    if (LIKELY(rule->kind == RULE_CFI || rule->kind == RULE_SIGNAL))
        return cfi_step(frame, rule);
    walk->lacking = walk->addresses.items[walk->addresses.count - 1];
    return bare_step(frame, rule->kind, finder);
}

// Judges a step that led from a frame with `old_sp` to `frame`.
static inline enum step check_progress(const struct cpu_frame *frame, uint64_t old_sp,
                                       bool was_interrupted)
{
    uint64_t sp = frame_sp(frame);
    if (UNLIKELY(frame->interrupted))
        return sp > old_sp && sp - old_sp < MAX_SIGNAL_FRAME_SIZE ? STEP_DONE : STEP_OTHER_STACK;
    if (UNLIKELY(!frame_pc(frame)))
        return STEP_OUTERMOST;
    return sp > old_sp || (sp == old_sp && was_interrupted) ? STEP_DONE : STEP_INVALID;
}

static bool follows_call(struct rule_finder *finder, uint64_t word)
{
    struct location place = rule_finder_locate(finder, word);
    uint64_t target;
    return place.dso && rule_finder_find(finder, word - 1)->kind == RULE_CFI &&
           call_site_before(place.dso->binary.code, place.address, &target) != CALL_SITE_NONE;
}

// A fiber may start with a zero for its return address. A wrong rule reads one by accident: its
// function can return, and the stack goes on above.
static bool is_stray_zero(const struct walk *walk, const struct cpu_frame *frame,
                          struct rule_finder *finder)
{
    uint64_t word, sp = frame_sp(frame);
    for (size_t i = 0; i < MOST_WORDS_ABOVE_ZERO &&
                       frame_read_word(frame, sp + i * frame->cpu->word_size, &word) == STEP_DONE;
         i++)
        if (follows_call(finder, word & frame->address_mask)) {
            struct location last =
                rule_finder_locate(finder, walk->addresses.items[walk->addresses.count - 1]);
            struct file_code *code = file_code_of(finder, last.dso);
            return !code || may_return(code, last.address);
        }
    return false;
}

// Whether a call of the function at `entry` may be running at `address`.
static bool may_have_led_to(struct rule_finder *finder, uint64_t entry, uint64_t address)
{
    struct location from = rule_finder_locate(finder, entry),
                    to = rule_finder_locate(finder, address);
    struct file_code *code = file_code_of(finder, from.dso);
    if (!code || (from.dso == to.dso && file_code_function(code, to.address).start == from.address))
        return code;
    const struct outline *outline = code->is_x86 ? file_code_outline(code, from.address) : NULL;
    for (size_t i = 0; outline && i < outline->link_count; i++)
        if (code_link_is_jump(&outline->links[i]))
            return true;
    return outline && outline->has_computed_jump;
}

// Puts the real return address in the place of a probe's.
static bool pass_probe(struct walk *walk, struct cpu_frame *frame, struct rule_finder *finder)
{
    const struct probed_return *call = probed_calls_find(walk->probed, frame_sp(frame));
    if (!call ||
        !may_have_led_to(finder, call->entry, walk->addresses.items[walk->addresses.count - 1]))
        return false;
    frame_set(frame, frame->cpu->pc, call->return_address & frame->address_mask);
    return !dso_is_probe_page(rule_finder_locate(finder, frame_pc(frame)).dso);
}

// Gives the last rule.
static const struct rule *follow_rules(struct walk *walk, struct cpu_frame *frame,
                                       struct rule_finder *finder)
{
    for (size_t prefetched = 0;;) {
        prefetched = prefetch_copy(frame, prefetched);
        bool interrupted = frame->interrupted;
        uint64_t pc = frame_pc(frame), sp = frame_sp(frame);
        uint64_t address = interrupted ? pc : pc - 1;
        const struct rule *rule = rule_finder_find(finder, address);
        if (UNLIKELY(rule->kind != RULE_CFI && !interrupted) &&
            dso_is_probe_page(rule_finder_locate(finder, pc).dso)) {
            if (pass_probe(walk, frame, finder))
                continue;
            walk->end = STEP_PROBED;
            return rule_of_kind(RULE_NOT_CODE);
        }
        if (UNLIKELY(rule->kind == RULE_NOT_CODE && !interrupted)) {
            walk->end = STEP_INVALID;
            return rule;
        }
        if (UNLIKELY(!vector_push(&walk->addresses, address))) {
            fail_no_memory(finder->err);
            finder->failed = true;
            return rule;
        }
        if (UNLIKELY(interrupted))
            walk->first_return = walk->addresses.count;
        if (UNLIKELY(walk->end == STEP_OTHER_STACK)) // the interrupted pc was still to be had
            return rule;

        walk->end = step_out(walk, frame, rule, finder);
        bool was_trampoline =
            walk->end == STEP_DONE ? frame->interrupted : rule->kind == RULE_SIGNAL;
        if (UNLIKELY(was_trampoline)) { // no call precedes its address
            walk->addresses.items[walk->addresses.count - 1] = pc;
            walk->first_return = walk->addresses.count;
        }
        if (walk->end != STEP_DONE)
            return rule;
        walk->end = check_progress(frame, sp, interrupted);
        if (UNLIKELY(walk->end == STEP_OUTERMOST) && is_stray_zero(walk, frame, finder))
            walk->end = STEP_INVALID;
        if (walk->end != STEP_DONE && walk->end != STEP_OTHER_STACK)
            return rule;
    }
}

// makecontext and its kin start a stack with a return address that no call left: the first byte of
// a function. A signal trampoline's is one too, but leads on.
static bool starts_fiber(struct rule_finder *finder, uint64_t return_address)
{
    struct location place = rule_finder_locate(finder, return_address);
    uint64_t target, address;
    if (!place.dso || place.dso->kind != DSO_FILE ||
        rule_finder_find(finder, return_address)->kind == RULE_SIGNAL ||
        call_site_before(place.dso->binary.code, place.address, &target) != CALL_SITE_NONE ||
        !binary_address_of(&place.dso->binary, place.address, &address))
        return false;
    struct file_rules *rules = rule_finder_file(finder, place.dso, finder->err);
    struct entry_bounds bounds;
    if (rules && file_cfi_entry(rules->cfi, address, &bounds))
        return bounds.start == address;
    finder->failed = true;
    return fail_no_memory(finder->err);
}

// Such an address is taken for one in whatever precedes it, which soon ends the walk. So it is
// sought only then, and costs other stacks nothing.
static void end_at_fiber_start(struct walk *walk, struct rule_finder *finder)
{
    size_t count = walk->addresses.count;
    for (size_t i = count; i > walk->first_return && i + MOST_STRAY_STEPS > count; i--)
        if (starts_fiber(finder, walk->addresses.items[i - 1] + 1)) {
            walk->addresses.items[i - 1]++;
            walk->addresses.count = i;
            walk->end = STEP_OUTERMOST;
        }
}

void walk_from(struct walk *walk, struct cpu_frame *frame, struct rule_finder *finder)
{
    finder->cpu = frame->cpu;
    if (frame->cpu->signs_return_addresses)
        frame->address_mask &= unsigned_address_mask(finder->space, frame_sp(frame));
    walk->addresses.count = 0;
    walk->end = STEP_DONE;
    if (follow_rules(walk, frame, finder)->kind != RULE_OUTERMOST && !finder->failed)
        end_at_fiber_start(walk, finder);
}
