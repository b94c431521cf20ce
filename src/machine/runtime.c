#include "machine/runtime.h"

#include "base/compiler.h"

#include <fnmatch.h>

enum runtime runtime_in(const char *name)
{
    static const struct {
        const char *pattern;
        enum runtime runtime;
    } files[] = {
        {"libjvm.so*", RUNTIME_JAVA}, {"libpython3*", RUNTIME_PYTHON},
        {"python3*", RUNTIME_PYTHON}, {"libnode.so*", RUNTIME_NODE},
        {"node", RUNTIME_NODE},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (fnmatch(files[i].pattern, name, 0) == 0)
            return files[i].runtime;
    return RUNTIME_OTHER;
}
