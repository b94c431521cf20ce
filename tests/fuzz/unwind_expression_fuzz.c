// Any operations as an unwind expression, over a stack copy of the same bytes. It must end, read
// nothing else, and give a value that fits the CPU's word.
#include "unwind/expression.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

// A small operand, as most are, or else a whole word.
static uint64_t read_operand(struct cursor *input)
{
    uint8_t first = cursor_u8(input);
    return first == 0x80 ? cursor_u64(input) : (uint64_t)(int8_t)first;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct cursor input = cursor_over(size ? (const void *)bytes : "", size, false);
    static struct stack_copy stack;
    stack.bytes = input;
    struct cpu_frame frame = {.stack = &stack, .cpu = cpu_at(cursor_u8(&input) % 4)};
    for (unsigned number = 0; number <= frame.cpu->pc; number++)
        frame_set(&frame, number, number);

    Dwarf_Op operations[EXPRESSION_MAX_OPERATIONS];
    size_t count = 0;
    for (; cursor_left(&input) && count < COUNT_OF(operations); count++) {
        operations[count].offset = 3 * count;
        operations[count].atom = cursor_u8(&input);
        operations[count].number = read_operand(&input);
        operations[count].number2 = read_operand(&input);
    }
    uint64_t result;
    expression_evaluate((struct expression){operations, count}, &frame, 16, &result);
    if (result & ~frame.cpu->word_mask)
        abort();
    return 0;
}
