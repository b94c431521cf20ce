// libdw hands every entry of a row over as a DWARF expression. The usual shapes are recognised
// here, so that the walk evaluates only the others.
#include "unwind/rule.h"

#include "base/containers/hash.h"

#include <dwarf.h>

struct translation {
    struct rule_pool *pool;
    Dwarf_Frame *row;
    bool unusable, out_of_memory;
};

// What a row says of a register.
enum column {
    COLUMN_UNDEFINED,
    COLUMN_UNCHANGED,
    COLUMN_RECOVERABLE,
};

const struct rule *rule_of_kind(enum rule_kind kind)
{
    static const struct rule outermost = {.kind = RULE_OUTERMOST};
    static const struct rule thread_start = {.kind = RULE_THREAD_START};
    static const struct rule stub = {.kind = RULE_STUB};
    static const struct rule no_cfi = {.kind = RULE_NO_CFI};
    static const struct rule no_file = {.kind = RULE_NO_FILE};
    static const struct rule jit = {.kind = RULE_JIT};
    static const struct rule not_code = {.kind = RULE_NOT_CODE};
    static const struct rule *const rules[] = {
        [RULE_OUTERMOST] = &outermost, [RULE_THREAD_START] = &thread_start, [RULE_STUB] = &stub,
        [RULE_NO_CFI] = &no_cfi,       [RULE_NO_FILE] = &no_file,           [RULE_JIT] = &jit,
        [RULE_NOT_CODE] = &not_code,
    };
    return rules[kind];
}

static struct recovery by_offset(struct translation *t, enum recovery_method method, uint64_t base,
                                 uint64_t offset)
{
    t->unusable |= base >= REGISTER_COUNT || (int64_t)offset != (int32_t)offset;
    return (struct recovery){
        .method = (uint8_t)method, .base = (uint8_t)base, .offset = (int32_t)offset};
}

static struct recovery by_expression(struct translation *t, enum recovery_method method,
                                     const Dwarf_Op *ops, size_t count)
{
    if (!count || count > EXPRESSION_MAX_OPERATIONS) {
        t->unusable = true;
        return (struct recovery){0};
    }
    Dwarf_Op *copy = arena_allocate(&t->pool->memory, count * sizeof *ops);
    if (copy)
        memcpy(copy, ops, count * sizeof *ops);
    t->out_of_memory |= !copy;
    return (struct recovery){
        .method = (uint8_t)method, .operation_count = (uint8_t)count, .operations = copy};
}

static struct recovery translate_cfa(struct translation *t)
{
    Dwarf_Op *ops = NULL;
    size_t count;
    if (dwarf_frame_cfa(t->row, &ops, &count) != 0)
        count = 0;
    if (count == 1 && ops[0].atom == DW_OP_bregx)
        return by_offset(t, RECOVER_FROM_REGISTER, ops[0].number, ops[0].number2);
    return by_expression(t, RECOVER_FROM_EXPRESSION, ops, count);
}

static struct recovery translate_location(struct translation *t, const Dwarf_Op *ops, size_t count)
{
    if (ops[count - 1].atom == DW_OP_stack_value)
        return by_expression(t, RECOVER_FROM_EXPRESSION, ops, count - 1);
    if (count == 1 && ops[0].atom == DW_OP_regx)
        return by_offset(t, RECOVER_FROM_REGISTER, ops[0].number, 0);
    if (count == 1 && ops[0].atom == DW_OP_call_frame_cfa)
        return by_offset(t, RECOVER_FROM_SLOT, 0, 0);
    if (count == 2 && ops[0].atom == DW_OP_call_frame_cfa && ops[1].atom == DW_OP_plus_uconst)
        return by_offset(t, RECOVER_FROM_SLOT, 0, ops[1].number);
    return by_expression(t, RECOVER_FROM_ADDRESS, ops, count);
}

static bool is_cfa_itself(const Dwarf_Op *ops, size_t count)
{
    return count == 2 && ops[0].atom == DW_OP_call_frame_cfa && ops[1].atom == DW_OP_stack_value;
}

static enum column translate_column(struct translation *t, int number, struct recovery *recovery)
{
    Dwarf_Op room[3], *ops;
    size_t count;
    if (dwarf_frame_register(t->row, number, room, &ops, &count) != 0) {
        t->unusable = true;
        return COLUMN_UNCHANGED;
    }
    if (!count)
        return ops ? COLUMN_UNDEFINED : COLUMN_UNCHANGED;
    if (is_cfa_itself(ops, count)) // the default for sp, which every step applies
        return COLUMN_UNCHANGED;
    *recovery = translate_location(t, ops, count);
    return COLUMN_RECOVERABLE;
}

// An undefined register counts as unchanged, since libdw reports so for some that the CFI does not
// mention although a callee must keep them, such as rbx.
static void translate_restores(struct translation *t, uint64_t registers, struct rule *rule)
{
    for (; registers; registers &= registers - 1) {
        int number = __builtin_ctzll(registers);
        struct recovery recovery;
        if (translate_column(t, number, &recovery) == COLUMN_RECOVERABLE) {
            recovery.target = (uint8_t)number;
            rule->restores[rule->restore_count++] = recovery;
        }
    }
}

static const struct rule *intern(struct rule_pool *pool, const struct rule *rule)
{
    size_t size = sizeof *rule + rule->restore_count * sizeof rule->restores[0];
    struct hash_search search = {.key = hash_bytes(rule, size, 0)};
    for (struct hash_slot *slot; (slot = hash_table_next(&pool->by_content, &search));) {
        const struct rule *known = slot->pointer;
        if (known->restore_count == rule->restore_count && memcmp(known, rule, size) == 0)
            return known;
    }
    struct rule *copy = arena_allocate(&pool->memory, size);
    if (!copy || !hash_table_add_pointer(&pool->by_content, search.key, copy))
        return NULL;
    return memcpy(copy, rule, size);
}

const struct rule *rule_translate(struct rule_pool *pool, Dwarf_Frame *row, const struct cpu *cpu)
{
    struct translation t = {.pool = pool, .row = row};
    union {
        struct rule rule;
        char room[sizeof(struct rule) + REGISTER_COUNT * sizeof(struct recovery)];
    } draft;
    struct rule *rule = &draft.rule;

    bool is_signal;
    int return_column = dwarf_frame_info(row, NULL, NULL, &is_signal);
    *rule = (struct rule){.kind = is_signal ? RULE_SIGNAL : RULE_CFI, .cfa = translate_cfa(&t)};
    enum column column = translate_column(&t, return_column, &rule->return_address);
    if (column == COLUMN_UNDEFINED)
        return t.out_of_memory ? NULL : rule_of_kind(RULE_OUTERMOST);
    if (column == COLUMN_UNCHANGED)
        rule->return_address = by_offset(&t, RECOVER_FROM_REGISTER, (uint64_t)return_column, 0);
    rule->return_address.target = cpu->link;

    // The code that a signal interrupted may need any register.
    uint64_t general_registers = REGISTER_BIT(cpu->pc) - 1;
    translate_restores(&t, is_signal ? general_registers : cpu->tracked | REGISTER_BIT(cpu->sp),
                       rule);
    if (t.out_of_memory)
        return NULL;
    return t.unusable ? rule_of_kind(RULE_NO_CFI) : intern(pool, rule);
}

void rule_pool_deinit(struct rule_pool *pool)
{
    arena_deinit(&pool->memory);
    hash_table_deinit(&pool->by_content);
}
