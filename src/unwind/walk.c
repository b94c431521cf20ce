// A walk needs no limit on its depth: sp rises with every step but the one out of an interrupted
// frame, and the walk ends once it has left the copy.
#include "unwind/walk.h"

#include "base/containers/memory.h"
#include "unwind/bare_step.h"
#include "unwind/call_site.h"
#include "unwind/cfi_step.h"

enum {
    READ_AHEAD = 1024,
    MOST_STRAY_STEPS = 3, // that a walk makes beyond the start of a fiber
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
    return frame_sp(frame) - frame->stack_start <= cursor_left(&frame->stack);
}

// Each read of the copy depends on the one before, and the copy is seldom in the CPU's cache.
// Returns how far it has been asked for.
static inline size_t prefetch_copy(const struct cpu_frame *frame, size_t done)
{
    uint64_t wanted = frame_sp(frame) - frame->stack_start + READ_AHEAD;
    for (wanted = min_u64(wanted, cursor_left(&frame->stack)); done < wanted; done += CACHE_LINE)
        prefetch(frame->stack.at + done);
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
