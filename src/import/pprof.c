// Samples may come before what they refer to, so the profile is whole in memory. A first pass finds
// its parts, and the second reads the samples, and each location when it is first used.
#include "import/pprof.h"

#include "base/protobuf_field.h"
#include "profile/pprof_fields.h"

enum {
    LARGEST_PROFILE_MB = 512,
    MOST_SAMPLE_TYPES = 64,
    // References let a small file stand for much: frames, and bytes of labels and names.
    MOST_GROWTH = 256,
    FREE_GROWTH = 16 << 20,
    ROW_SIZE = 16,
};

// The numbers in a message's first fields, by field. All that is read of the flat ones fits.
struct numbers {
    uint64_t of[8];
};

struct part {
    struct cursor message;
    uint32_t first_frame, frame_count; // of a location that has been used, in `frames`
    uint64_t address;
};

struct parts {
    VECTOR(struct part) list;
    struct hash_table by_id;
};

struct pprof {
    struct importer *importer;
    VECTOR(struct cursor) strings, types;
    struct parts mappings, locations, functions;
    struct cursor period_type;
    uint64_t period, default_type;
    VECTOR(uint32_t) frames;
    uint64_t allowance;
};

// Takes the next number of a repeated field, packed or not.
static bool next_number(struct protobuf_field *field, uint64_t *number)
{
    if (field->has_bytes && !cursor_left(&field->bytes))
        return false;
    *number = field->has_bytes ? cursor_uleb128(&field->bytes) : field->value;
    field->has_bytes = true;
    return true;
}

bool pprof_starts(struct cursor start)
{
    size_t count = 0;
    for (struct protobuf_field field; count < 3 && protobuf_take(&start, &field); count++)
        if (field.number > PROFILE_DOC_URL || (field.number <= PROFILE_STRING && !field.has_bytes))
            return false;
    return count == 3;
}

static bool fail_damaged(const struct pprof *pprof, const char *cause)
{
    return source_fail(pprof->importer->source, pprof->importer->err,
                       "is a damaged pprof profile: %s", cause);
}

static bool check_whole(const struct pprof *pprof, const struct cursor *message)
{
    return !message->overrun || fail_damaged(pprof, "a field is malformed or cut short");
}

static bool spend(struct pprof *pprof, uint64_t amount)
{
    return !__builtin_sub_overflow(pprof->allowance, amount, &pprof->allowance) ||
           source_fail(pprof->importer->source, pprof->importer->err,
                       "its stacks, names and labels come to more than the limit of %d times its "
                       "size",
                       MOST_GROWTH);
}

static bool read_numbers(struct pprof *pprof, struct cursor message, struct numbers *numbers)
{
    *numbers = (struct numbers){0};
    if (!spend(pprof, cursor_left(&message)))
        return false;
    for (struct protobuf_field field; protobuf_take(&message, &field);)
        if (field.number < COUNT_OF(numbers->of))
            numbers->of[field.number] = field.value;
    return check_whole(pprof, &message);
}

static bool find_string(struct pprof *pprof, uint64_t index, struct cursor *string)
{
    *string = index < pprof->strings.count ? pprof->strings.items[index] : over_string("");
    return (index < pprof->strings.count || fail_damaged(pprof, "a string is missing")) &&
           spend(pprof, cursor_left(string));
}

// Gives NULL for an empty one.
static bool keep_string(struct pprof *pprof, uint64_t index, const char **kept)
{
    struct cursor string;
    *kept = NULL;
    return find_string(pprof, index, &string) &&
           (!cursor_left(&string) || (*kept = names_keep(&pprof->importer->names, string)));
}

static struct part *find_part(const struct parts *parts, uint64_t id)
{
    uint64_t number = hash_table_number(&parts->by_id, id);
    return number ? &parts->list.items[number - 1] : NULL;
}

static bool add_part(struct pprof *pprof, struct parts *parts, struct cursor message)
{
    struct numbers numbers;
    if (!read_numbers(pprof, message, &numbers))
        return false;
    if (find_part(parts, numbers.of[ANY_ID]))
        return fail_damaged(pprof, "an id is used twice");
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a vector with room has items
    return (vector_push(&parts->list, (struct part){.message = message}) &&
            hash_table_add_number(&parts->by_id, numbers.of[ANY_ID], parts->list.count)) ||
           fail_no_memory(pprof->importer->err);
}

