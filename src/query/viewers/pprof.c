// A message's fields may come in any order, so each string, mapping, function and location is
// written when first needed, and the uncompressed profile is never whole in memory.
//
// Each part of the profile is a pprof sample with labels; where it has none, each node with samples
// of its own is one. A location is a physical frame with the frames inlined into it.
// Only a sample's own has an address, as the call tree keeps none for callers.
#include "query/viewers/pprof.h"

#include "base/containers/hash.h"
#include "base/containers/range_map.h"
#include "profile/pprof_fields.h"
#include "query/viewers/gzip_stream.h"
#include "query/viewers/protobuf.h"

// What a node adds to a stack.
struct step {
    uint32_t location;
    uint32_t caller;   // the node whose location comes next, or the root
    uint32_t function; // the physical one
};

struct pprof_location {
    uint32_t mapping, function, line;
    uint32_t inlined_into; // the id of the location that has the outer frames, or 0
    uint64_t address;
};

struct writer {
    const struct profile *profile;
    struct gzip_stream stream;
    struct text message, inner;                     // being built
    struct hash_table strings, mappings, functions; // to their ids, which count from 1
    struct hash_table location_ids;
    struct hash_table limits; // by the id of a mapping that has addresses
    struct range_map taken;
    const struct profile_function *fixed;    // one of the file that is never moved, or NULL
    VECTOR(struct pprof_location) locations; // by id - 1
    struct step *steps;                      // by node
};

// Finds a key's id, or gives it the next. True if the thing with that id is now to be written.
static bool is_new(struct writer *writer, struct hash_table *ids, uint64_t key, uint32_t *id)
{
    *id = (uint32_t)hash_table_number(ids, key);
    if (*id)
        return false;
    *id = (uint32_t)ids->count + 1;
    writer->stream.pending.failed |= !hash_table_add_number(ids, key, *id);
    return true;
}

static void write_message(struct writer *writer, unsigned field)
{
    protobuf_nest(&writer->stream.pending, field, &writer->message);
    gzip_stream_drain(&writer->stream);
}

// The profile's strings are pooled, so their addresses will do as keys.
static uint32_t string_id(struct writer *writer, const char *string)
{
    uint32_t id = 0;
    if (*string && is_new(writer, &writer->strings, (uintptr_t)string, &id))
        protobuf_bytes(&writer->stream.pending, PROFILE_STRING, string, strlen(string));
    return id;
}

// pprof tells functions apart by address alone, so a file whose addresses as linked are taken is
// moved, as by a loader. The others stay, since Go 1.19's pprof cannot undo a move.
static void write_extent(struct writer *writer, const struct profile_function *function,
                         uint32_t id)
{
    uint64_t start = function->text_address;
    const struct range *next = range_map_next(&writer->taken, start);
    bool is_fixed = writer->fixed && function->dso_path == writer->fixed->dso_path &&
                    function->build_id == writer->fixed->build_id;
    if (!is_fixed && next && next->start < start + function->text_size)
        start += (uint64_t)id << 36;
    uint64_t limit = start + function->text_size;
    writer->stream.pending.failed |=
        !range_map_overlay(&writer->taken, (struct range){.start = start, .end = limit}) ||
        !hash_table_add_number(&writer->limits, id, max_u64(limit, 1));
    uint64_t before = min_u64(start % 4096, function->text_offset); // a mapping starts at a page
    protobuf_number(&writer->message, MAPPING_START, start - before);
    protobuf_number(&writer->message, MAPPING_LIMIT, limit);
    protobuf_number(&writer->message, MAPPING_OFFSET, function->text_offset - before);
}

static uint32_t mapping_id(struct writer *writer, const struct profile_function *function)
{
    if (function_kind_is_mark(function->kind))
        return 0;
    uint32_t id, file = string_id(writer, function->dso_path);
    uint32_t build_id = string_id(writer, function->build_id);
    if (is_new(writer, &writer->mappings, pack_u32(file, build_id), &id)) {
        protobuf_number(&writer->message, ANY_ID, id);
        if (function->text_size)
            write_extent(writer, function, id);
        protobuf_number(&writer->message, MAPPING_FILE, file);
        protobuf_number(&writer->message, MAPPING_BUILD_ID, build_id);
        // Or pprof would seek names itself, in whatever file has that path.
        protobuf_number(&writer->message, MAPPING_HAS_FUNCTIONS, true);
        write_message(writer, PROFILE_MAPPING);
    }
    return id;
}

