#include "machine/runtime.h"

#include <fnmatch.h>

static enum runtime runtime_in(const struct dso *file)
{
    static const struct {
        const char *pattern;
        enum runtime runtime;
    } files[] = {
        {"libjvm.so*", RUNTIME_JAVA}, {"libpython3*", RUNTIME_PYTHON},
        {"python3*", RUNTIME_PYTHON}, {"libnode.so*", RUNTIME_NODE},
        {"node", RUNTIME_NODE},
    };
    for (size_t i = 0; file->kind == DSO_FILE && i < COUNT_OF(files); i++)
        if (fnmatch(files[i].pattern, file->short_name, 0) == 0)
            return files[i].runtime;
    return RUNTIME_OTHER;
}

enum runtime runtime_of(struct dso *jit, const struct address_space *space)
{
    if (jit->runtime)
        return jit->runtime;
    jit->runtime = RUNTIME_OTHER;
    for (const struct range *map = range_map_next(&space->maps, 0); map;
         map = range_map_next(&space->maps, map->end)) {
        enum runtime runtime = runtime_in(map->owner);
        jit->runtime = runtime > jit->runtime ? runtime : jit->runtime;
    }
    return jit->runtime;
}
