#include "support/test.h"
#include "unwind/expression.h"

#include <dwarf.h>
#include <elf.h>

enum {
    STACK = 0x7000,
    CFA = 0x7100,
};

#define OP(name) ((Dwarf_Op){.atom = DW_OP_##name})
#define OP1(name, operand) ((Dwarf_Op){.atom = DW_OP_##name, .number = (uint64_t)(operand)})
#define NUMBER(value) OP1(consts, value)
#define OPS(...) (Dwarf_Op[]){__VA_ARGS__}, COUNT_OF(((Dwarf_Op[]){__VA_ARGS__}))

// Every operation counts as three bytes, so a branch by 3 skips one.
static enum step evaluate(uint16_t machine, Dwarf_Op *operations, size_t count, uint64_t *result)
{
    static const uint8_t little_endian[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    static struct stack_copy stack;
    stack.bytes = cursor_over(little_endian, sizeof little_endian, HOST_IS_BIG_ENDIAN);
    struct cpu_frame frame = {
        .cpu = cpu_for_elf(machine),
        .stack = &stack,
        .stack_start = STACK,
    };
    frame_set(&frame, 7, STACK);
    for (size_t i = 0; i < count; i++)
        operations[i].offset = 3 * i;
    return expression_evaluate((struct expression){operations, count}, &frame, CFA, result);
}

static uint64_t value_on(uint16_t machine, Dwarf_Op *operations, size_t count)
{
    uint64_t result;
    assert_int_equal(evaluate(machine, operations, count, &result), STEP_DONE);
    return result;
}

static enum step failure_of(Dwarf_Op *operations, size_t count)
{
    uint64_t result;
    return evaluate(EM_X86_64, operations, count, &result);
}

#define assert_value(expected, ...) \
    assert_int_equal(value_on(EM_X86_64, OPS(__VA_ARGS__)), (uint64_t)(expected))
#define assert_invalid(...) assert_int_equal(failure_of(OPS(__VA_ARGS__)), STEP_INVALID)

static void computes_with_two_operands(void **state)
{
    (void)state;
    static const struct {
        uint8_t atom;
        int64_t a, b, result;
    } cases[] = {
        {DW_OP_and, 12, 10, 8},    {DW_OP_or, 12, 10, 14},
        {DW_OP_xor, 12, 10, 6},    {DW_OP_plus, 5, -7, -2},
        {DW_OP_minus, 5, 7, -2},   {DW_OP_mul, -3, 4, -12},
        {DW_OP_div, -9, 2, -4},    {DW_OP_div, INT64_MIN, -1, INT64_MIN},
        {DW_OP_mod, 9, 4, 1},      {DW_OP_shl, 3, 4, 48},
        {DW_OP_shl, 3, 64, 0},     {DW_OP_shr, -1, 60, 15},
        {DW_OP_shr, -1, 99, 0},    {DW_OP_shra, -32, 2, -8},
        {DW_OP_shra, -32, 99, -1}, {DW_OP_eq, 2, 2, 1},
        {DW_OP_ne, 2, 2, 0},       {DW_OP_lt, -1, 0, 1},
        {DW_OP_le, 1, 1, 1},       {DW_OP_gt, -1, 0, 0},
        {DW_OP_ge, 11, 11, 1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_value(cases[i].result, NUMBER(cases[i].a), NUMBER(cases[i].b),
                     ((Dwarf_Op){.atom = cases[i].atom}));
}

static void computes_with_one_operand(void **state)
{
    (void)state;
    assert_value(-5, OP(lit5), OP(neg));
    assert_value(-6, OP(lit5), OP(not ));
    assert_value(5, NUMBER(-5), OP(abs));
    assert_value(CFA + 8, OP(call_frame_cfa), OP(nop), OP1(plus_uconst, 8));
}

static void rearranges_its_stack(void **state)
{
    (void)state;
    assert_value(6, OP(lit3), OP(dup), OP(plus));
    assert_value(1, OP(lit1), OP(lit2), OP(drop));
    assert_value(1, OP(lit1), OP(lit2), OP(over));
    assert_value(1, OP(lit1), OP(lit2), OP(lit3), OP1(pick, 2));
    assert_value(3, OP(lit1), OP(lit4), OP(swap), OP(minus));
    assert_value(2, OP(lit1), OP(lit2), OP(lit3), OP(rot));
    assert_value(3, OP(lit1), OP(lit2), OP(lit3), OP(rot), OP(drop), OP(drop));
}

static void reads_registers_and_the_copy(void **state)
{
    (void)state;
    assert_value(STACK - 8, OP1(breg7, -8));
    assert_value(STACK + 2, ((Dwarf_Op){.atom = DW_OP_bregx, .number = 7, .number2 = 2}));
    assert_value(0x0c0b0a0908070605, OP1(breg7, 4), OP(deref));
    assert_value(0x0302, OP1(breg7, 1), OP1(deref_size, 2));
    assert_int_equal(failure_of(OPS(OP1(breg7, 5), OP(deref))), STEP_PAST_COPY);
    assert_invalid(OP1(breg7, -1), OP(deref));
    assert_invalid(OP(breg7), OP1(deref_size, 3));
    assert_invalid(OP(breg6));
    assert_invalid(OP1(bregx, 1000));
}

static void branches(void **state)
{
    (void)state;
    assert_value(1, OP(lit1), OP1(skip, 3), OP(lit2));
    assert_value(1, OP(lit1), OP(lit1), OP1(bra, 3), OP(lit2), OP(nop));
    assert_value(2, OP(lit1), OP(lit0), OP1(bra, 3), OP(lit2), OP(nop));
    assert_value(0, OP(lit5), OP(lit1), OP(minus), OP(dup), OP1(bra, -12));
    assert_invalid(OP(lit1), OP1(skip, -3));           // for ever
    assert_invalid(OP(lit1), OP1(skip, -6));           // and pushing
    assert_invalid(OP(lit1), OP1(skip, -4), OP(lit2)); // into an operation
}

static void wraps_at_the_word_size(void **state)
{
    (void)state;
    assert_int_equal(value_on(EM_386, OPS(NUMBER(-4))), 0xfffffffc);
    assert_int_equal(value_on(EM_386, OPS(NUMBER(-4), OP(lit0), OP(lt))), 1);
    assert_int_equal(value_on(EM_386, OPS(OP(breg7), OP(deref))), 0x04030201);
}

static void refuses_what_has_no_value(void **state)
{
    (void)state;
    assert_invalid(OP(nop));
    assert_invalid(OP(lit1), OP(plus));
    assert_invalid(OP(lit1), OP(swap));
    assert_invalid(OP(lit1), OP1(pick, 1));
    assert_invalid(OP(lit1), OP(lit0), OP(div));
    assert_invalid(OP(lit1), OP(lit0), OP(mod));
    assert_invalid(OP(lit1), OP(lit1), OP(call2));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(computes_with_two_operands),
        cmocka_unit_test(computes_with_one_operand),
        cmocka_unit_test(rearranges_its_stack),
        cmocka_unit_test(reads_registers_and_the_copy),
        cmocka_unit_test(branches),
        cmocka_unit_test(wraps_at_the_word_size),
        cmocka_unit_test(refuses_what_has_no_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
