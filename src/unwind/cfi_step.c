#include "unwind/cfi_step.h"

// gcc does not say when an epilogue has restored a register. Its slot is then below sp or, if the
// slot is found by that very register, anywhere outside the frame, which reaches up to `end`.
static inline enum step read_saved(const struct cpu_frame *frame, const struct recovery *recovery,
                                   uint64_t address, uint64_t end, uint64_t *value)
{
    if (UNLIKELY(address < frame_sp(frame) || address >= end) &&
        frame_knows(frame, recovery->target)) {
        *value = frame->registers[recovery->target];
        return STEP_DONE;
    }
    return frame_read_word(frame, address, value);
}

static enum step recover_by_expression(const struct cpu_frame *frame,
                                       const struct recovery *recovery, uint64_t cfa,
                                       uint64_t *value)
{
    struct expression expression = {recovery->operations, recovery->operation_count};
    enum step outcome = expression_evaluate(expression, frame, cfa, value);
    if (outcome != STEP_DONE || recovery->method == RECOVER_FROM_EXPRESSION)
        return outcome;
    return read_saved(frame, recovery, *value, cfa, value);
}

static inline enum step recover(const struct cpu_frame *frame, const struct recovery *recovery,
                                uint64_t cfa, uint64_t *value)
{
    if (recovery->method == RECOVER_FROM_SLOT)
        return read_saved(frame, recovery, cfa + recovery->offset, UINT64_MAX, value);
    if (UNLIKELY(recovery->method != RECOVER_FROM_REGISTER))
        return recover_by_expression(frame, recovery, cfa, value);
    *value = frame->registers[recovery->base] + recovery->offset;
    return frame_knows(frame, recovery->base) ? STEP_DONE : STEP_INVALID;
}

// For a frame whose sp is not known. If the rule saves a frame record, then fp points at that.
static enum step find_cfa_by_record(const struct cpu_frame *frame, const struct rule *rule,
                                    uint64_t *cfa)
{
    const struct cpu *cpu = frame->cpu;
    if (rule->return_address.method != RECOVER_FROM_SLOT || !frame_knows(frame, cpu->fp))
        return STEP_NO_RULE;
    for (size_t i = 0; i < rule->restore_count; i++) {
        const struct recovery *saved = &rule->restores[i];
        if (saved->target == cpu->fp && saved->method == RECOVER_FROM_SLOT &&
            (int64_t)saved->offset + cpu->word_size == rule->return_address.offset) {
            *cfa = frame->registers[cpu->fp] - saved->offset;
            return STEP_DONE;
        }
    }
    return STEP_NO_RULE;
}

// The canonical frame address: the caller's sp before the call.
static enum step find_cfa(const struct cpu_frame *frame, const struct rule *rule, uint64_t *cfa)
{
    if (UNLIKELY(frame->sp_is_estimate) &&
        (rule->cfa.method != RECOVER_FROM_REGISTER || rule->cfa.base == frame->cpu->sp))
        return find_cfa_by_record(frame, rule, cfa);
    return recover(frame, &rule->cfa, 0, cfa);
}

enum step cfi_step(struct cpu_frame *frame, const struct rule *rule)
{
    uint64_t cfa, return_address;
    enum step outcome = find_cfa(frame, rule, &cfa);
    if (outcome == STEP_DONE)
        outcome = recover(frame, &rule->return_address, cfa, &return_address);
    if (UNLIKELY(outcome != STEP_DONE))
        return outcome;

    // Every rule speaks of this frame's values, so none changes before all are read.
    uint64_t values[REGISTER_COUNT];
    uint64_t lost = 0;
    for (size_t i = 0; i < rule->restore_count; i++)
        if (UNLIKELY(recover(frame, &rule->restores[i], cfa, &values[i]) != STEP_DONE))
            lost |= REGISTER_BIT(rule->restores[i].target);

    frame_return(frame, return_address, cfa);
    for (size_t i = 0; i < rule->restore_count; i++)
        frame_set(frame, rule->restores[i].target, values[i]);
    frame->known &= ~lost;
    frame->interrupted = rule->kind == RULE_SIGNAL;
    return STEP_DONE;
}
