#include "disassemble/x86_step.h"

#include <Zydis/Zydis.h>

// As ModRM and the opcodes of push and pop number them.
enum {
    X86_SP = 4,
    X86_BP = 5,
    MOD_REGISTER = 3,
};

enum {
    OPCODE_POP_BP = 0x58 + X86_BP,
    OPCODE_STORE = 0x89,
    OPCODE_LOAD = 0x8b,
    OPCODE_LEA = 0x8d,
    OPCODE_LEAVE = 0xc9,
};

static enum flow flow_of(const ZydisDecodedInstruction *decoded)
{
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_CALL:
        return FLOW_CALL;
    case ZYDIS_MNEMONIC_JMP:
        return FLOW_JUMP;
    case ZYDIS_MNEMONIC_RET:
        return FLOW_RETURN;
    default:
        return decoded->raw.imm[0].is_relative ? FLOW_BRANCH : FLOW_ON;
    }
}

static void find_operand(const ZydisDecodedInstruction *decoded, bool is_64_bit, uint64_t next,
                         struct x86_step *step)
{
    uint64_t distance = (uint64_t)decoded->raw.disp.value;
    if (decoded->raw.imm[0].is_relative) {
        step->kind = X86_RELATIVE;
        step->operand = next + decoded->raw.imm[0].value.u;
    } else if (decoded->raw.disp.size != 32 || decoded->raw.modrm.rm == X86_SP) {
        return;
    } else if (decoded->raw.modrm.mod == 0) {
        step->kind = X86_MEMORY;
        step->operand = is_64_bit ? next + distance : distance;
    } else if (!is_64_bit) {
        step->kind = X86_FROM_REGISTER;
        step->operand = distance;
    }
    if (!is_64_bit)
        step->operand = (uint32_t)step->operand;
}

static void find_frame_change(const ZydisDecodedInstruction *decoded, struct x86_step *step)
{
    if (decoded->opcode_map != ZYDIS_OPCODE_MAP_DEFAULT || decoded->raw.rex.B || decoded->raw.rex.R)
        return;
    unsigned opcode = decoded->opcode, reg = decoded->raw.modrm.reg, rm = decoded->raw.modrm.rm;
    bool between_registers = decoded->raw.modrm.mod == MOD_REGISTER;
    bool from_sp = reg == X86_BP && rm == X86_SP;
    bool from_stack = from_sp && !between_registers && decoded->raw.sib.base == X86_SP;
    step->sets_frame =
        (opcode == OPCODE_STORE && between_registers && reg == X86_SP && rm == X86_BP) ||
        (opcode == OPCODE_LOAD && between_registers && from_sp) ||
        (opcode == OPCODE_LEA && from_stack);
    step->restores_frame =
        opcode == OPCODE_POP_BP || opcode == OPCODE_LEAVE || (opcode == OPCODE_LOAD && from_stack);
}

bool x86_step_take(struct cursor *code, bool is_64_bit, uint64_t address, struct x86_step *step)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder,
                     is_64_bit ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                     is_64_bit ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
    ZydisDecodedInstruction decoded;
    if (ZYAN_FAILED(
            ZydisDecoderDecodeInstruction(&decoder, NULL, code->at, cursor_left(code), &decoded)))
        return false;
    ZydisMnemonic name = decoded.mnemonic;
    *step = (struct x86_step){
        .size = decoded.length,
        .flow = (uint8_t)flow_of(&decoded),
        .takes_address = name == ZYDIS_MNEMONIC_LEA,
        .is_idle = name == ZYDIS_MNEMONIC_NOP || name == ZYDIS_MNEMONIC_ENDBR64 ||
                   name == ZYDIS_MNEMONIC_ENDBR32,
    };
    find_operand(&decoded, is_64_bit, address + decoded.length, step);
    find_frame_change(&decoded, step);
    cursor_take(code, decoded.length);
    return true;
}
