// The state of a walk: what is known of one frame's registers, and the copy of the stack.
#pragma once

#include "unwind/cpu.h"
#include "unwind/stack_copy.h"

// How a step to the caller, or a part of it, went.
enum step {
    STEP_DONE,
    STEP_OUTERMOST,   // there is no caller
    STEP_PAST_COPY,   // it needs stack bytes above those that were copied
    STEP_OTHER_STACK, // a signal handler ran on a stack of its own
    STEP_PROBED,      // a return probe has taken the return address
    STEP_NO_RULE,     // nothing tells where the caller is
    STEP_INVALID,     // the rule cannot be followed, or leads to no code
};

struct cpu_frame {
    const struct cpu *cpu;
    struct stack_copy *stack;
    uint64_t stack_start;  // the address of the copy's first byte
    uint64_t address_mask; // turns a saved return address into a plain one

    // The frame was stopped by the sample or by a signal, and not in a call: its pc is exact, and
    // it may not have saved its return address yet.
    bool interrupted;
    bool on_chain;       // it was reached through a frame record
    bool sp_is_estimate; // the true sp is this or higher
    uint64_t known;      // a bit for each valid entry of `registers`
    uint64_t registers[REGISTER_COUNT];
};

// Makes the leaf frame of a sample, without its `stack`. False if its pc or sp is not among the
// sampled registers.
bool frame_init(struct cpu_frame *frame, const struct cpu *cpu, const struct record *sample);

static inline bool frame_knows(const struct cpu_frame *frame, uint64_t number)
{
    return number < REGISTER_COUNT && frame->known >> number & 1;
}

static inline void frame_set(struct cpu_frame *frame, unsigned number, uint64_t value)
{
    frame->registers[number] = value & frame->cpu->word_mask;
    frame->known |= REGISTER_BIT(number);
}

static inline uint64_t frame_pc(const struct cpu_frame *frame)
{
    return frame->registers[frame->cpu->pc];
}

static inline uint64_t frame_sp(const struct cpu_frame *frame)
{
    return frame->registers[frame->cpu->sp];
}

// Becomes the calling frame, and forgets the registers that a call does not keep.
static inline void frame_return(struct cpu_frame *frame, uint64_t return_address, uint64_t sp)
{
    frame->known &= frame->cpu->tracked;
    frame_set(frame, frame->cpu->pc, return_address & frame->address_mask);
    frame_set(frame, frame->cpu->sp, sp);
    frame->interrupted = frame->on_chain = frame->sp_is_estimate = false;
}

// Reads a number of 1, 2, 4 or 8 bytes from the copy.
static inline enum step frame_read(const struct cpu_frame *frame, uint64_t address, size_t size,
                                   uint64_t *value)
{
    const uint64_t largest_stack = 64 << 20; // an address beyond it is taken for a stray one
    uint64_t offset = address - frame->stack_start;
    do {
        struct cursor stack = frame->stack->bytes;
        cursor_take(&stack, offset);
        *value = cursor_unsigned(&stack, size);
        if (LIKELY(!stack.overrun))
            return STEP_DONE;
    } while (stack_copy_reach(frame->stack, add_saturating(offset, size)));
    return offset < largest_stack ? STEP_PAST_COPY : STEP_INVALID;
}

static inline enum step frame_read_word(const struct cpu_frame *frame, uint64_t address,
                                        uint64_t *value)
{
    return frame_read(frame, address, frame->cpu->word_size, value);
}
