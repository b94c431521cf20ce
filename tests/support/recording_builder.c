// Encodes records as perf_event_open(2) lays them out.
#include "support/recording_builder_internal.h"

#include <sys/mman.h>

enum {
    READ_FORMAT_LOST = 1 << 4,
    BRANCH_COUNTERS = 1 << 19,
    MISC_BUILD_ID_SIZE = 1 << 15,
};

struct origin {
    RECORD_SPEC_FIELDS;
};

#define ORIGIN(spec)                                                              \
    ((struct origin){.mode = (spec)->mode ? (spec)->mode : PERF_RECORD_MISC_USER, \
                     .pid = (spec)->pid,                                          \
                     .tid = (spec)->tid ? (spec)->tid : (spec)->pid,              \
                     .cpu = (spec)->cpu,                                          \
                     .time = (spec)->time,                                        \
                     .event = (spec)->event})

void put_bytes(struct output *out, const void *bytes, size_t size)
{
    if (size)
        text_append(&out->bytes, bytes, size);
    assert_false(out->bytes.failed);
}

void put_zeros(struct output *out, size_t count)
{
    assert_true(text_reserve(&out->bytes, count));
    memset(out->bytes.bytes + out->bytes.length, 0, count);
    out->bytes.length += count;
}

void patch_number(struct output *out, size_t offset, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        out->bytes.bytes[offset + (out->big_endian ? size - 1 - i : i)] = (char)(value >> 8 * i);
}

void put_number(struct output *out, uint64_t value, size_t size)
{
    put_zeros(out, size);
    patch_number(out, out->bytes.length - size, value, size);
}

void put_padded(struct output *out, const char *text)
{
    put_bytes(out, text, strlen(text));
    put_zeros(out, 8 - strlen(text) % 8);
}

static void put_words(struct output *out, struct word_list words)
{
    for (size_t i = 0; i < words.count; i++)
        put_u64(out, words.items[i]);
}

static void put_pair(struct output *out, int32_t first, int32_t second)
{
    put_u32(out, first);
    put_u32(out, second);
}

// Twenty bytes, padded with zeros.
static void put_build_id(struct output *out, const char *hex)
{
    size_t size = strlen(hex) / 2;
    assert_true(size <= 20);
    for (size_t i = 0; i < size; i++)
        put_number(out, strtoul((char[]){hex[2 * i], hex[2 * i + 1], 0}, NULL, 16), 1);
    put_zeros(out, 20 - size);
}

size_t begin_record(struct output *out, uint32_t type, uint16_t misc)
{
    put_u32(out, type);
    put_number(out, misc, 2);
    put_zeros(out, 2);
    return out->bytes.length - 8;
}

void end_record(struct output *out, size_t start)
{
    assert_true(out->bytes.length - start <= UINT16_MAX);
    patch_number(out, start + 6, out->bytes.length - start, 2);
}

struct builder *builder_create(const struct recording_spec *spec)
{
    struct builder *b = calloc(1, sizeof *b);
    assert_non_null(b);
    b->spec = *spec;
    if (!spec->attr_size)
        b->spec.attr_size = 128;
    b->records.big_endian = b->build_ids.big_endian = b->formats.big_endian = spec->big_endian;
    return b;
}

void builder_destroy(struct builder *b)
{
    vector_free(&b->events);
    vector_free(&b->record_list);
    text_deinit(&b->records.bytes);
    text_deinit(&b->build_ids.bytes);
    text_deinit(&b->formats.bytes);
    for (size_t i = 0; i < FEATURE_COUNT; i++)
        text_deinit(&b->features[i].bytes);
    free(b);
}

void builder_add_event(struct builder *b, const struct event_spec *event)
{
    struct event_spec copy = *event;
    copy.sample_type = copy.sample_type ? copy.sample_type : DEFAULT_SAMPLE_TYPE;
    copy.period = copy.period ? copy.period : 1;
    assert_int_equal(b->record_list.count, 0);
    assert_true(vector_push(&b->events, copy));
}

void builder_settle_events(struct builder *b)
{
    if (!b->events.count)
        add_event(b, .name = "cpu-clock", .type = PERF_TYPE_SOFTWARE);
    vector_each (event, &b->events)
        if (b->events.count > 1 && !(event->sample_type & PERF_SAMPLE_ID))
            event->sample_type |= PERF_SAMPLE_IDENTIFIER;
}

