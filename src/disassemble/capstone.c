#include "disassemble/capstone.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>

#define QUOTE(number) #number
#define SONAME(major) "libcapstone.so." QUOTE(major)
#define LOOK_UP(capstone, function) ((__typeof__(function) *)dlsym((capstone)->library, #function))

static void note_target(struct instruction *instruction, uint64_t target)
{
    instruction->use = OPERAND_TARGET;
    instruction->operand = target;
}

static void follow_arm64(const cs_insn *decoded, struct cursor code,
                         struct instruction *instruction)
{
    (void)code;
    const cs_arm64 *detail = &decoded->detail->arm64;
    switch (decoded->id) {
    case ARM64_INS_B:
    case ARM64_INS_BR:
        instruction->flow = detail->cc == ARM64_CC_INVALID ? FLOW_JUMP : FLOW_BRANCH;
        break;
    case ARM64_INS_CBZ:
    case ARM64_INS_CBNZ:
    case ARM64_INS_TBZ:
    case ARM64_INS_TBNZ:
        instruction->flow = FLOW_BRANCH;
        break;
    case ARM64_INS_BL:
    case ARM64_INS_BLR:
        instruction->flow = FLOW_CALL;
        break;
    case ARM64_INS_RET:
        instruction->flow = FLOW_RETURN;
        return;
    default:
        return;
    }
    if (detail->op_count && detail->operands[detail->op_count - 1].type == ARM64_OP_IMM)
        note_target(instruction, detail->operands[detail->op_count - 1].imm);
}

static void follow_arm(const cs_insn *decoded, struct cursor code, struct instruction *instruction)
{
    (void)code;
    const cs_arm *detail = &decoded->detail->arm;
    if (!detail->op_count)
        return;
    const cs_arm_op *last = &detail->operands[detail->op_count - 1];
    bool is_return =
        last->type == ARM_OP_REG && ((decoded->id == ARM_INS_BX && last->reg == ARM_REG_LR) ||
                                     (decoded->id == ARM_INS_POP && last->reg == ARM_REG_PC));
    bool is_jump = decoded->id == ARM_INS_B || decoded->id == ARM_INS_BX ||
                   decoded->id == ARM_INS_TBB || decoded->id == ARM_INS_TBH;
    if (decoded->id == ARM_INS_BL || decoded->id == ARM_INS_BLX)
        instruction->flow = FLOW_CALL;
    else if (decoded->id == ARM_INS_CBZ || decoded->id == ARM_INS_CBNZ)
        instruction->flow = FLOW_BRANCH;
    else if (is_return || is_jump)
        instruction->flow = detail->cc != ARM_CC_AL ? FLOW_BRANCH
                            : is_return             ? FLOW_RETURN
                                                    : FLOW_JUMP;
    if (instruction->flow && last->type == ARM_OP_IMM)
        note_target(instruction, (uint32_t)last->imm);
}

// Its branches have hundreds of mnemonics but only four forms (Power ISA, book I, section 2.4).
static void follow_ppc64(const cs_insn *decoded, struct cursor code,
                         struct instruction *instruction)
{
    uint32_t word = cursor_u32(&code), opcode = word >> 26, extension = word >> 1 & 0x3ff;
    bool to_link = opcode == 19 && extension == 16, to_count = opcode == 19 && extension == 528;
    if (opcode != 16 && opcode != 18 && !to_link && !to_count)
        return;
    bool always = opcode == 18 || (word >> 21 & 0x14) == 0x14;
    instruction->flow = word & 1  ? FLOW_CALL
                        : !always ? FLOW_BRANCH
                        : to_link ? FLOW_RETURN
                                  : FLOW_JUMP;
    uint64_t sign = opcode == 18 ? 1 << 25 : 1 << 15;
    uint64_t distance = ((word & (2 * sign - 4)) ^ sign) - sign;
    if (opcode != 19)
        note_target(instruction, (word & 2 ? 0 : decoded->address) + distance);
}

