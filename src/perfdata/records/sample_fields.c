#include "perfdata/records/sample_fields.h"

#include "perfdata/records/register_names.h"
#include "perfdata/tracepoint/tracepoint.h"

#include <linux/perf_event.h>

enum {
    REGISTER_BITS = 64,
    MAX_FIXED_FIELDS = 2 * REGISTER_BITS + 8, // all but a tracepoint's
    FIELDS_WITHOUT_COLUMN = PERF_SAMPLE_RAW | PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_REGS_INTR |
                            PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CGROUP |
                            PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE,
};

// Names are made when first needed.
struct register_group {
    const char *prefix;
    const char *names[REGISTER_BITS];
};

struct field_decoder {
    const struct reader *reader;
    struct diagnostics *diagnostics;
    enum architecture architecture;
    struct hash_table cgroup_paths; // by id
    struct hash_table layouts;      // by format id
    struct register_group user_registers, interrupt_registers;
    struct arena memory;

    VECTOR(struct sample_field) fields; // of the last sample
    struct text arrays;
};

struct field_decoder *field_decoder_create(const struct reader *reader,
                                           struct diagnostics *diagnostics, struct error *err)
{
    struct field_decoder *decoder = calloc(1, sizeof *decoder);
    if (!decoder)
        return null_for_no_memory(err);
    decoder->reader = reader;
    decoder->diagnostics = diagnostics;
    decoder->architecture = architecture_from_name(reader_recording(reader)->arch);
    decoder->user_registers.prefix = "uregs";
    decoder->interrupt_registers.prefix = "iregs";
    return decoder;
}

void field_decoder_destroy(struct field_decoder *decoder)
{
    if (!decoder)
        return;
    for (size_t i = 0; i < decoder->layouts.capacity; i++) {
        struct trace_layout *layout = decoder->layouts.slots[i].pointer;
        if (layout)
            vector_free(&layout->fields);
    }
    hash_table_deinit(&decoder->layouts);
    hash_table_deinit(&decoder->cgroup_paths);
    arena_deinit(&decoder->memory);
    vector_free(&decoder->fields);
    text_deinit(&decoder->arrays);
    free(decoder);
}

bool field_decoder_name_cgroup(struct field_decoder *decoder, const struct cgroup_name *cgroup,
                               struct error *err)
{
    char *path = arena_copy_string(&decoder->memory, cgroup->path);
    if (!path || !hash_table_put_pointer(&decoder->cgroup_paths, cgroup->id, path))
        return fail_no_memory(err);
    return true;
}

// Room for the fields is reserved beforehand. The functions that give a bool give false when
// memory runs out.

static void add_integer(struct field_decoder *decoder, const char *name, uint64_t value)
{
    decoder->fields.items[decoder->fields.count++] =
        (struct sample_field){.name = name, .type = FIELD_INTEGER, .integer = (int64_t)value};
}

static void add_bytes(struct field_decoder *decoder, const char *name, enum field_type type,
                      const void *bytes, size_t length)
{
    decoder->fields.items[decoder->fields.count++] =
        (struct sample_field){.name = name, .type = type, .bytes = bytes, .length = length};
}

static const struct trace_layout *find_layout(struct field_decoder *decoder,
                                              const struct event *event,
                                              const struct trace_format *format)
{
    struct trace_layout *layout = hash_table_pointer(&decoder->layouts, event->config);
    if (layout)
        return layout;
    layout = arena_allocate(&decoder->memory, sizeof *layout);
    if (!layout || !hash_table_add_pointer(&decoder->layouts, event->config, layout))
        return NULL;
    unsigned long_size = reader_trace_formats(decoder->reader)->long_size;
    return trace_layout_parse(layout, format, long_size, &decoder->memory) ? layout : NULL;
}

static bool add_tracepoint(struct field_decoder *decoder, const struct event *event,
                           const struct trace_format *format, struct cursor payload)
{
    const struct trace_layout *layout = find_layout(decoder, event, format);
    if (!layout || !vector_reserve(&decoder->fields, MAX_FIXED_FIELDS + layout->fields.count) ||
        !trace_layout_decode(layout, payload, &decoder->arrays, decoder->fields.items,
                             &decoder->fields.count))
        return false;
    size_t missing =
        layout->unreadable + layout->fields.count - layout->common_count - decoder->fields.count;
    if (missing)
        diagnostics_add(decoder->diagnostics, DIAGNOSTIC_SKIPPED, event->name, missing,
                        "Fields of this tracepoint were left out: its recorded format is "
                        "unreadable, or does not fit its samples.");
    return true;
}

