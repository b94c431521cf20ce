#include "unwind/expression.h"

#include <dwarf.h>

enum {
    MAX_DEPTH = 64,
    MAX_STEPS = 4 * EXPRESSION_MAX_OPERATIONS, // branches can loop
    BRANCH_SIZE = 3,                           // a branch counts from its own end
};

// The first failure sticks, so that operations need no checks of their own.
struct evaluation {
    const struct cpu_frame *frame;
    uint64_t cfa;
    enum step outcome;
    size_t depth;
    uint64_t stack[MAX_DEPTH];
};

static uint64_t give_up(struct evaluation *e, enum step outcome)
{
    if (e->outcome == STEP_DONE)
        e->outcome = outcome;
    return 0;
}

static void push(struct evaluation *e, uint64_t value)
{
    if (e->depth < MAX_DEPTH)
        e->stack[e->depth++] = value & e->frame->cpu->word_mask;
    else
        give_up(e, STEP_INVALID);
}

static uint64_t pop(struct evaluation *e)
{
    return e->depth ? e->stack[--e->depth] : give_up(e, STEP_INVALID);
}

static uint64_t peek(struct evaluation *e, uint64_t below_top)
{
    return below_top < e->depth ? e->stack[e->depth - 1 - below_top] : give_up(e, STEP_INVALID);
}

// Moves the top entry down, below the `count` - 1 under it.
static void sink(struct evaluation *e, size_t count)
{
    if (e->depth < count) {
        give_up(e, STEP_INVALID);
        return;
    }
    uint64_t *lowest = &e->stack[e->depth - count], top = lowest[count - 1];
    memmove(lowest + 1, lowest, (count - 1) * sizeof *lowest);
    *lowest = top;
}

static uint64_t read_register(struct evaluation *e, uint64_t number)
{
    return frame_knows(e->frame, number) ? e->frame->registers[number] : give_up(e, STEP_INVALID);
}

static uint64_t read_memory(struct evaluation *e, uint64_t address, uint64_t size)
{
    if (size > e->frame->cpu->word_size || __builtin_popcountll(size) != 1)
        return give_up(e, STEP_INVALID);
    uint64_t value;
    enum step outcome = frame_read(e->frame, address, size, &value);
    return outcome == STEP_DONE ? value : give_up(e, outcome);
}

static int64_t as_signed(const struct evaluation *e, uint64_t value)
{
    return e->frame->cpu->word_size == 4 ? (int32_t)value : (int64_t)value;
}

// Takes two operands, of which `b` was on top.
static uint64_t combine(struct evaluation *e, uint8_t atom)
{
    uint64_t b = pop(e), a = pop(e);
    int64_t signed_a = as_signed(e, a), signed_b = as_signed(e, b);
    switch (atom) {
    case DW_OP_and:
        return a & b;
    case DW_OP_or:
        return a | b;
    case DW_OP_xor:
        return a ^ b;
    case DW_OP_plus:
        return a + b;
    case DW_OP_minus:
        return a - b;
    case DW_OP_mul:
        return a * b;
    case DW_OP_div:
        if (signed_b == -1) // dividing the lowest number by it would trap
            return -a;
        return signed_b ? (uint64_t)(signed_a / signed_b) : give_up(e, STEP_INVALID);
    case DW_OP_mod:
        return b ? a % b : give_up(e, STEP_INVALID);
    case DW_OP_shl:
        return b < 64 ? a << b : 0;
    case DW_OP_shr:
        return b < 64 ? a >> b : 0;
    case DW_OP_shra:
        return (uint64_t)(signed_a >> min_u64(b, 63));
    case DW_OP_eq:
        return a == b;
    case DW_OP_ne:
        return a != b;
    case DW_OP_lt:
        return signed_a < signed_b;
    case DW_OP_le:
        return signed_a <= signed_b;
    case DW_OP_gt:
        return signed_a > signed_b;
    case DW_OP_ge:
        return signed_a >= signed_b;
    default:
        return give_up(e, STEP_INVALID);
    }
}

// The value that an operation pushes, once it has taken its operands.
static uint64_t compute(struct evaluation *e, const Dwarf_Op *op)
{
    if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
        return op->atom - DW_OP_lit0;
    if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
        return op->number;
    if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
        return read_register(e, op->atom - DW_OP_breg0) + op->number;
    switch (op->atom) {
    case DW_OP_bregx:
        return read_register(e, op->number) + op->number2;
    case DW_OP_call_frame_cfa:
        return e->cfa;
    case DW_OP_dup:
        return peek(e, 0);
    case DW_OP_over:
        return peek(e, 1);
    case DW_OP_pick:
        return peek(e, op->number);
    case DW_OP_deref:
        return read_memory(e, pop(e), e->frame->cpu->word_size);
    case DW_OP_deref_size:
        return read_memory(e, pop(e), op->number);
    case DW_OP_plus_uconst:
        return pop(e) + op->number;
    case DW_OP_neg:
        return -pop(e);
    case DW_OP_not:
        return ~pop(e);
    case DW_OP_abs: {
        uint64_t value = pop(e);
        return as_signed(e, value) < 0 ? -value : value;
    }
    default:
        return combine(e, op->atom);
    }
}

// The index of the operation that a branch leads to; the count, if it leads past the last.
static size_t follow_branch(struct evaluation *e, struct expression expression, const Dwarf_Op *op)
{
    uint64_t target = op->offset + BRANCH_SIZE + (uint64_t)(int16_t)op->number;
    for (size_t i = 0; i < expression.count; i++)
        if (expression.operations[i].offset == target)
            return i;
    if ((int64_t)target < (int64_t)expression.operations[expression.count - 1].offset)
        give_up(e, STEP_INVALID);
    return expression.count;
}

// Returns the index of the next operation.
static size_t execute(struct evaluation *e, struct expression expression, size_t index)
{
    const Dwarf_Op *op = &expression.operations[index];
    switch (op->atom) {
    case DW_OP_skip:
        return follow_branch(e, expression, op);
    case DW_OP_bra:
        return pop(e) ? follow_branch(e, expression, op) : index + 1;
    case DW_OP_nop:
        break;
    case DW_OP_drop:
        pop(e);
        break;
    case DW_OP_swap:
        sink(e, 2);
        break;
    case DW_OP_rot:
        sink(e, 3);
        break;
    default:
        push(e, compute(e, op));
    }
    return index + 1;
}

enum step expression_evaluate(struct expression expression, const struct cpu_frame *frame,
                              uint64_t cfa, uint64_t *result)
{
    struct evaluation e = {.frame = frame, .cfa = cfa, .outcome = STEP_DONE};
    for (size_t at = 0, steps = 0; at < expression.count && e.outcome == STEP_DONE; steps++) {
        if (steps == MAX_STEPS)
            give_up(&e, STEP_INVALID);
        at = execute(&e, expression, at);
    }
    *result = pop(&e);
    return e.outcome;
}
