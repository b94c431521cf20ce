#include "disassemble/instruction_set.h"

#include <elf.h>
#include <fnmatch.h>

static const struct {
    const char *pattern;
    unsigned machine;
    enum instruction_set set;
} sets[] = {
    {"x86_64", EM_X86_64, SET_X86_64},   {"i?86", EM_386, SET_X86_32},
    {"aarch64*", EM_AARCH64, SET_ARM64}, {"arm64", EM_AARCH64, SET_ARM64},
    {"arm*", EM_ARM, SET_ARM},           {"ppc64*", EM_PPC64, SET_PPC64},
    {"s390*", EM_S390, SET_S390},
};

enum instruction_set instruction_set_of_machine(unsigned machine)
{
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        if (sets[i].machine == machine)
            return sets[i].set;
    return SET_UNSUPPORTED;
}

enum instruction_set instruction_set_of_name(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(sets); i++)
        if (fnmatch(sets[i].pattern, name, 0) == 0)
            return sets[i].set;
    return SET_UNSUPPORTED;
}

// Arm instructions are aligned words, and most start with the condition "always".
enum instruction_set arm_or_thumb(struct cursor code, uint64_t address)
{
    size_t words = cursor_left(&code) / 4, unconditional = 0;
    for (size_t i = 0; i < words; i++)
        unconditional += cursor_u32(&code) >> 28 == 0xe;
    return address % 4 || cursor_left(&code) || 2 * unconditional < words ? SET_THUMB : SET_ARM;
}

size_t instruction_length(enum instruction_set set, struct cursor code)
{
    switch (set) {
    case SET_X86_64:
    case SET_X86_32:
        return 1;
    case SET_THUMB:
        return cursor_u16(&code) >> 11 >= 0x1d ? 4 : 2;
    case SET_PPC64:
        return cursor_u32(&code) >> 26 == 1 ? 8 : 4; // POWER10's prefix
    case SET_S390:
        return (size_t[]){2, 4, 4, 6}[cursor_u8(&code) >> 6];
    default:
        return 4;
    }
}
