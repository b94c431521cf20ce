#include "unwind/frame.h"

static void load_run(struct cpu_frame *frame, struct register_run run, uint64_t mask,
                     struct words values)
{
    size_t index = (size_t)__builtin_popcountll(mask & (REGISTER_BIT(run.bit) - 1));
    for (unsigned i = 0; i < run.count; i++)
        if (mask >> (run.bit + i) & 1)
            frame_set(frame, run.number + i, words_at(values, index++));
}

bool frame_init(struct cpu_frame *frame, const struct cpu *cpu, const struct record *sample)
{
    const struct sample_extras *extras = sample->sample.extras;
    *frame = (struct cpu_frame){.cpu = cpu, .address_mask = ~cpu->mode_bits, .interrupted = true};
    for (size_t i = 0; i < COUNT_OF(cpu->sampled) && cpu->sampled[i].count; i++)
        load_run(frame, cpu->sampled[i], sample->event->sample_regs_user,
                 extras->user_registers.values);
    frame->registers[cpu->pc] &= frame->address_mask;

    frame->stack_start = frame_sp(frame);
    return frame_knows(frame, cpu->pc) && frame_knows(frame, cpu->sp);
}