// Comes first among the fields.
static bool add_payload(struct field_decoder *decoder, const struct event *event,
                        struct cursor payload)
{
    if (event->type == PERF_TYPE_TRACEPOINT) {
        const struct trace_format *format =
            trace_formats_find(reader_trace_formats(decoder->reader), event->config);
        if (format)
            return add_tracepoint(decoder, event, format, payload);
        diagnostics_add(decoder->diagnostics, DIAGNOSTIC_SKIPPED, event->name, 1,
                        "The recording lacks this tracepoint's format, which perf writes as it "
                        "exits. Each payload is kept undecoded, in the field `raw`.");
    }
    add_bytes(decoder, "raw", FIELD_BYTES, payload.at, cursor_left(&payload));
    return true;
}

static bool add_registers(struct field_decoder *decoder, struct register_group *group,
                          uint64_t mask, struct words values)
{
    for (size_t i = 0; mask && i < values.count; i++, mask &= mask - 1) {
        unsigned bit = __builtin_ctzll(mask);
        const char **name = &group->names[bit];
        if (!*name &&
            !(*name = register_name(decoder->architecture, bit, group->prefix, &decoder->memory)))
            return false;
        add_integer(decoder, *name, words_at(values, i));
    }
    return true;
}

static void add_cgroup(struct field_decoder *decoder, uint64_t id)
{
    const char *path = hash_table_pointer(&decoder->cgroup_paths, id);
    if (path)
        add_bytes(decoder, "cgroup", FIELD_TEXT, path, strlen(path));
    else
        add_integer(decoder, "cgroup_id", id);
}

// Whether the user asked for them: perf samples them by itself for unwinding, with a stack copy or,
// on arm64, beside any chain.
static bool shows_user_registers(const struct field_decoder *decoder, uint64_t sampled)
{
    return sampled & PERF_SAMPLE_REGS_USER && !(sampled & PERF_SAMPLE_STACK_USER) &&
           !(decoder->architecture == ARCHITECTURE_ARM64 && sampled & PERF_SAMPLE_CALLCHAIN);
}

static bool add_fields(struct field_decoder *decoder, const struct event *event,
                       const struct sample_extras *extras)
{
    uint64_t sampled = event->sample_type;
    if (!vector_reserve(&decoder->fields, MAX_FIXED_FIELDS) ||
        (cursor_left(&extras->raw) && !add_payload(decoder, event, extras->raw)))
        return false;
    if (sampled & PERF_SAMPLE_CGROUP)
        add_cgroup(decoder, extras->cgroup);
    if (sampled & PERF_SAMPLE_PHYS_ADDR)
        add_integer(decoder, "phys_addr", extras->physical_address);
    if (sampled & PERF_SAMPLE_DATA_PAGE_SIZE)
        add_integer(decoder, "data_page_size", extras->data_page_size);
    if (sampled & PERF_SAMPLE_CODE_PAGE_SIZE)
        add_integer(decoder, "code_page_size", extras->code_page_size);
    if (sampled & PERF_SAMPLE_WEIGHT_STRUCT) {
        add_integer(decoder, "weight2", extras->weight2);
        add_integer(decoder, "weight3", extras->weight3);
    }
    return add_registers(decoder, &decoder->interrupt_registers, event->sample_regs_intr,
                         extras->interrupt_registers.values) &&
           (!shows_user_registers(decoder, sampled) ||
            add_registers(decoder, &decoder->user_registers, event->sample_regs_user,
                          extras->user_registers.values));
}

bool field_decoder_decode(struct field_decoder *decoder, const struct record *record,
                          struct sample_fields *fields, struct error *err)
{
    uint64_t sampled = record->event->sample_type;
    decoder->fields.count = 0;
    if ((sampled & FIELDS_WITHOUT_COLUMN || shows_user_registers(decoder, sampled)) &&
        !add_fields(decoder, record->event, record->sample.extras))
        return fail_no_memory(err);
    *fields = (struct sample_fields){decoder->fields.items, decoder->fields.count};
    return true;
}
