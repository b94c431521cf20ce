// The records that tell of threads, maps and symbols, as perf_event_open(2) lays them out.
#include "perfdata/records/parse.h"

#include <sys/mman.h>

static int32_t take_pid(struct cursor *body)
{
    return (int32_t)cursor_u32(body);
}

// The field always has room for the longest id.
static struct build_id build_id_in(const unsigned char *field, size_t size)
{
    return field ? build_id_from(field, min_u64(size, BUILD_ID_MAX_SIZE)) : (struct build_id){0};
}

static void parse_mmap2_fields(struct cursor *body, uint16_t misc, struct mapping *mapping)
{
    if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
        uint8_t size = cursor_u8(body);
        cursor_take(body, 3);
        mapping->build_id = build_id_in(cursor_take(body, BUILD_ID_MAX_SIZE), size);
    } else {
        mapping->file.major = cursor_u32(body);
        mapping->file.minor = cursor_u32(body);
        mapping->file.inode = cursor_u64(body);
        mapping->file.generation = cursor_u64(body);
    }
    // The rest of the protection is of no use: perf leaves it 0 in its records of the kernel's
    // maps.
    mapping->is_generated = cursor_u32(body) & PROTECTION_OF_SIMPLEPERF_JIT;
    if (mapping->is_generated)
        mapping->offset = mapping->start;
    mapping->huge_pages = cursor_u32(body) & MAP_HUGETLB;
}

static const struct mapping *parse_mapping(const struct raw_record *raw, struct cursor *body,
                                           struct arena *arena)
{
    struct mapping *mapping = arena_allocate(arena, sizeof *mapping);
    if (!mapping)
        return NULL;
    mapping->pid = take_pid(body);
    mapping->tid = take_pid(body);
    mapping->start = cursor_u64(body);
    mapping->size = cursor_u64(body);
    mapping->offset = cursor_u64(body);
    if (raw->type == PERF_RECORD_MMAP2)
        parse_mmap2_fields(body, raw->misc, mapping);
    mapping->path = cursor_string(body);
    mapping->executable = !(raw->misc & PERF_RECORD_MISC_MMAP_DATA);
    return mapping;
}

static struct comm_change parse_comm(struct cursor *body, uint16_t misc)
{
    struct comm_change comm = {.exec = misc & PERF_RECORD_MISC_COMM_EXEC};
    comm.pid = take_pid(body);
    comm.tid = take_pid(body);
    comm.name = cursor_string(body);
    return comm;
}

static struct task_change parse_task(struct cursor *body, uint16_t misc)
{
    struct task_change task = {.synthesized = misc & PERF_RECORD_MISC_FORK_EXEC};
    task.pid = take_pid(body);
    task.parent_pid = take_pid(body);
    task.tid = take_pid(body);
    task.parent_tid = take_pid(body);
    return task;
}

static struct context_switch parse_switch(const struct raw_record *raw, struct cursor *body)
{
    bool cpu_wide = raw->type == PERF_RECORD_SWITCH_CPU_WIDE;
    struct context_switch change = {
        .out = raw->misc & PERF_RECORD_MISC_SWITCH_OUT,
        .preempted = raw->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT,
    };
    change.other_pid = cpu_wide ? take_pid(body) : -1;
    change.other_tid = cpu_wide ? take_pid(body) : -1;
    return change;
}

static struct kernel_symbol_change parse_kernel_symbol(struct cursor *body)
{
    struct kernel_symbol_change symbol = {.address = cursor_u64(body)};
    symbol.size = cursor_u32(body);
    symbol.is_bpf = cursor_u16(body) == PERF_RECORD_KSYMBOL_TYPE_BPF;
    symbol.unregister = cursor_u16(body) & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;
    symbol.name = cursor_string(body);
    return symbol;
}

struct named_build_id parse_build_id(struct cursor *body, uint16_t misc)
{
    struct named_build_id named = {.machine_pid = take_pid(body)};
    const unsigned char *field = cursor_take(body, BUILD_ID_MAX_SIZE);
    uint8_t size = cursor_u8(body);
    cursor_take(body, 3);
    named.id = build_id_in(field, misc & MISC_BUILD_ID_HAS_SIZE ? size : BUILD_ID_MAX_SIZE);
    named.path = cursor_string(body);
    return named;
}

static const struct named_build_id *keep_build_id(struct named_build_id named, struct arena *arena)
{
    struct named_build_id *kept = arena_allocate(arena, sizeof *kept);
    if (kept)
        *kept = named;
    return kept;
}

bool parse_side_band(const struct raw_record *raw, struct cursor *body, struct record *record,
                     struct arena *arena)
{
    switch (raw->type) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        record->type = RECORD_MMAP;
        return (record->mapping = parse_mapping(raw, body, arena));
    case PERF_RECORD_COMM:
        record->type = RECORD_COMM;
        record->comm = parse_comm(body, raw->misc);
        return true;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        record->type = raw->type == PERF_RECORD_FORK ? RECORD_FORK : RECORD_EXIT;
        record->task = parse_task(body, raw->misc);
        return true;
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
        record->type = RECORD_SWITCH;
        record->context_switch = parse_switch(raw, body);
        return true;
    case PERF_RECORD_KSYMBOL:
        record->type = RECORD_KSYMBOL;
        record->kernel_symbol = parse_kernel_symbol(body);
        return true;
    case PERF_RECORD_LOST:
        record->type = RECORD_LOST;
        return true;
    case PERF_RECORD_CGROUP:
        record->type = RECORD_CGROUP;
        record->cgroup.id = cursor_u64(body);
        record->cgroup.path = cursor_string(body);
        return true;
    default:
        record->type = RECORD_BUILD_ID;
        return (record->build_id = keep_build_id(parse_build_id(body, raw->misc), arena));
    }
}
