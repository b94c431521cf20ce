#include "perfdata/records/event_names.h"

#include "base/text.h"

#include <linux/hw_breakpoint.h>

static const char *const hardware_names[] = {
    "cycles",
    "instructions",
    "cache-references",
    "cache-misses",
    "branches",
    "branch-misses",
    "bus-cycles",
    "stalled-cycles-frontend",
    "stalled-cycles-backend",
    "ref-cycles",
};

static const char *const software_names[] = {
    "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
    "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
    "emulation-faults", "dummy",        "bpf-output",   "cgroup-switches",
};

static const char *const cache_names[] = {
    "L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node",
};

// By operation, then by result.
static const char *const cache_access_names[][2] = {
    {"loads", "load-misses"},
    {"stores", "store-misses"},
    {"prefetches", "prefetch-misses"},
};

static void append_cache_name(struct text *name, uint64_t config)
{
    uint8_t cache = (uint8_t)config, operation = (uint8_t)(config >> 8),
            result = (uint8_t)(config >> 16);
    if (cache < COUNT_OF(cache_names) && operation < COUNT_OF(cache_access_names) &&
        result < COUNT_OF(cache_access_names[0]))
        text_format(name, "%s-%s", cache_names[cache], cache_access_names[operation][result]);
    else
        text_append_string(name, "unknown-cache");
}

// False for the kinds of event that perf shows without modifiers.
static bool append_base_name(struct text *name, const struct perf_event_attr *attr)
{
    uint32_t generic = (uint32_t)attr->config; // on a hybrid CPU the upper half names the PMU
    switch (attr->type) {
    case PERF_TYPE_HARDWARE:
        text_append_string(name, generic < COUNT_OF(hardware_names) ? hardware_names[generic]
                                                                    : "unknown-hardware");
        return true;
    case PERF_TYPE_SOFTWARE:
        text_append_string(name, generic < COUNT_OF(software_names) ? software_names[generic]
                                                                    : "unknown-software");
        return true;
    case PERF_TYPE_HW_CACHE:
        append_cache_name(name, attr->config);
        return true;
    case PERF_TYPE_RAW:
        text_format(name, "raw 0x%llx", attr->config);
        return true;
    case PERF_TYPE_BREAKPOINT:
        text_format(
            name, "mem:0x%llx:%s%s%s", attr->bp_addr, attr->bp_type & HW_BREAKPOINT_R ? "r" : "",
            attr->bp_type & HW_BREAKPOINT_W ? "w" : "", attr->bp_type & HW_BREAKPOINT_X ? "x" : "");
        return true;
    case PERF_TYPE_TRACEPOINT:
        text_append_string(name, "unknown tracepoint");
        return false;
    default:
        text_format(name, "unknown attr type: %u", attr->type);
        return false;
    }
}

static void append_modifiers(struct text *name, const struct perf_event_attr *attr)
{
    bool by_level = attr->exclude_kernel || attr->exclude_user || attr->exclude_hv;
    // perf's default for guests flips once another modifier is given; only a departure is shown.
    bool by_machine = attr->exclude_host || attr->exclude_guest == (by_level || attr->precise_ip);
    const bool shown[] = {
        by_level && !attr->exclude_kernel,
        by_level && !attr->exclude_user,
        by_level && !attr->exclude_hv,
        attr->precise_ip > 0,
        attr->precise_ip > 1,
        attr->precise_ip > 2,
        by_machine && !attr->exclude_host,
        by_machine && !attr->exclude_guest,
    };
    const char *separator = ":";
    for (size_t i = 0; i < COUNT_OF(shown); i++) {
        if (shown[i]) {
            text_format(name, "%s%c", separator, "kuhpppHG"[i]);
            separator = "";
        }
    }
}

const char *event_default_name(const struct perf_event_attr *attr, struct arena *arena)
{
    struct text name = {0};
    if (append_base_name(&name, attr))
        append_modifiers(&name, attr);
    const char *copy = name.failed ? NULL : arena_copy_string(arena, text_string(&name));
    text_deinit(&name);
    return copy;
}
