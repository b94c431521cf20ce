#include "unwind/signal_step.h"

static bool read_saved_registers(const struct cpu_frame *frame, uint64_t address,
                                 struct cpu_frame *saved)
{
    const struct cpu *cpu = frame->cpu;
    for (size_t i = 0; i < cpu->signal.slot_count; i++) {
        uint8_t number = cpu->signal.order ? cpu->signal.order[i] : (uint8_t)i;
        uint64_t value;
        if (frame_read_word(frame, address + i * cpu->word_size, &value) != STEP_DONE)
            return false;
        if (number != NO_REGISTER)
            frame_set(saved, number, value);
    }
    return true;
}

// A handler starts with the interrupted frame pointer or, where there is a link register, with one
// to a record of the interrupted fp and link.
static bool agrees_with_frame_pointer(const struct cpu_frame *frame, const struct cpu_frame *saved)
{
    const struct cpu *cpu = frame->cpu;
    uint64_t fp = frame->registers[cpu->fp], caller_fp, link;
    if (cpu->link == NO_REGISTER)
        return saved->registers[cpu->fp] == fp;
    return frame_read_word(frame, fp, &caller_fp) == STEP_DONE &&
           frame_read_word(frame, fp + cpu->word_size, &link) == STEP_DONE &&
           saved->registers[cpu->fp] == caller_fp && saved->registers[cpu->link] == link;
}

bool signal_step(struct cpu_frame *frame, struct rule_finder *finder)
{
    const struct cpu *cpu = frame->cpu;
    const struct signal_layout *layout = &cpu->signal;
    if (!frame_knows(frame, cpu->fp))
        return false;
    // Where sp is not known, the record is: it tops a signal frame, and most have the least size.
    uint64_t start =
        frame->sp_is_estimate ? frame->registers[cpu->fp] - layout->least_size : frame_sp(frame);
    for (size_t i = 0; i < layout->place_count; i++) {
        struct cpu_frame saved = *frame;
        if (!read_saved_registers(frame, start + layout->places[i], &saved) ||
            !agrees_with_frame_pointer(frame, &saved))
            continue;
        uint64_t size = frame_sp(&saved) - start;
        if (size < layout->least_size || size >= MAX_SIGNAL_FRAME_SIZE ||
            rule_finder_find(finder, frame_pc(&saved))->kind == RULE_NOT_CODE)
            continue;
        *frame = saved;
        frame->interrupted = true;
        frame->on_chain = frame->sp_is_estimate = false;
        return true;
    }
    return false;
}
