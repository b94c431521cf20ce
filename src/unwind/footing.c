#include "unwind/footing.h"

#include "unwind/call_site.h"
#include "unwind/file_code.h"
#include "unwind/frame_shape.h"

#include <dwarf.h>

enum {
    MOST_PROLOGUE_STEPS = 24,
    MOST_EPILOGUE_STEPS = 48, // Go spills and reloads every argument around morestack
    MOST_TRAMPOLINE_SIZE = 128,
};

static const struct recovery *saved_frame_pointer(const struct rule *rule, const struct cpu *cpu)
{
    for (size_t i = 0; i < rule->restore_count; i++)
        if (rule->restores[i].target == cpu->fp)
            return &rule->restores[i];
    return NULL;
}

static bool has_cfa(const struct rule *rule, unsigned base, int32_t offset)
{
    return rule->kind == RULE_CFI && rule->cfa.method == RECOVER_FROM_REGISTER &&
           rule->cfa.base == base && rule->cfa.offset == offset;
}

// Where a call leaves a link register, compilers base the CFA on sp even so. An x86 function that
// realigns its stack has the CFA elsewhere, and a copy of its return address in the frame.
static bool has_frame(const struct rule *rule, const struct cpu *cpu)
{
    const struct recovery *saved = saved_frame_pointer(rule, cpu);
    if (cpu->link != NO_REGISTER)
        return saved;
    if (has_cfa(rule, cpu->fp, 2 * cpu->word_size))
        return true;
    const Dwarf_Op *last = saved && saved->method == RECOVER_FROM_ADDRESS
                               ? &saved->operations[saved->operation_count - 1]
                               : NULL;
    return last && last->atom == DW_OP_breg0 + cpu->fp && !last->number;
}

// Straight code from `at` on that reaches a return, or the function's start, with the frame pointer
// as it is has left the frame already. Go's call of morestack is the one call on such a way.
static bool has_left_frame(const struct file_code *code, struct entry_bounds function, uint64_t at,
                           bool is_return)
{
    struct x86_step step;
    unsigned calls = is_return;
    for (int i = 0; i < MOST_EPILOGUE_STEPS && at < function.end; i++) {
        uint64_t reached;
        if (!file_code_step(code, &at, &step) || step.restores_frame || step.flow == FLOW_BRANCH)
            break;
        if (step.flow == FLOW_RETURN)
            return !calls;
        if (step.flow == FLOW_JUMP)
            return step.kind == X86_RELATIVE &&
                   elf_file_offset_of(code->file, step.operand, &reached) &&
                   reached == function.start;
        if (step.flow == FLOW_CALL && calls++)
            break;
    }
    return false;
}

// For Go, whose unwind rules count from sp whether or not it has a frame, and are often stripped.
static bool lacks_frame_by_code(struct file_code *code, struct entry_bounds function,
                                uint64_t offset, bool is_return)
{
    struct x86_step step = {0};
    uint64_t at = function.start;
    for (int i = 0; !step.sets_frame; i++)
        if (i == MOST_PROLOGUE_STEPS || at >= function.end || !file_code_step(code, &at, &step))
            return true;
    return offset < at || has_left_frame(code, function, offset, is_return);
}

// A piece that runs in another's frame would have to take that down before it returns.
static bool never_has_frame(struct file_code *code, struct entry_bounds function)
{
    const struct outline *outline = file_code_outline(code, function.start);
    return outline && outline->has_return && !outline->framed_from && !outline->restores_frame;
}

static enum footing by_code(struct file_code *code, uint64_t offset, bool is_return)
{
    const struct symbol *symbol = symbol_table_find(&code->binary->table, offset - is_return);
    if (!code->is_x86 || !symbol)
        return FOOTING_UNKNOWN;
    struct entry_bounds function = {symbol->start, symbol->end};
    bool is_bare = lacks_frame_by_code(code, function, offset, is_return);
    if (code->is_go)
        return is_bare ? FOOTING_BARE : FOOTING_FRAMED;
    if (!is_bare)
        return FOOTING_UNKNOWN;
    return never_has_frame(code, function) ? FOOTING_BARE : FOOTING_SEEMS_BARE;
}

static bool starts_with(const struct file_code *code, uint64_t offset, const char *bytes,
                        size_t size)
{
    struct cursor there = elf_file_bytes(code->file);
    cursor_take(&there, offset);
    return code->is_x86 && cursor_left(&there) >= size && memcmp(there.at, bytes, size) == 0;
}