static bool note_field(struct pprof *pprof, const struct protobuf_field *field)
{
    struct importer *importer = pprof->importer;
    switch (field->number) {
    case PROFILE_SAMPLE_TYPE:
        if (pprof->types.count == MOST_SAMPLE_TYPES)
            return source_fail(importer->source, importer->err,
                               "has more than the limit of %d sample types", MOST_SAMPLE_TYPES);
        return vector_push(&pprof->types, field->bytes) || fail_no_memory(importer->err);
    case PROFILE_STRING:
        if (pprof->strings.count && !cursor_left(&field->bytes) && !spend(pprof, 4 * MOST_GROWTH))
            return false; // each would take twelve times its size
        return vector_push(&pprof->strings, field->bytes) || fail_no_memory(importer->err);
    case PROFILE_MAPPING:
        return add_part(pprof, &pprof->mappings, field->bytes);
    case PROFILE_LOCATION:
        return add_part(pprof, &pprof->locations, field->bytes);
    case PROFILE_FUNCTION:
        return add_part(pprof, &pprof->functions, field->bytes);
    case PROFILE_TIME:
        importer->row.recorded_at = nonzero_cell((int64_t)field->value / 1000000000);
        importer->print.of_rows += field->value;
        return true;
    case PROFILE_PERIOD_TYPE:
        pprof->period_type = field->bytes;
        return true;
    case PROFILE_PERIOD:
        pprof->period = field->value;
        return true;
    case PROFILE_DEFAULT_SAMPLE_TYPE:
        pprof->default_type = field->value;
        return true;
    default:
        return true;
    }
}

struct value_type {
    const char *name, *unit;
};

static bool read_type(struct pprof *pprof, struct cursor message, struct value_type *type)
{
    struct numbers numbers;
    return read_numbers(pprof, message, &numbers) &&
           keep_string(pprof, numbers.of[VALUE_TYPE_NAME], &type->name) &&
           keep_string(pprof, numbers.of[VALUE_TYPE_UNIT], &type->unit);
}

// The type that pprof shows by default gets the first position, so that reports do the same.
static bool add_events(struct pprof *pprof)
{
    size_t count = pprof->types.count, shown = count - 1;
    struct value_type types[MOST_SAMPLE_TYPES], sampled;
    const char *preferred;
    if (!count)
        return fail_damaged(pprof, "it has no sample type");
    if (!keep_string(pprof, pprof->default_type, &preferred) ||
        !read_type(pprof, pprof->period_type, &sampled))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!read_type(pprof, pprof->types.items[i], &types[i]))
            return false;
        shown = preferred && types[i].name == preferred ? i : shown;
    }
    for (size_t i = 0; i < count; i++) {
        bool has_period = types[i].name == sampled.name && types[i].unit == sampled.unit;
        event_part_row part = {.position = integer_cell(i == shown ? 0 : (int64_t)i + (i < shown)),
                               .sample_period =
                                   nonzero_cell(has_period ? (int64_t)pprof->period : 0)};
        if (!importer_event(pprof->importer, types[i].name ? types[i].name : "samples",
                            types[i].unit ? types[i].unit : "count", part))
            return false;
    }
    return true;
}

// Sets the DSO, and makes the address one in its file. Like pprof, it lets a mapping be missing.
static bool read_mapping(struct pprof *pprof, uint64_t id, struct named_frame *frame)
{
    const struct part *part = find_part(&pprof->mappings, id);
    if (!part)
        return true;
    struct numbers mapping;
    struct cursor path;
    const char *build_id;
    if (!read_numbers(pprof, part->message, &mapping) ||
        !find_string(pprof, mapping.of[MAPPING_FILE], &path) ||
        !keep_string(pprof, mapping.of[MAPPING_BUILD_ID], &build_id))
        return false;
    if (build_id && !is_made_of(over_string(build_id), "0123456789abcdef"))
        build_id = NULL;
    if (!names_dso(&pprof->importer->names, path, build_id, frame->address, &frame->dso_id))
        return false;
    if (frame->dso_id)
        frame->address += mapping.of[MAPPING_OFFSET] - mapping.of[MAPPING_START];
    return true;
}

static bool read_line(struct pprof *pprof, struct cursor message, struct named_frame *frame)
{
    struct numbers line, function = {0};
    if (!read_numbers(pprof, message, &line))
        return false;
    const struct part *part = find_part(&pprof->functions, line.of[LINE_FUNCTION]);
    if (!part && line.of[LINE_FUNCTION])
        return fail_damaged(pprof, "a function is missing");
    if ((part && !read_numbers(pprof, part->message, &function)) ||
        !keep_string(pprof, function.of[FUNCTION_NAME], &frame->name) ||
        !keep_string(pprof, function.of[FUNCTION_SYSTEM_NAME], &frame->linkage_name) ||
        !keep_string(pprof, function.of[FUNCTION_FILE], &frame->file))
        return false;
    frame->name = frame->name ? frame->name : frame->linkage_name;
    frame->linkage_name = frame->linkage_name == frame->name ? NULL : frame->linkage_name;
    frame->line = line.of[LINE_NUMBER] <= INT32_MAX ? (uint32_t)line.of[LINE_NUMBER] : 0;
    frame->start_line = (uint32_t)(function.of[FUNCTION_START_LINE] & INT32_MAX);
    return true;
}

static bool add_frame(struct pprof *pprof, const struct named_frame *frame)
{
    uint32_t id = names_frame(&pprof->importer->names, frame);
    return id && (vector_push(&pprof->frames, id) || fail_no_memory(pprof->importer->err));
}

