#include "unwind/call_site.h"

enum {
    LONGEST_CALL = 7, // x86's, without its prefixes
    X86_DIRECT_SIZE = 5,
};

static uint64_t sign_extend(uint64_t value, unsigned bits)
{
    uint64_t sign = UINT64_C(1) << (bits - 1);
    return ((value & (2 * sign - 1)) ^ sign) - sign;
}

// At the `size` bytes before `offset`.
static struct cursor code_before(const struct elf_file *file, uint64_t offset, size_t size)
{
    struct cursor code = elf_file_bytes(file);
    cursor_take(&code, offset - size);
    return code;
}

// The size of an x86 `call *OPERAND` at the cursor, or 0 for any other instruction.
static size_t x86_indirect_size(struct cursor code)
{
    unsigned opcode = cursor_u8(&code), modrm = cursor_u8(&code), mod = modrm >> 6;
    if (opcode != 0xff || (modrm >> 3 & 7) != 2)
        return 0;
    if (mod == 3)
        return 2;
    bool has_sib = (modrm & 7) == 4;
    unsigned base = (has_sib ? cursor_u8(&code) : modrm) & 7;
    return 2 + has_sib + (mod == 1 ? 1 : mod == 2 || base == 5 ? 4 : 0);
}

// x86 cannot be decoded backwards, so other bytes may pass for a call; no call is missed.
static enum call_site on_x86(const struct elf_file *file, uint64_t offset, uint64_t *target)
{
    struct cursor code = code_before(file, offset, X86_DIRECT_SIZE);
    bool is_direct = cursor_u8(&code) == 0xe8;
    *target = offset + sign_extend(cursor_u32(&code), 32);
    if (is_direct)
        return CALL_SITE_DIRECT;
    for (size_t size = 2; size <= LONGEST_CALL; size++)
        if (x86_indirect_size(code_before(file, offset, size)) == size)
            return CALL_SITE_INDIRECT;
    return CALL_SITE_NONE;
}

static enum call_site on_arm64(uint32_t instruction, uint64_t at, uint64_t *target)
{
    *target = at + 4 * sign_extend(instruction, 26);
    if (instruction >> 26 == 0x25) // bl
        return CALL_SITE_DIRECT;
    bool is_blr = (instruction & 0xfefff000) == 0xd63f0000; // or one of its authenticating forms
    return is_blr ? CALL_SITE_INDIRECT : CALL_SITE_NONE;
}

// Any branch whose last bit is set writes the link register.
static enum call_site on_powerpc(uint32_t instruction, uint64_t at, uint64_t *target)
{
    unsigned opcode = instruction >> 26;
    *target = at + sign_extend(instruction & ~3U, 26);
    if (!(instruction & 1) || (opcode != 16 && opcode != 18 && opcode != 19))
        return CALL_SITE_NONE;
    return opcode == 18 ? CALL_SITE_DIRECT : CALL_SITE_INDIRECT;
}

enum call_site call_site_before(const struct elf_file *file, uint64_t offset, uint64_t *target)
{
    if (!file)
        return CALL_SITE_UNKNOWN;
    struct cursor code = code_before(file, offset, sizeof(uint32_t));
    uint32_t word = cursor_u32(&code);
    if (code.overrun)
        return CALL_SITE_UNKNOWN;
    switch (file->header.e_machine) {
    case EM_386:
    case EM_X86_64:
        return on_x86(file, offset, target);
    case EM_AARCH64: // its code is little-endian, whatever its data is
        word = file->header.e_ident[EI_DATA] == ELFDATA2MSB ? __builtin_bswap32(word) : word;
        return on_arm64(word, offset - sizeof word, target);
    case EM_PPC:
    case EM_PPC64:
        return on_powerpc(word, offset - sizeof word, target);
    default:
        return CALL_SITE_UNKNOWN;
    }
}
