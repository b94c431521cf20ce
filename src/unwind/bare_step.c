// Code is free to keep anything in the frame pointer, so each convention is taken only on evidence,
// and a step that would have to guess is not made.
#include "unwind/bare_step.h"

#include "unwind/call_site.h"
#include "unwind/signal_step.h"

enum {
    STUB_MAX_PUSHES = 2, // a lazy PLT pushes the function's index and the file's handle
    MAX_UNNAMED_LEAF_SIZE = 256,
};

static bool returns_to_code(const struct cpu_frame *frame, struct rule_finder *finder,
                            uint64_t word)
{
    return rule_finder_find(finder, (word & frame->address_mask) - 1)->kind != RULE_NOT_CODE;
}

static enum step leave_stub(struct cpu_frame *frame, struct rule_finder *finder)
{
    const struct cpu *cpu = frame->cpu;
    uint64_t sp = frame_sp(frame);
    if (frame_knows(frame, cpu->link)) {
        frame_return(frame, frame->registers[cpu->link], sp);
        return STEP_DONE;
    }
    for (int pushes = 0; cpu->link == NO_REGISTER && pushes <= STUB_MAX_PUSHES; pushes++) {
        uint64_t word;
        enum step outcome = frame_read_word(frame, sp, &word);
        if (outcome != STEP_DONE)
            return outcome;
        sp += cpu->word_size;
        if (returns_to_code(frame, finder, word)) {
            frame_return(frame, word, sp);
            return STEP_DONE;
        }
    }
    return STEP_NO_RULE;
}

// Whether the instruction before `return_address` is an x86 call of the function that holds `pc`.
static bool follows_call_into(const struct rule_finder *finder, uint64_t return_address,
                              uint64_t pc)
{
    struct location call = rule_finder_locate(finder, return_address - 1);
    struct location callee = rule_finder_locate(finder, pc);
    uint64_t target;
    if (!call.dso || call.dso != callee.dso ||
        call_site_before(call.dso->binary.code, call.address + 1, &target) != CALL_SITE_DIRECT)
        return false;
    uint64_t distance = callee.address - target;
    const struct symbol *symbol = symbol_table_find(&callee.dso->binary.table, callee.address);
    return symbol ? distance == callee.address - symbol->start : distance < MAX_UNNAMED_LEAF_SIZE;
}

// A leaf that has pushed nothing, such as the thunk by which i386 code finds its own address.
static bool leave_frameless(struct cpu_frame *frame, const struct rule_finder *finder)
{
    uint64_t word;
    if (frame->cpu->link != NO_REGISTER || !frame->interrupted ||
        frame_read_word(frame, frame_sp(frame), &word) != STEP_DONE ||
        !follows_call_into(finder, word, frame_pc(frame)))
        return false;
    frame_return(frame, word, frame_sp(frame) + frame->cpu->word_size);
    return true;
}

// What a frame pointer points at.
struct frame_record {
    uint64_t address;
    uint64_t caller_fp, return_address;
};

static enum step read_record(const struct cpu_frame *frame, struct frame_record *record)
{
    const struct cpu *cpu = frame->cpu;
    *record = (struct frame_record){.address = frame->registers[cpu->fp]};
    if (!frame_knows(frame, cpu->fp) || record->address < frame_sp(frame) ||
        record->address % cpu->word_size)
        return STEP_NO_RULE;
    enum step outcome = frame_read_word(frame, record->address, &record->caller_fp);
    if (outcome == STEP_DONE)
        outcome = frame_read_word(frame, record->address + cpu->word_size, &record->return_address);
    return outcome == STEP_INVALID ? STEP_NO_RULE : outcome;
}

static bool are_in_different_functions(const struct rule_finder *finder, uint64_t a, uint64_t b)
{
    struct location first = rule_finder_locate(finder, a), second = rule_finder_locate(finder, b);
    if (!first.dso || first.dso != second.dso)
        return true;
    const struct symbol_table *table = &first.dso->binary.table;
    return symbol_table_find(table, first.address) != symbol_table_find(table, second.address);
}

// A function that has made a call has an address of its own in the link register. Any other
// address is its caller's, and unless the record has the same, the function has saved no record.
static bool leave_by_link(struct cpu_frame *frame, const struct frame_record *record,
                          struct rule_finder *finder)
{
    if (!frame_knows(frame, frame->cpu->link))
        return false;
    uint64_t link = frame->registers[frame->cpu->link] & frame->address_mask;
    if (link == (record->return_address & frame->address_mask) ||
        !returns_to_code(frame, finder, link) ||
        !are_in_different_functions(finder, frame_pc(frame), link - 1))
        return false;
    frame_return(frame, link, frame_sp(frame));
    frame->sp_is_estimate = true;
    return true;
}

// Code without frame pointers leaves that of some outer frame in place, and following it would
// drop the frames between. Where calls push, those leave a return address into another file.
static bool skips_frames(const struct cpu_frame *frame, const struct frame_record *record,
                         struct rule_finder *finder)
{
    if (frame->cpu->link != NO_REGISTER)
        return false;
    const struct dso *own = rule_finder_locate(finder, frame_pc(frame)).dso;
    for (uint64_t at = frame_sp(frame); at < record->address; at += frame->cpu->word_size) {
        uint64_t word;
        frame_read_word(frame, at, &word);
        const struct dso *other = rule_finder_locate(finder, word).dso;
        if (other && other != own && returns_to_code(frame, finder, word))
            return true;
    }
    return false;
}

static enum step leave_by_record(struct cpu_frame *frame, const struct frame_record *record,
                                 enum rule_kind kind, struct rule_finder *finder)
{
    const struct cpu *cpu = frame->cpu;
    if (!returns_to_code(frame, finder, record->return_address) ||
        (kind == RULE_NO_FILE && skips_frames(frame, record, finder)))
        return STEP_NO_RULE;
    frame_return(frame, record->return_address, record->address + 2 * cpu->word_size);
    frame->known &= REGISTER_BIT(cpu->pc) | REGISTER_BIT(cpu->sp);
    frame_set(frame, cpu->fp, record->caller_fp);
    frame->on_chain = true;
    frame->sp_is_estimate = !cpu->record_ends_frame;
    return STEP_DONE;
}

enum step bare_step(struct cpu_frame *frame, enum rule_kind kind, struct rule_finder *finder)
{
    const struct cpu *cpu = frame->cpu;
    if (kind == RULE_STUB && frame->interrupted)
        return leave_stub(frame, finder);
    if (kind == RULE_THREAD_START && !frame->interrupted)
        return STEP_OUTERMOST;
    if (signal_step(frame, finder) || leave_frameless(frame, finder))
        return STEP_DONE;
    if (!cpu->has_frame_records && kind != RULE_JIT)
        return STEP_NO_RULE;

    // Zeros end a chain of records. Elsewhere a zero in the frame pointer is just a value.
    struct frame_record record;
    enum step outcome = read_record(frame, &record);
    if (frame->on_chain &&
        (!record.address || (outcome == STEP_DONE && !record.caller_fp && !record.return_address)))
        return STEP_OUTERMOST;
    if (outcome == STEP_PAST_COPY && !frame->on_chain && kind != RULE_JIT)
        return STEP_NO_RULE; // nothing shows that it is a frame pointer
    if (outcome != STEP_DONE)
        return outcome;
    if (leave_by_link(frame, &record, finder))
        return STEP_DONE;
    return leave_by_record(frame, &record, kind, finder);
}
