#include "export/samples.h"

bool samples_init(struct samples *samples, struct export_core *core, struct error *err)
{
    *samples = (struct samples){
        .frames = &core->frames,
        .decoder = field_decoder_create(core->job->reader, core->diagnostics, err),
        .branches = core_batch(core, TABLE_BRANCH_ENTRIES),
    };
    return samples->decoder && sample_queue_init(&samples->queue, core, err);
}

void samples_deinit(struct samples *samples)
{
    sample_queue_deinit(&samples->queue);
    row_batch_deinit(&samples->branches);
    field_decoder_destroy(samples->decoder);
}

// Such an address comes with no mode. It is the thread's if the thread maps it, and else the
// kernel's if the kernel was running or the address lies in the upper half.
static enum cpu_mode mode_of_address(const struct record *record, struct actor actor,
                                     uint64_t address)
{
    bool in_kernel = !range_map_find(&actor.thread->space->maps, address) &&
                     (mode_is_kernel(record->mode) || address > INT64_MAX);
    if (mode_is_guest(record->mode))
        return in_kernel ? MODE_GUEST_KERNEL : MODE_GUEST_USER;
    return in_kernel ? MODE_KERNEL : MODE_USER;
}

static bool name_address(struct samples *samples, const struct record *record, struct actor actor,
                         uint64_t address, struct place *place, struct error *err)
{
    return frames_name_address(samples->frames, actor, mode_of_address(record, actor, address),
                               address, place, err);
}

static bool write_branches(struct samples *samples, const struct record *record, struct actor actor,
                           int64_t sample_id, struct error *err)
{
    struct words branches = record->sample.extras->branches;
    for (size_t position = 0; position < branches.count / WORDS_PER_BRANCH; position++) {
        uint64_t from = words_at(branches, WORDS_PER_BRANCH * position);
        uint64_t to = words_at(branches, WORDS_PER_BRANCH * position + 1);
        uint64_t flags = words_at(branches, WORDS_PER_BRANCH * position + 2);
        uint64_t mispredicted = flags & 1, cycles = flags >> 4 & UINT16_MAX;
        int64_t id = ++samples->last_branch_id;
        struct place source, target;
        if (!name_address(samples, record, actor, from, &source, err) ||
            !name_address(samples, record, actor, to, &target, err) ||
            !ADD_ROW(&samples->branches, err, id, sample_id, position, from, to, source.symbol_id,
                     target.symbol_id, flags, mispredicted, cycles, source.symbol_offset,
                     target.symbol_offset))
            return false;
    }
    return true;
}

static struct cell value_cell(const struct sample_field *field)
{
    if (field->type == FIELD_INTEGER)
        return integer_cell(field->integer);
    return (struct cell){.type = field->type == FIELD_TEXT ? CELL_TEXT : CELL_BLOB,
                         .bytes = field->bytes,
                         .length = field->length};
}

static bool write_fields(struct samples *samples, const struct record *record, int64_t sample_id,
                         struct error *err)
{
    struct sample_fields fields;
    if (!field_decoder_decode(samples->decoder, record, &fields, err))
        return false;
    for (size_t i = 0; i < fields.count; i++) {
        int64_t id = ++samples->last_field_id;
        if (!WRITE_ROW(samples->branches.sink, TABLE_SAMPLE_FIELDS, err, integer_cell(id),
                       integer_cell(sample_id), string_cell(fields.items[i].name),
                       value_cell(&fields.items[i])))
            return false;
    }
    return true;
}

// Names the sample's address in *target, where the event has one.
static bool write_extras(struct samples *samples, const struct record *record, struct actor actor,
                         int64_t sample_id, struct place *target, struct error *err)
{
    bool names_address = record->event->address_is_code || record->event->address_is_data;
    return (!names_address ||
            name_address(samples, record, actor, record->sample.extras->address, target, err)) &&
           write_branches(samples, record, actor, sample_id, err) &&
           write_fields(samples, record, sample_id, err);
}

bool samples_add(struct samples *samples, int64_t id, struct resolved_sample *sample,
                 struct error *err)
{
    const struct sample_extras *extras = sample->record->sample.extras;
    if (!extras)
        return sample_queue_add(&samples->queue, sample, NULL, err);
    struct rare_columns rare = {.address = extras->address,
                                .weight = extras->weight,
                                .transaction = extras->transaction,
                                .data_source = extras->data_source};
    return write_extras(samples, sample->record, sample->actor, id, &rare.target, err) &&
           sample_queue_add(&samples->queue, sample, &rare, err);
}

bool samples_finish(struct samples *samples, struct error *err)
{
    return sample_queue_finish(&samples->queue, err) && row_batch_finish(&samples->branches, err);
}