// 0 for a place with no name and no source, which pprof then calls after its mapping.
static uint32_t function_id(struct writer *writer, const struct profile_node *node)
{
    const struct profile_function *function = &writer->profile->functions.items[node->function];
    uint32_t id, file = string_id(writer, node->file);
    if (function->kind == FUNCTION_UNKNOWN && !file)
        return 0;
    if (is_new(writer, &writer->functions, pack_u32(node->function, file), &id)) {
        protobuf_number(&writer->message, ANY_ID, id);
        protobuf_number(&writer->message, FUNCTION_NAME, string_id(writer, function->name));
        // Empty unless demangled: were both the same, pprof would strip any <...> from the name.
        protobuf_number(&writer->message, FUNCTION_SYSTEM_NAME,
                        string_id(writer, function->linkage_name));
        protobuf_number(&writer->message, FUNCTION_FILE, file);
        protobuf_number(&writer->message, FUNCTION_START_LINE, function->start_line);
        write_message(writer, PROFILE_FUNCTION);
    }
    return id;
}

static void write_location(struct writer *writer, uint32_t id)
{
    protobuf_number(&writer->message, ANY_ID, id);
    protobuf_number(&writer->message, LOCATION_MAPPING, writer->locations.items[id - 1].mapping);
    protobuf_number(&writer->message, LOCATION_ADDRESS, writer->locations.items[id - 1].address);
    while (id) {
        const struct pprof_location *location = &writer->locations.items[id - 1];
        if (location->function) {
            protobuf_number(&writer->inner, LINE_FUNCTION, location->function);
            protobuf_number(&writer->inner, LINE_NUMBER, location->line);
            protobuf_nest(&writer->message, LOCATION_LINE, &writer->inner);
        }
        id = location->inlined_into;
    }
    write_message(writer, PROFILE_LOCATION);
}

// 0 when memory runs out.
static uint32_t location_id(struct writer *writer, struct pprof_location location)
{
    struct hash_search search = {.key = hash_bytes(&location, sizeof location, 0)};
    for (const struct hash_slot *slot; (slot = hash_table_next(&writer->location_ids, &search));) {
        if (!memcmp(&writer->locations.items[slot->number - 1], &location, sizeof location))
            return (uint32_t)slot->number;
    }
    if (!vector_push(&writer->locations, location) ||
        !hash_table_add_number(&writer->location_ids, search.key, writer->locations.count))
        return 0;
    uint32_t id = (uint32_t)writer->locations.count;
    write_location(writer, id);
    return id;
}

static void add_label(struct writer *writer, const char *key, unsigned field, uint64_t value)
{
    if (!value) // pprof cannot tell it from none
        return;
    protobuf_number(&writer->inner, LABEL_KEY, string_id(writer, key));
    protobuf_number(&writer->inner, field, value);
    protobuf_nest(&writer->message, SAMPLE_LABEL, &writer->inner);
}

static void write_sample(struct writer *writer, struct step leaf, struct cost cost)
{
    protobuf_varint(&writer->inner, leaf.location);
    for (uint32_t node = leaf.caller; node; node = writer->steps[node].caller)
        protobuf_varint(&writer->inner, writer->steps[node].location);
    protobuf_nest(&writer->message, SAMPLE_LOCATIONS, &writer->inner);

    protobuf_varint(&writer->inner, cost.samples);
    protobuf_varint(&writer->inner, cost.period);
    protobuf_nest(&writer->message, SAMPLE_VALUES, &writer->inner);
    write_message(writer, PROFILE_SAMPLE);
}

static enum function_kind kind_of(const struct profile *profile, uint32_t node)
{
    return profile->functions.items[profile->nodes.items[node].function].kind;
}

// Its node's, with the address unless the function in which it fell is hidden or in no ELF file.
static struct step step_of_part(struct writer *writer, const struct profile_part *part)
{
    struct step step = writer->steps[part->node];
    const struct profile_function *function = &writer->profile->functions.items[step.function];
    uint64_t within = function->start + part->sym_offset - function->text_offset;
    if (function->symbol_id == part->symbol_id && within < function->text_size) {
        struct pprof_location location = writer->locations.items[step.location - 1];
        uint64_t limit = hash_table_number(&writer->limits, location.mapping);
        location.address = limit ? limit - function->text_size + within : 0;
        step.location = location_id(writer, location);
    }
    return step;
}

static bool write_nodes(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    for (uint32_t i = 1; i < profile->nodes.count; i++) {
        const struct profile_node *node = &profile->nodes.items[i];
        // A cut can part an inlined frame from its host.
        bool joins_parent = kind_of(profile, i) == FUNCTION_INLINED && node->parent &&
                            !function_kind_is_mark(kind_of(profile, node->parent));
        struct step host =
            joins_parent ? writer->steps[node->parent] : (struct step){.caller = node->parent};
        uint32_t mapping = mapping_id(writer, &profile->functions.items[node->function]);
        struct pprof_location location = {mapping, function_id(writer, node), node->line,
                                          host.location, 0};
        writer->steps[i] = (struct step){location_id(writer, location), host.caller,
                                         joins_parent ? host.function : node->function};
        if (!writer->steps[i].location)
            return false;
        if (node->self.samples && !profile->parts.count)
            write_sample(writer, writer->steps[i], node->self);
    }
    vector_each (part, &profile->parts) {
        struct step leaf = step_of_part(writer, part);
        if (!leaf.location)
            return false;
        add_label(writer, "process", LABEL_STRING, string_id(writer, part->process));
        add_label(writer, "thread", LABEL_STRING, string_id(writer, part->thread));
        // -tagfocus takes digits for a number, and seeks it among the numeric labels only.
        add_label(writer, "pid", LABEL_NUMBER, (uint64_t)part->pid);
        write_sample(writer, leaf, part->cost);
    }
    return true;
}