// For an address that follows no call. glibc's trampolines are told by their code, since stripping
// takes their names, and musl's has no CFI.
static enum footing of_planted(struct file_code *code, uint64_t offset)
{
    static const char sigreturn[] = "\x48\xc7\xc0\x0f\0\0\0\x0f\x05"; // mov $15, %rax; syscall
    static const char start_context[] = "\x48\x89\xdc";               // mov %rbx, %rsp
    enum rule_kind kind = file_code_rule(code, offset)->kind;
    if (kind == RULE_SIGNAL || starts_with(code, offset, sigreturn, sizeof sigreturn - 1))
        return FOOTING_SIGNAL;
    if (kind == RULE_NOT_CODE)
        return FOOTING_NO_CODE;
    if (kind != RULE_CFI || file_code_function(code, offset).start != offset)
        return FOOTING_NO_CALL;
    return starts_with(code, offset, start_context, sizeof start_context - 1) ? FOOTING_OUTERMOST
                                                                              : FOOTING_FUNCTION;
}

// The ABIs that are not unwound, such as PowerPC's, chain every frame.
static enum footing on_other_cpu(struct file_code *code, uint64_t offset)
{
    struct entry_bounds function;
    if (!file_cfi_function(code->rules->cfi, offset, &function))
        code->finder->failed = !fail_no_memory(code->finder->err);
    return function.end ? FOOTING_FRAMED : FOOTING_UNKNOWN;
}

enum footing footing_at(struct file_code *code, uint64_t offset, bool is_return)
{
    uint64_t target, inside = offset - is_return;
    bool follows_none =
        is_return && call_site_before(code->file, offset, &target) == CALL_SITE_NONE;
    if (!code->cpu)
        return follows_none ? FOOTING_NO_CALL : on_other_cpu(code, inside);
    if (code->is_go && code->is_x86 && !file_cfi_in_eh_frame(code->rules->cfi, inside)) {
        if (follows_none)
            return FOOTING_NO_CALL;
        enum footing footing = by_code(code, offset, is_return);
        if (footing != FOOTING_UNKNOWN)
            return footing;
    }
    if (follows_none)
        return of_planted(code, offset);
    const struct rule *rule = file_code_rule(code, inside);
    switch (rule->kind) {
    case RULE_CFI:
        if (code->is_go && !code->is_x86) // its rules do not mention the frame pointer
            return FOOTING_UNKNOWN;
        // In the epilogue of a function that realigns its stack, gcc's rules keep the frame.
        if (code->is_x86 && !is_return && has_frame(rule, code->cpu) &&
            !has_cfa(rule, code->cpu->fp, 2 * code->cpu->word_size) &&
            has_left_frame(code, file_code_function(code, offset), offset, false))
            return FOOTING_BARE;
        return has_frame(rule, code->cpu) ? FOOTING_FRAMED : FOOTING_BARE;
    case RULE_SIGNAL:
        return FOOTING_SIGNAL;
    case RULE_OUTERMOST:
        return FOOTING_OUTERMOST;
    case RULE_STUB:
        return FOOTING_BARE;
    case RULE_NOT_CODE:
        return is_return ? FOOTING_NO_CODE : FOOTING_UNKNOWN;
    default:
        return by_code(code, offset, is_return);
    }
}

bool may_return(struct file_code *code, uint64_t offset)
{
    const struct outline *outline = code->is_x86 ? file_code_outline(code, offset) : NULL;
    if (!outline || outline->has_return)
        return true;
    for (size_t i = 0; i < outline->link_count; i++) {
        const struct code_link *link = &outline->links[i];
        if (code_link_is_jump(link) &&
            has_cfa(file_code_rule(code, link->site - 1), code->cpu->sp, code->cpu->word_size))
            return true; // by a tail call
    }
    return false;
}

// Start code calls through a pointer, and has nothing to return to.
bool may_start_stack(struct file_code *code, uint64_t offset, bool is_return)
{
    uint64_t target, inside = offset - is_return;
    if (!is_return)
        return false;
    bool is_named = symbol_table_find(&code->binary->table, inside);
    if (!code->is_x86)
        return !is_named && call_site_before(code->file, offset, &target) != CALL_SITE_DIRECT;
    if (footing_at(code, offset, true) == FOOTING_FRAMED)
        return !may_return(code, inside);
    struct entry_bounds function = file_code_function(code, inside);
    if (file_code_call_before(code, offset).target.kind != TARGET_UNKNOWN)
        return false;
    if (is_named)
        return function.end - function.start <= MOST_TRAMPOLINE_SIZE && !may_return(code, inside);
    return !may_return(code, inside) || file_code_starts_threads_at(code, function.start);
}
