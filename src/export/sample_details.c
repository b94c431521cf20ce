#include "export/sample_details.h"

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

static bool name_address(struct sample_details *details, const struct record *record,
                         struct actor actor, uint64_t address, struct place *place,
                         struct error *err)
{
    return frames_name_address(details->frames, actor, mode_of_address(record, actor, address),
                               address, place, err);
}

static bool write_branches(struct sample_details *details, const struct record *record,
                           struct actor actor, int64_t sample_id, struct error *err)
{
    struct words branches = record->sample.extras->branches;
    for (size_t position = 0; position < branches.count / WORDS_PER_BRANCH; position++) {
        uint64_t from = words_at(branches, WORDS_PER_BRANCH * position);
        uint64_t to = words_at(branches, WORDS_PER_BRANCH * position + 1);
        uint64_t flags = words_at(branches, WORDS_PER_BRANCH * position + 2);
        uint64_t mispredicted = flags & 1, cycles = flags >> 4 & UINT16_MAX;
        int64_t id = ++details->last_branch_id;
        struct place source, target;
        if (!name_address(details, record, actor, from, &source, err) ||
            !name_address(details, record, actor, to, &target, err) ||
            !ADD_ROW(&details->branches, err, id, sample_id, position, from, to, source.symbol_id,
                     target.symbol_id, flags, mispredicted, cycles))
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

static bool write_fields(struct sample_details *details, const struct record *record,
                         int64_t sample_id, struct error *err)
{
    struct sample_fields fields;
    if (!field_decoder_decode(details->decoder, record, &fields, err))
        return false;
    for (size_t i = 0; i < fields.count; i++) {
        int64_t id = ++details->last_field_id;
        if (!WRITE_ROW(details->branches.sink, TABLE_SAMPLE_FIELDS, err, integer_cell(id),
                       integer_cell(sample_id), string_cell(fields.items[i].name),
                       value_cell(&fields.items[i])))
            return false;
    }
    return true;
}

bool sample_details_write(struct sample_details *details, const struct record *record,
                          struct actor actor, int64_t sample_id, struct place *target,
                          struct error *err)
{
    bool names_address = record->event->address_is_code || record->event->address_is_data;
    return (!names_address ||
            name_address(details, record, actor, record->sample.extras->address, target, err)) &&
           write_branches(details, record, actor, sample_id, err) &&
           write_fields(details, record, sample_id, err);
}
