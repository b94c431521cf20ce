#include "base/architecture.h"

#include "base/compiler.h"

#include <fnmatch.h>

static const struct {
    const char *pattern;
    enum architecture architecture;
} names[] = {
    {"x86_64", ARCHITECTURE_X86_64}, {"i?86", ARCHITECTURE_I386}, {"aarch64*", ARCHITECTURE_ARM64},
    {"arm64", ARCHITECTURE_ARM64},   {"arm*", ARCHITECTURE_ARM},  {"ppc*", ARCHITECTURE_POWERPC},
    {"?*", ARCHITECTURE_OTHER},
};

enum architecture architecture_from_name(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(names); i++)
        if (fnmatch(names[i].pattern, name, 0) == 0)
            return names[i].architecture;
    return ARCHITECTURE_UNKNOWN;
}
