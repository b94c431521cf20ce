#include "support/profile_builder.h"

#include "support/test.h"

#include <stdio.h>

enum {
    PERIOD = 1000000
};

struct profile profile_new(void)
{
    struct profile profile = {
        .event = "cpu-clock",
        .unit = "nanoseconds",
        .filters = "",
        .hostname = "",
        .command_line = "/usr/bin/perf record -g ./app",
    };
    assert_true(vector_push(&profile.nodes, (struct profile_node){.file = ""}));
    return profile;
}

static enum function_kind kind_by_name(const char *name, const char *dso)
{
    if (!strcmp(name, "unknown"))
        return FUNCTION_UNKNOWN;
    if (!strcmp(name, "[truncated]"))
        return FUNCTION_TRUNCATED;
    if (strstr(name, "inlined_") == name)
        return FUNCTION_INLINED;
    if (!strcmp(dso, "[kernel]"))
        return FUNCTION_KERNEL;
    return strcmp(dso, "[JIT]") ? FUNCTION_USER : FUNCTION_JIT;
}

static const char *intern(struct profile *profile, const char *string)
{
    const char *pooled = string_pool_intern(&profile->strings, string);
    assert_non_null(pooled);
    return pooled;
}

static uint32_t find_function(struct profile *profile, const char *name, const char *dso,
                              uint64_t start)
{
    vector_each (known, &profile->functions) {
        if (known->name == name && known->dso == dso && known->start == start)
            return (uint32_t)(known - profile->functions.items);
    }
    char path[256], build_id[3];
    snprintf(path, sizeof path, "/opt/%s", dso);
    snprintf(build_id, sizeof build_id, "%02x", (unsigned char)*dso);
    struct profile_function function = {
        .kind = kind_by_name(name, dso),
        .name = name,
        .linkage_name = "",
        .dso = dso,
        .dso_path = intern(profile, path),
        .build_id = intern(profile, build_id),
        .start = start,
    };
    assert_true(vector_push(&profile->functions, function));
    return (uint32_t)profile->functions.count - 1;
}

static const char *next_field(struct profile *profile, char **frame, const char *otherwise)
{
    const char *field = strsep(frame, "|");
    return intern(profile, field && *field ? field : otherwise);
}

static uint32_t find_child(struct profile *profile, uint32_t parent, char *frame)
{
    const char *name = next_field(profile, &frame, "");
    const char *dso = next_field(profile, &frame, "app");
    struct profile_node node = {.parent = parent, .file = next_field(profile, &frame, "")};
    node.line = (uint32_t)atoi(next_field(profile, &frame, "0"));
    node.function = find_function(profile, name, dso, atoi(next_field(profile, &frame, "0")));

    for (uint32_t i = parent + 1; i < profile->nodes.count; i++) {
        const struct profile_node *known = &profile->nodes.items[i];
        if (known->parent == parent && known->function == node.function && known->line == node.line)
            return i;
    }
    assert_true(vector_push(&profile->nodes, node));
    return (uint32_t)profile->nodes.count - 1;
}

static void add_samples(struct cost *cost, uint64_t samples)
{
    cost->samples += samples;
    cost->period += samples * PERIOD;
}

void profile_add(struct profile *profile, uint64_t samples, const char *stack)
{
    char *copy = strdup(stack), *rest = copy;
    assert_non_null(copy);
    uint32_t node = 0;
    add_samples(&profile->nodes.items[0].total, samples);
    while (rest) {
        node = find_child(profile, node, strsep(&rest, ";"));
        add_samples(&profile->nodes.items[node].total, samples);
    }
    add_samples(&profile->nodes.items[node].self, samples);
    free(copy);
}