void builder_add_tracepoint_format(struct builder *b, const char *system, const char *format)
{
    put_bytes(&b->formats, system, strlen(system) + 1);
    put_u32(&b->formats, 1);
    put_u64(&b->formats, strlen(format));
    put_bytes(&b->formats, format, strlen(format));
    b->format_count++;
}

void builder_add_feature(struct builder *b, unsigned feature, const void *bytes, size_t size)
{
    put_bytes(&b->features[feature], bytes, size);
}

void builder_add_build_id(struct builder *b, const struct build_id_spec *entry)
{
    struct output *out = &b->build_ids;
    uint16_t mode = entry->mode ? entry->mode : PERF_RECORD_MISC_USER;
    bool in_guest = mode >= PERF_RECORD_MISC_GUEST_KERNEL;
    size_t start = begin_record(out, 67, mode | MISC_BUILD_ID_SIZE);
    put_u32(out, entry->machine_pid || in_guest ? entry->machine_pid : -1);
    put_build_id(out, entry->id);
    put_number(out, strlen(entry->id) / 2, 1);
    put_zeros(out, 3);
    put_padded(out, entry->path);
    put_zeros(out, 4);
    end_record(out, start);
}

// Starts a record in the builder's list, and returns where to put its body.
static struct output *open_record(struct builder *b, uint32_t type, uint16_t misc,
                                  struct origin origin)
{
    builder_settle_events(b);
    assert_true(origin.event < b->events.count);
    struct built_record record = {
        .type = type,
        .cpu = type < FIRST_USER_RECORD && origin.time ? origin.cpu : -1,
        .offset = begin_record(&b->records, type, origin.mode | misc),
    };
    assert_true(vector_push(&b->record_list, record));
    return &b->records;
}

static void put_if(struct output *out, uint64_t wanted, uint64_t value)
{
    if (wanted)
        put_u64(out, value);
}

// The fields that a sample and a trailer have in the same order; a trailer has no address.
static void put_origin(struct output *out, uint64_t fields, struct origin origin, uint64_t address)
{
    if (fields & PERF_SAMPLE_TID)
        put_pair(out, origin.pid, origin.tid);
    put_if(out, fields & PERF_SAMPLE_TIME, origin.time);
    put_if(out, fields & PERF_SAMPLE_ADDR, address);
    put_if(out, fields & PERF_SAMPLE_ID, builder_event_id(origin.event));
    put_if(out, fields & PERF_SAMPLE_STREAM_ID, builder_event_id(origin.event));
    if (fields & PERF_SAMPLE_CPU)
        put_pair(out, origin.cpu, 0);
}

static void close_record(struct builder *b, struct origin origin)
{
    struct built_record *record = &b->record_list.items[b->record_list.count - 1];
    const struct event_spec *event = &b->events.items[origin.event];
    if (record->type < FIRST_USER_RECORD && record->type != PERF_RECORD_SAMPLE &&
        !event->no_sample_id_all) {
        put_origin(&b->records, event->sample_type & ~PERF_SAMPLE_ADDR, origin, 0);
        put_if(&b->records, event->sample_type & PERF_SAMPLE_IDENTIFIER,
               builder_event_id(origin.event));
    }
    end_record(&b->records, record->offset);
    record->size = b->records.bytes.length - record->offset;
}

static void put_counters(struct output *out, uint64_t format, const struct sample_spec *sample)
{
    bool group = format & PERF_FORMAT_GROUP;
    assert_true(group || sample->counters.count == 1);
    put_u64(out, group ? sample->counters.count : sample->counters.items[0]);
    put_if(out, format & PERF_FORMAT_TOTAL_TIME_ENABLED, sample->time);
    put_if(out, format & PERF_FORMAT_TOTAL_TIME_RUNNING, sample->time);
    for (size_t i = 0; i < sample->counters.count; i++) {
        put_if(out, group, sample->counters.items[i]);
        put_if(out, format & PERF_FORMAT_ID, builder_event_id(sample->event + i));
        put_if(out, format & READ_FORMAT_LOST, 0);
    }
}

