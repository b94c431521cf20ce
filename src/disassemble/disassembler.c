#include "disassemble/disassembler.h"

#include "disassemble/capstone.h"
#include "disassemble/instruction_set.h"
#include "disassemble/zydis.h"

#include <stdio.h>
#include <stdlib.h>

struct disassembler {
    struct zydis zydis;
    struct capstone capstone;
};

struct disassembler *disassembler_create(void)
{
    struct disassembler *disassembler = calloc(1, sizeof *disassembler);
    if (disassembler)
        zydis_init(&disassembler->zydis);
    return disassembler;
}

void disassembler_destroy(struct disassembler *disassembler)
{
    if (disassembler)
        capstone_deinit(&disassembler->capstone);
    free(disassembler);
}

// No instruction is longer than 15 bytes, so they fit.
static void show_bytes(struct cursor code, size_t size, struct instruction *instruction)
{
    *instruction = (struct instruction){.size = size};
    for (size_t i = 0, length = 0; i < size; i++)
        length += snprintf(instruction->text + length, sizeof instruction->text - length,
                           "%s 0x%02x", i ? "," : ".byte", cursor_u8(&code));
}

// In every syntax here, a target is the last operand, and one word.
static void cut_target(struct instruction *instruction)
{
    char *space = strrchr(instruction->text, ' ');
    if (space)
        space[1] = '\0';
}

int disassemble(struct disassembler *disassembler, enum instruction_set set, struct cursor *code,
                uint64_t address, size_t most, struct instruction *instruction)
{
    instruction->flow = FLOW_ON;
    instruction->use = OPERAND_UNSTATED;
    bool decoded = false;
    if (set == SET_X86_64 || set == SET_X86_32) {
        decoded = zydis_decode(&disassembler->zydis, set, *code, address, instruction);
    } else if (set != SET_DATA) {
        int failure = capstone_open(&disassembler->capstone, set, *code);
        if (failure)
            return failure;
        decoded = capstone_decode(&disassembler->capstone, set, *code, address, instruction);
    }
    most = min_u64(most, cursor_left(code));
    if (!decoded || instruction->size > most)
        show_bytes(*code, decoded ? most : min_u64(instruction_length(set, *code), most),
                   instruction);
    if (instruction->use == OPERAND_TARGET)
        cut_target(instruction);
    cursor_take(code, instruction->size);
    return 0;
}
