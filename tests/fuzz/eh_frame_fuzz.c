// Any bytes as a file with call-frame information. Places in its code must each get a rule, and an
// entry that does not start after them.
#include "fuzz/fuzzed_elf.h"
#include "unwind/file_rules.h"

enum {
    PLACES = 64, // in each of the first segments
    MAX_SEGMENTS = 4,
};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void look_up(struct file_rules *rules, struct rule_pool *pool,
                    const struct elf_segment *segment)
{
    for (uint64_t i = 0; i < PLACES; i++) {
        uint64_t at = i * (segment->file_size / PLACES + 1);
        struct entry_bounds entry;
        if (!file_rules_find(rules, pool, segment->offset + at) ||
            !file_cfi_entry(rules->cfi, segment->address + at, &entry) ||
            entry.start > segment->address + at || entry.end < entry.start)
            abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct binary binary = {.code = open_fuzzed_elf(bytes, size)};
    if (!binary.code)
        return 0;
    struct file_rules *rules = file_rules_create(&binary);
    struct rule_pool pool = {0};
    for (size_t i = 0; i < min_u64(binary.code->segments.count, MAX_SEGMENTS); i++)
        look_up(rules, &pool, &binary.code->segments.items[i]);
    file_rules_destroy(rules);
    rule_pool_deinit(&pool);
    binary_deinit(&binary);
    return 0;
}