// Each line but the last is inlined into the next.
static bool read_location(struct pprof *pprof, struct part *location)
{
    struct numbers numbers;
    if (!read_numbers(pprof, location->message, &numbers))
        return false;
    struct named_frame frame = {.address = numbers.of[LOCATION_ADDRESS], .is_inlined = true};
    location->address = frame.address;
    location->first_frame = (uint32_t)pprof->frames.count;
    bool ok = read_mapping(pprof, numbers.of[LOCATION_MAPPING], &frame), has_line = false;
    struct cursor message = location->message;
    for (struct protobuf_field field; ok && protobuf_take(&message, &field);)
        if (field.number == LOCATION_LINE) {
            ok = (!has_line || add_frame(pprof, &frame)) && read_line(pprof, field.bytes, &frame);
            has_line = true;
        }
    frame.is_inlined = false;
    ok = ok && add_frame(pprof, &frame);
    location->frame_count = (uint32_t)pprof->frames.count - location->first_frame;
    return ok;
}

static bool push_location(struct pprof *pprof, uint64_t id, struct imported_sample *sample)
{
    struct part *location = find_part(&pprof->locations, id);
    if (!location)
        return fail_damaged(pprof, "a location is missing");
    bool ok = (location->frame_count || read_location(pprof, location)) &&
              spend(pprof, (uint64_t)ROW_SIZE * location->frame_count);
    if (!pprof->importer->stack.count)
        sample->ip = location->address;
    for (uint32_t i = 0; ok && i < location->frame_count; i++)
        ok = importer_push(pprof->importer, pprof->frames.items[location->first_frame + i]);
    return ok;
}

static bool add_labels(struct pprof *pprof, struct cursor message)
{
    bool ok = spend(pprof, cursor_left(&message));
    for (struct protobuf_field field; ok && protobuf_take(&message, &field);) {
        struct numbers label;
        struct cursor key, text;
        if (field.number == SAMPLE_LABEL)
            ok = spend(pprof, ROW_SIZE) && read_numbers(pprof, field.bytes, &label) &&
                 find_string(pprof, label.of[LABEL_KEY], &key) &&
                 find_string(pprof, label.of[LABEL_STRING], &text) &&
                 importer_field(pprof->importer, key,
                                label.of[LABEL_STRING]
                                    ? text_cell(text)
                                    : integer_cell((int64_t)label.of[LABEL_NUMBER]));
    }
    return ok;
}

static bool read_sample(struct pprof *pprof, struct cursor whole)
{
    struct importer *importer = pprof->importer;
    struct imported_sample sample = {.time = -1, .cpu = -1};
    uint64_t values[MOST_SAMPLE_TYPES], number;
    size_t count = 0;
    bool ok = interruption_check(&importer->source->interruption, importer->err);
    struct cursor message = whole;
    for (struct protobuf_field field; ok && protobuf_take(&message, &field);) {
        while (ok && field.number == SAMPLE_LOCATIONS && next_number(&field, &number))
            ok = push_location(pprof, number, &sample);
        while (field.number == SAMPLE_VALUES && next_number(&field, &number))
            values[count++ % MOST_SAMPLE_TYPES] = number;
        ok = ok && check_whole(pprof, &field.bytes);
    }
    ok = ok && check_whole(pprof, &message) &&
         (count == pprof->types.count ||
          fail_damaged(pprof, "a sample has not one value for each sample type")) &&
         importer_take_stack(importer, false, &sample);
    for (size_t i = 0; ok && i < count; i++) {
        sample.event_id = (uint32_t)i + 1;
        sample.period = (int64_t)values[i];
        ok = (sample.period >= 0 ||
              source_fail(importer->source, importer->err,
                          "has negative values, as the difference of two profiles does. Import "
                          "both, and compare them with `cpquery diff`")) &&
             importer_sample(importer, &sample) && add_labels(pprof, whole);
    }
    return ok;
}

static bool read_profile(struct pprof *pprof, struct cursor whole)
{
    struct cursor message = whole;
    struct protobuf_field field;
    bool ok = true;
    while (ok && protobuf_take(&message, &field))
        ok = note_field(pprof, &field);
    ok = ok && check_whole(pprof, &message) && add_events(pprof);
    while (ok && protobuf_take(&whole, &field))
        ok = field.number != PROFILE_SAMPLE || read_sample(pprof, field.bytes);
    return ok;
}

bool pprof_read(struct importer *importer)
{
    if (!source_read_all(importer->source, LARGEST_PROFILE_MB, importer->err))
        return false;
    struct cursor whole = source_ahead(importer->source);
    struct pprof pprof = {.importer = importer,
                          .period_type = over_string(""),
                          .allowance = FREE_GROWTH + (uint64_t)MOST_GROWTH * cursor_left(&whole)};
    bool ok = read_profile(&pprof, whole);
    struct parts *all[] = {&pprof.mappings, &pprof.locations, &pprof.functions};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        vector_free(&all[i]->list);
        hash_table_deinit(&all[i]->by_id);
    }
    vector_free(&pprof.strings);
    vector_free(&pprof.types);
    vector_free(&pprof.frames);
    return ok;
}