// By opcode (z/Architecture Principles of Operation, appendix B), since Capstone 4 does not count
// `je` and the other extended mnemonics as jumps.
static void follow_s390(const cs_insn *decoded, struct cursor code, struct instruction *instruction)
{
    uint8_t first = cursor_u8(&code), second = cursor_u8(&code);
    unsigned mask = second >> 4, low = second & 0xf;
    unsigned opcode = first << 8 | (first == 0xec ? decoded->bytes[5]
                                    : first == 0xa7 || first == 0xc0 || first == 0xcc ? low
                                                                                      : 0);
    enum flow by_mask = !mask ? FLOW_ON : mask == 0xf ? FLOW_JUMP : FLOW_BRANCH;
    switch (opcode) {
    case 0x0700: // BCR, which like BASR goes nowhere with register 0
        instruction->flow = !low ? FLOW_ON : second == 0xfe ? FLOW_RETURN : by_mask;
        return;
    case 0x0d00: // BASR
        instruction->flow = low ? FLOW_CALL : FLOW_ON;
        return;
    case 0x4700: // BC
        instruction->flow = by_mask;
        return;
    case 0xa704: // BRC
    case 0xc004: // BRCL
        instruction->flow = by_mask;
        break;
    case 0xa705: // BRAS
    case 0xc005: // BRASL
        instruction->flow = FLOW_CALL;
        break;
    case 0xa706 ... 0xa707: // on count
    case 0xcc06:
    case 0x8400: // on index
    case 0x8500:
    case 0xec44 ... 0xec45:
    case 0xec64 ... 0xec65: // after a comparison
    case 0xec76 ... 0xec77:
    case 0xec7c ... 0xec7f:
        instruction->flow = FLOW_BRANCH;
        break;
    default:
        return;
    }
    int64_t halfwords =
        first == 0xc0 || first == 0xcc ? (int32_t)cursor_u32(&code) : (int16_t)cursor_u16(&code);
    if (instruction->flow)
        note_target(instruction, decoded->address + 2 * halfwords);
}

static const struct {
    cs_arch architecture;
    cs_mode mode;
    // Finds the flow and the target.
    void (*follow)(const cs_insn *decoded, struct cursor code, struct instruction *instruction);
} sets[SET_COUNT] = {
    [SET_ARM64] = {CS_ARCH_ARM64, CS_MODE_ARM, follow_arm64},
    [SET_ARM] = {CS_ARCH_ARM, CS_MODE_ARM, follow_arm},
    [SET_THUMB] = {CS_ARCH_ARM, CS_MODE_THUMB, follow_arm},
    [SET_PPC64] = {CS_ARCH_PPC, CS_MODE_64, follow_ppc64},
    [SET_S390] = {CS_ARCH_SYSZ, CS_MODE_BIG_ENDIAN, follow_s390},
};

int capstone_open(struct capstone *capstone, enum instruction_set set, struct cursor code)
{
    struct capstone_mode *mode = &capstone->modes[set][code.swap];
    if (mode->decoded)
        return 0;
    if (!capstone->library &&
        !(capstone->library = dlopen(SONAME(CS_API_MAJOR), RTLD_LAZY | RTLD_NODELETE)))
        return ENOENT;
    capstone->decode = LOOK_UP(capstone, cs_disasm_iter);
    cs_mode order = code.swap != HOST_IS_BIG_ENDIAN ? CS_MODE_BIG_ENDIAN : CS_MODE_LITTLE_ENDIAN;
    cs_err fault =
        LOOK_UP(capstone, cs_open)(sets[set].architecture, sets[set].mode | order, &mode->handle);
    if (fault)
        return fault == CS_ERR_MEM ? ENOMEM : ENOENT;
    LOOK_UP(capstone, cs_option)(mode->handle, CS_OPT_DETAIL, CS_OPT_ON);
    mode->decoded = LOOK_UP(capstone, cs_malloc)(mode->handle);
    return mode->decoded ? 0 : ENOMEM;
}

void capstone_deinit(struct capstone *capstone)
{
    if (!capstone->library)
        return;
    for (size_t i = 0; i < 2 * (size_t)SET_COUNT; i++) {
        struct capstone_mode *mode = &capstone->modes[i / 2][i % 2];
        if (mode->decoded)
            LOOK_UP(capstone, cs_free)(mode->decoded, 1);
        LOOK_UP(capstone, cs_close)(&mode->handle);
    }
    dlclose(capstone->library);
}

bool capstone_decode(const struct capstone *capstone, enum instruction_set set, struct cursor code,
                     uint64_t address, struct instruction *instruction)
{
    const struct capstone_mode *mode = &capstone->modes[set][code.swap];
    const uint8_t *at = code.at;
    size_t left = cursor_left(&code);
    const cs_insn *decoded = mode->decoded;
    if (!capstone->decode(mode->handle, &at, &left, &address, mode->decoded))
        return false;
    instruction->size = decoded->size;
    snprintf(instruction->text, sizeof instruction->text, "%s%s%s", decoded->mnemonic,
             *decoded->op_str ? " " : "", decoded->op_str);
    sets[set].follow(decoded, code, instruction);
    return true;
}