// The file in which most samples fell has the first claim on its addresses.
static void reserve_hottest_extent(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    const struct profile_function *hottest = NULL;
    struct hash_table sums = {0}; // by path
    uint64_t most = 0;
    vector_each (node, &profile->nodes) {
        if (!node->self.samples || !profile->functions.items[node->function].text_size)
            continue;
        const struct profile_function *function = &profile->functions.items[node->function];
        struct hash_slot *slot = hash_table_find(&sums, (uintptr_t)function->dso_path);
        uint64_t sum = node->self.samples + (slot ? slot->number : 0);
        if (slot)
            slot->number = sum;
        else if (!hash_table_add_number(&sums, (uintptr_t)function->dso_path, sum))
            writer->stream.pending.failed = true;
        if (sum > most) {
            hottest = function;
            most = sum;
        }
    }
    hash_table_deinit(&sums);
    if (!hottest)
        return;
    writer->fixed = hottest;
    writer->stream.pending.failed |= !range_map_overlay(
        &writer->taken, (struct range){.start = hottest->text_address,
                                       .end = hottest->text_address + hottest->text_size});
}

// pprof takes the first mapping for the program. Ours is the file with the costliest frame, among
// those that are not named like a library or a module.
static void write_main_mapping(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    const struct profile_function *best = NULL;
    uint64_t most = 0;
    for (size_t i = 1; i < profile->nodes.count; i++) {
        const struct profile_node *node = &profile->nodes.items[i];
        const struct profile_function *function = &profile->functions.items[node->function];
        if (node->total.samples > most && function->kind != FUNCTION_KERNEL &&
            *function->dso_path == '/' && *function->dso != '[' && !strstr(function->dso, ".so")) {
            best = function;
            most = node->total.samples;
        }
    }
    if (best)
        mapping_id(writer, best);
}

static void write_value_type(struct writer *writer, unsigned field, uint32_t name, const char *unit)
{
    protobuf_number(&writer->message, VALUE_TYPE_NAME, name);
    protobuf_number(&writer->message, VALUE_TYPE_UNIT, string_id(writer, unit));
    write_message(writer, field);
}

static void write_description(struct writer *writer)
{
    static const char *const counted[] = {[WEIGH_EVENT] = "samples",
                                          [WEIGH_ELAPSED] = "samples",
                                          [WEIGH_OFF_CPU] = "waits",
                                          [WEIGH_WALL] = "samples_and_waits"};
    const struct profile *profile = writer->profile;
    struct text *fields = &writer->stream.pending;
    protobuf_bytes(fields, PROFILE_STRING, "", 0);

    uint32_t samples = string_id(writer, counted[profile->weighing]),
             event = string_id(writer, profile->event);
    write_value_type(writer, PROFILE_SAMPLE_TYPE, samples, "count");
    write_value_type(writer, PROFILE_SAMPLE_TYPE, event, profile->unit);
    write_value_type(writer, PROFILE_PERIOD_TYPE, event, profile->unit);
    protobuf_number(fields, PROFILE_DEFAULT_SAMPLE_TYPE, profile->by_samples ? samples : event);
    protobuf_number(fields, PROFILE_PERIOD, profile->sample_period);
    protobuf_number(fields, PROFILE_TIME, profile->start_time);
    protobuf_number(fields, PROFILE_DURATION, profile->duration);
    protobuf_number(fields, PROFILE_COMMENT, string_id(writer, profile->command_line));
    protobuf_number(fields, PROFILE_COMMENT, string_id(writer, profile->filters));
}

bool pprof_render(const struct profile *profile, struct text *file, struct error *err)
{
    struct writer writer = {
        .profile = profile,
        .steps = calloc(profile->nodes.count, sizeof *writer.steps),
    };
    gzip_stream_init(&writer.stream, file);
    write_description(&writer);
    reserve_hottest_extent(&writer);
    write_main_mapping(&writer);
    bool complete = writer.steps && write_nodes(&writer);
    bool compressed = gzip_stream_finish(&writer.stream);

    text_deinit(&writer.message);
    text_deinit(&writer.inner);
    hash_table_deinit(&writer.strings);
    hash_table_deinit(&writer.mappings);
    hash_table_deinit(&writer.functions);
    hash_table_deinit(&writer.location_ids);
    hash_table_deinit(&writer.limits);
    range_map_deinit(&writer.taken);
    vector_free(&writer.locations);
    free(writer.steps);
    return (complete && compressed) || fail_no_memory(err);
}