// A big-endian compiler gives out bit-fields from the top of the word.
static uint64_t big_endian_branch_flags(uint64_t flags)
{
    static const unsigned widths[] = {1, 1, 1, 1, 16, 4, 2, 4, 3};
    uint64_t result = 0;
    unsigned at = 0;
    for (size_t i = 0; i < COUNT_OF(widths); at += widths[i++])
        result |= (flags >> at & ((1U << widths[i]) - 1)) << (64 - at - widths[i]);
    return result;
}

static void put_branches(struct output *out, uint64_t branch_type, struct word_list branches)
{
    put_u64(out, branches.count / 3);
    put_if(out, branch_type & PERF_SAMPLE_BRANCH_HW_INDEX, UINT64_MAX);
    for (size_t i = 0; i < branches.count; i++) {
        uint64_t word = branches.items[i];
        put_u64(out, i % 3 == 2 && out->big_endian ? big_endian_branch_flags(word) : word);
    }
    if (branch_type & BRANCH_COUNTERS)
        put_zeros(out, branches.count / 3 * 8);
}

static void put_registers(struct output *out, uint64_t mask, struct word_list values,
                          const struct sample_spec *sample)
{
    assert_true(!values.count || values.count == (size_t)__builtin_popcountll(mask));
    uint64_t abi = sample->is_32_bit ? PERF_SAMPLE_REGS_ABI_32 : PERF_SAMPLE_REGS_ABI_64;
    put_u64(out, values.count ? abi | (sample->simd.count ? 4 : 0) : PERF_SAMPLE_REGS_ABI_NONE);
    put_words(out, values);
    if (values.count)
        put_words(out, sample->simd);
}

static void put_stack(struct output *out, uint32_t copy_size, struct byte_list stack)
{
    size_t size = stack.count ? (max_u64(copy_size, stack.count) + 7) / 8 * 8 : 0;
    put_u64(out, size);
    put_bytes(out, stack.items, stack.count);
    put_zeros(out, size - stack.count);
    put_if(out, size, stack.count);
}

static void put_raw(struct output *out, struct byte_list raw)
{
    size_t padding = (8 - (4 + raw.count) % 8) % 8;
    put_number(out, raw.count + padding, 4);
    put_bytes(out, raw.items, raw.count);
    put_zeros(out, padding);
}

void builder_add_sample(struct builder *b, const struct sample_spec *sample)
{
    struct output *out = open_record(b, PERF_RECORD_SAMPLE, 0, ORIGIN(sample));
    const struct event_spec *event = &b->events.items[sample->event];
    uint64_t fields = event->sample_type;
    put_if(out, fields & PERF_SAMPLE_IDENTIFIER, builder_event_id(sample->event));
    put_if(out, fields & PERF_SAMPLE_IP, sample->ip);
    put_origin(out, fields, ORIGIN(sample), sample->address);
    put_if(out, fields & PERF_SAMPLE_PERIOD, sample->period ? sample->period : event->period);
    if (fields & PERF_SAMPLE_READ)
        put_counters(out, event->read_format, sample);
    if (fields & PERF_SAMPLE_CALLCHAIN) {
        put_u64(out, sample->chain.count);
        put_words(out, sample->chain);
    }
    if (fields & PERF_SAMPLE_RAW)
        put_raw(out, sample->raw);
    if (fields & PERF_SAMPLE_BRANCH_STACK)
        put_branches(out, event->branch_sample_type, sample->branches);
    if (fields & PERF_SAMPLE_REGS_USER)
        put_registers(out, event->regs_user, sample->user_registers, sample);
    if (fields & PERF_SAMPLE_STACK_USER)
        put_stack(out, event->stack_user, sample->user_stack);
    put_if(out, fields & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT), sample->weight);
    put_if(out, fields & PERF_SAMPLE_DATA_SRC, sample->data_source);
    put_if(out, fields & PERF_SAMPLE_TRANSACTION, sample->transaction);
    if (fields & PERF_SAMPLE_REGS_INTR)
        put_registers(out, event->regs_intr, sample->interrupt_registers, sample);
    put_if(out, fields & PERF_SAMPLE_PHYS_ADDR, sample->physical_address);
    put_if(out, fields & PERF_SAMPLE_CGROUP, sample->cgroup);
    put_if(out, fields & PERF_SAMPLE_DATA_PAGE_SIZE, sample->data_page_size);
    put_if(out, fields & PERF_SAMPLE_CODE_PAGE_SIZE, sample->code_page_size);
    put_if(out, fields & PERF_SAMPLE_AUX, 0);
    close_record(b, ORIGIN(sample));
}

