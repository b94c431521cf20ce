// The order is that of each architecture's <asm/perf_regs.h>.
#include "perfdata/records/register_names.h"

#include <string.h>

static const char *names_of(enum architecture architecture)
{
    switch (architecture) {
    case ARCHITECTURE_X86_64:
    case ARCHITECTURE_I386:
        return "ax bx cx dx si di bp sp ip flags cs ss ds es fs gs r8 r9 r10 r11 r12 r13 r14 r15 ";
    case ARCHITECTURE_ARM64:
        return "x0 x1 x2 x3 x4 x5 x6 x7 x8 x9 x10 x11 x12 x13 x14 x15 x16 x17 x18 x19 x20 x21 x22 "
               "x23 x24 x25 x26 x27 x28 x29 lr sp pc ";
    case ARCHITECTURE_ARM:
        return "r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 fp ip sp lr pc ";
    default:
        return "";
    }
}

const char *register_name(enum architecture architecture, unsigned bit, const char *prefix,
                          struct arena *arena)
{
    const char *name = names_of(architecture);
    for (unsigned i = 0; i < bit && *name; i++)
        name += strcspn(name, " ") + 1;
    return *name ? arena_format(arena, "%s.%.*s", prefix, (int)strcspn(name, " "), name)
                 : arena_format(arena, "%s.%u", prefix, bit);
}
