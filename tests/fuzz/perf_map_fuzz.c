// Any bytes as a perf map. The last line must be the one that its own start resolves to.
#include "symbols/jit/perf_map.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct perf_map map = {0};
    text_append(&map.contents, bytes, size);
    if (perf_map_parse(&map) && map.symbols.count) {
        const struct symbol *last = &map.symbols.items[map.symbols.count - 1];
        if (!*last->name || (last->start < last->end && perf_map_find(&map, last->start) != last))
            abort();
    }
    perf_map_deinit(&map);
    return 0;
}