static void put_mmap2_fields(struct output *out, const struct mmap_spec *map)
{
    if (map->build_id) {
        put_number(out, strlen(map->build_id) / 2, 1);
        put_zeros(out, 3);
        put_build_id(out, map->build_id);
    } else {
        put_u32(out, map->major);
        put_u32(out, map->minor);
        put_words(out, WORDS(map->inode, map->generation));
    }
    put_u32(out, PROT_READ | map->protection | (map->not_executable ? 0 : PROT_EXEC));
    put_u32(out, MAP_PRIVATE | (map->huge_pages ? MAP_HUGETLB : 0));
}

void builder_add_mmap(struct builder *b, const struct mmap_spec *map)
{
    struct origin origin = ORIGIN(map);
    uint16_t misc = (map->not_executable ? PERF_RECORD_MISC_MMAP_DATA : 0) |
                    (map->build_id ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0);
    struct output *out =
        open_record(b, map->old_form ? PERF_RECORD_MMAP : PERF_RECORD_MMAP2, misc, origin);
    put_pair(out, origin.pid, origin.tid);
    put_words(out, WORDS(map->start, map->size, map->offset));
    if (!map->old_form)
        put_mmap2_fields(out, map);
    put_padded(out, map->path);
    close_record(b, origin);
}

void builder_add_comm(struct builder *b, const struct comm_spec *comm)
{
    struct origin origin = ORIGIN(comm);
    struct output *out =
        open_record(b, PERF_RECORD_COMM, comm->exec ? PERF_RECORD_MISC_COMM_EXEC : 0, origin);
    put_pair(out, origin.pid, origin.tid);
    put_padded(out, comm->name);
    close_record(b, origin);
}

void builder_add_task(struct builder *b, uint32_t type, const struct task_spec *task)
{
    struct origin origin = ORIGIN(task);
    struct output *out =
        open_record(b, type, task->synthesized ? PERF_RECORD_MISC_FORK_EXEC : 0, origin);
    put_pair(out, origin.pid, task->parent_pid);
    put_pair(out, origin.tid, task->parent_tid ? task->parent_tid : task->parent_pid);
    put_u64(out, task->time);
    close_record(b, origin);
}

void builder_add_ksymbol(struct builder *b, const struct ksymbol_spec *symbol)
{
    struct output *out = open_record(b, PERF_RECORD_KSYMBOL, 0, ORIGIN(symbol));
    put_u64(out, symbol->address);
    put_u32(out, symbol->size);
    put_number(out, symbol->not_bpf ? PERF_RECORD_KSYMBOL_TYPE_OOL : PERF_RECORD_KSYMBOL_TYPE_BPF,
               2);
    put_number(out, symbol->unregister ? PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER : 0, 2);
    put_padded(out, symbol->name);
    close_record(b, ORIGIN(symbol));
}

void builder_add_switch(struct builder *b, const struct switch_spec *change)
{
    uint16_t misc = (change->out ? PERF_RECORD_MISC_SWITCH_OUT : 0) |
                    (change->preempted ? PERF_RECORD_MISC_SWITCH_OUT_PREEMPT : 0);
    uint32_t type = change->cpu_wide ? PERF_RECORD_SWITCH_CPU_WIDE : PERF_RECORD_SWITCH;
    struct output *out = open_record(b, type, misc, ORIGIN(change));
    if (change->cpu_wide)
        put_pair(out, change->other_pid, change->other_tid ? change->other_tid : change->other_pid);
    close_record(b, ORIGIN(change));
}

void builder_add_raw(struct builder *b, const struct raw_spec *raw)
{
    struct output *out = open_record(b, raw->type, 0, ORIGIN(raw));
    put_words(out, raw->words);
    if (raw->text)
        put_padded(out, raw->text);
    put_bytes(out, raw->bytes.items, raw->bytes.count);
    close_record(b, ORIGIN(raw));
    put_zeros(out, raw->outside);
    b->record_list.items[b->record_list.count - 1].size += raw->outside;
}
