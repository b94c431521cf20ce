#include "unwind/rule_finder.h"

void rule_finder_deinit(struct rule_finder *finder)
{
    for (size_t i = 0; i < finder->files.capacity; i++)
        file_rules_destroy(finder->files.slots[i].pointer);
    hash_table_deinit(&finder->files);
    jit_rules_deinit(&finder->jit_rules);
    rule_pool_deinit(&finder->pool);
}

struct file_rules *rule_finder_file(struct rule_finder *finder, struct dso *dso, struct error *err)
{
    if (!dso_load(finder->dsos, dso, err))
        return NULL;
    uintptr_t key = (uintptr_t)binary_owner(&dso->binary);
    struct file_rules *rules = hash_table_pointer(&finder->files, key);
    if (rules)
        return rules;
    rules = file_rules_create(&dso->binary);
    if (rules && hash_table_add_pointer(&finder->files, key, rules))
        return rules;
    file_rules_destroy(rules);
    return null_for_no_memory(err);
}

struct location rule_finder_locate(const struct rule_finder *finder, uint64_t address)
{
    const struct range *map = range_map_find(&finder->space->maps, address);
    if (!map)
        return (struct location){0};
    return (struct location){.dso = map->owner, .address = map->offset + (address - map->start)};
}

// NULL after an error.
static const struct rule *look_up(struct rule_finder *finder, struct location place)
{
    const struct jit_function *dumped =
        place.dso && place.symbol ? jit_code_function(place.dso->jit, place.symbol) : NULL;
    if (dumped)
        return jit_rules_find(&finder->jit_rules, &finder->pool, finder->cpu, dumped, place.address,
                              finder->err);
    if (!place.dso || place.dso->kind != DSO_FILE)
        return rule_of_kind(place.dso && place.dso->kind == DSO_JIT ? RULE_JIT : RULE_NOT_CODE);
    struct file_rules *rules = rule_finder_file(finder, place.dso, finder->err);
    if (!rules)
        return NULL;
    const struct rule *rule = file_rules_find(rules, &finder->pool, place.address);
    if (!rule)
        fail_no_memory(finder->err);
    return rule;
}

const struct rule *rule_finder_fill(struct rule_finder *finder, struct cached_rule *slot,
                                    uint64_t address)
{
    struct location place = {0};
    finder->failed =
        finder->failed || !address_space_locate(finder->space, address, &place, finder->err);
    uint32_t dso_index = place.dso ? place.dso->index : UINT32_MAX;
    const struct rule *rule = finder->failed ? NULL : slot->rule;
    // A JIT may have put another function there.
    if (!rule || slot->dso_index != dso_index || slot->offset != place.address ||
        (place.dso && place.dso->jit))
        rule = finder->failed ? NULL : look_up(finder, place);
    if (!rule) {
        finder->failed = true;
        return rule_of_kind(RULE_NOT_CODE);
    }
    *slot = (struct cached_rule){address, rule, finder->space->version, dso_index, place.address};
    return rule;
}
