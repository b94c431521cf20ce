#include "disassemble/zydis.h"

void zydis_init(struct zydis *zydis)
{
    static const struct {
        ZydisFormatterProperty name;
        ZyanUPointer value;
    } properties[] = {
        {ZYDIS_FORMATTER_PROP_FORCE_SIZE, true},
        {ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, false},
        {ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, true},
        {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED},
        {ZYDIS_FORMATTER_PROP_ADDR_PADDING_RELATIVE, ZYDIS_PADDING_DISABLED},
        {ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED},
        {ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED},
    };
    ZydisDecoderInit(&zydis->long_mode, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderInit(&zydis->legacy_mode, ZYDIS_MACHINE_MODE_LEGACY_32, ZYDIS_STACK_WIDTH_32);
    ZydisFormatterInit(&zydis->formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    for (size_t i = 0; i < COUNT_OF(properties); i++)
        ZydisFormatterSetProperty(&zydis->formatter, properties[i].name, properties[i].value);
}

static enum flow flow_of(const ZydisDecodedInstruction *decoded)
{
    switch (decoded->meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
        return FLOW_BRANCH;
    case ZYDIS_CATEGORY_UNCOND_BR:
        return FLOW_JUMP;
    case ZYDIS_CATEGORY_CALL:
        return FLOW_CALL;
    case ZYDIS_CATEGORY_RET:
        return FLOW_RETURN;
    default:
        return FLOW_ON;
    }
}

static enum operand_use use_of(const ZydisDecodedOperand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative)
        return OPERAND_TARGET;
    bool is_relative =
        operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.base == ZYDIS_REGISTER_RIP;
    return is_relative ? OPERAND_MEMORY : OPERAND_UNSTATED;
}

bool zydis_decode(const struct zydis *zydis, enum instruction_set set, struct cursor code,
                  uint64_t address, struct instruction *instruction)
{
    const ZydisDecoder *decoder = set == SET_X86_64 ? &zydis->long_mode : &zydis->legacy_mode;
    ZydisDecoderContext context;
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(decoder, &context, code.at, cursor_left(&code),
                                                  &decoded)) ||
        ZYAN_FAILED(ZydisDecoderDecodeOperands(decoder, &context, &decoded, operands,
                                               decoded.operand_count)) ||
        ZYAN_FAILED(ZydisFormatterFormatInstruction(
            &zydis->formatter, &decoded, operands, decoded.operand_count_visible, instruction->text,
            sizeof instruction->text, address, NULL)))
        return false;
    instruction->size = decoded.length;
    instruction->flow = flow_of(&decoded);
    for (size_t i = 0; !instruction->use && i < decoded.operand_count_visible; i++) {
        ZyanU64 absolute;
        if (ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&decoded, &operands[i], address, &absolute))) {
            instruction->use = use_of(&operands[i]);
            instruction->operand = absolute;
        }
    }
    return true;
}
