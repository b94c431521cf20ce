#include "support/transcript.h"

#include "base/text.h"
#include "perfdata/records/sample_fields.h"
#include "unwind/stack_copy.h"

#include <inttypes.h>

static void put_words(struct text *out, const char *label, struct words words)
{
    for (size_t i = 0; i < words.count; i++)
        text_format(out, "%s%" PRIx64, i ? "," : label, words_at(words, i));
}

static void put_hex(struct text *out, const char *label, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        text_format(out, "%s%02x", i ? "" : label, ((const unsigned char *)bytes)[i]);
}

static void put_if_set(struct text *out, const char *label, uint64_t value)
{
    if (value)
        text_format(out, "%s%" PRIx64, label, value);
}

static void put_stack(struct text *out, const struct sample_extras *extras)
{
    static struct stack_copy copy;
    struct error err;
    stack_copy_open(&copy, extras, &err);
    assert_ok(!copy.unread.size || stack_copy_reach(&copy, stack_copy_size(&copy)), err);
    put_hex(out, " stack=", copy.bytes.at, cursor_left(&copy.bytes));
}

static void put_sample(struct text *out, const struct record *record)
{
    const struct sample *sample = &record->sample;
    text_format(out, "%s %d/%d cpu=%d mode=%d ip=%" PRIx64 " period=%" PRIu64, record->event->name,
                record->pid, record->tid, record->cpu, record->mode, sample->ip, sample->period);
    put_words(out, " chain=", sample->chain);
    const struct sample_extras *extras = sample->extras;
    if (!extras)
        return;
    put_if_set(out, " address=", extras->address);
    put_hex(out, " raw=", extras->raw.at, cursor_left(&extras->raw));
    put_words(out, " branches=", extras->branches);
    put_if_set(out, " abi=", extras->user_registers.abi);
    put_words(out, " registers=", extras->user_registers.values);
    put_stack(out, extras);
    put_if_set(out, " weight=", extras->weight);
    put_if_set(out, " source=", extras->data_source == DATA_SOURCE_NONE ? 0 : extras->data_source);
    put_if_set(out, " transaction=", extras->transaction);
}

static void put_mapping(struct text *out, const struct mapping *map)
{
    text_format(out, "mmap %d/%d %" PRIx64 "+%" PRIx64 "@%" PRIx64 " %s%s%s", map->pid, map->tid,
                map->start, map->size, map->offset, map->path, map->executable ? "" : " data",
                map->huge_pages ? " huge" : "");
    if (map->file.inode)
        text_format(out, " %u:%u:%" PRIu64 ":%" PRIu64, map->file.major, map->file.minor,
                    map->file.inode, map->file.generation);
    put_hex(out, " id=", map->build_id.bytes, map->build_id.size);
}

static void put_details(struct text *out, const struct record *r)
{
    switch ((enum record_type)r->type) {
    case RECORD_SAMPLE:
        put_sample(out, r);
        break;
    case RECORD_MMAP:
        put_mapping(out, r->mapping);
        break;
    case RECORD_COMM:
        text_format(out, "%s %d/%d %s", r->comm.exec ? "exec" : "comm", r->comm.pid, r->comm.tid,
                    r->comm.name);
        break;
    case RECORD_FORK:
    case RECORD_EXIT:
        text_format(out, "%s %d/%d of %d/%d%s", r->type == RECORD_FORK ? "fork" : "exit",
                    r->task.pid, r->task.tid, r->task.parent_pid, r->task.parent_tid,
                    r->task.synthesized ? " synthesized" : "");
        break;
    case RECORD_SWITCH:
        text_format(out, "switch %d/%d cpu=%d %s%s other=%d/%d", r->pid, r->tid, r->cpu,
                    r->context_switch.out ? "out" : "in",
                    r->context_switch.preempted ? " preempted" : "", r->context_switch.other_pid,
                    r->context_switch.other_tid);
        break;
    case RECORD_KSYMBOL:
        text_format(out, "ksymbol %" PRIx64 "+%x %s%s%s", r->kernel_symbol.address,
                    r->kernel_symbol.size, r->kernel_symbol.name,
                    r->kernel_symbol.is_bpf ? " bpf" : "",
                    r->kernel_symbol.unregister ? " gone" : "");
        break;
    case RECORD_BUILD_ID:
        text_format(out, "build-id machine=%d mode=%d %s", r->build_id->machine_pid, r->mode,
                    r->build_id->path);
        put_hex(out, " ", r->build_id->id.bytes, r->build_id->id.size);
        break;
    case RECORD_CGROUP:
        text_format(out, "cgroup %" PRIu64 " %s", r->cgroup.id, r->cgroup.path);
        break;
    case RECORD_SAMPLE_TO_COME:
    case RECORD_LOST:
        text_append_string(out, "lost");
        break;
    }
}

static void put_fields(struct text *out, struct field_decoder *decoder, const struct record *record)
{
    struct error err;
    struct sample_fields fields = {0};
    if (record->type == RECORD_CGROUP)
        assert_ok(field_decoder_name_cgroup(decoder, &record->cgroup, &err), err);
    if (record->type == RECORD_SAMPLE && record->sample.extras)
        assert_ok(field_decoder_decode(decoder, record, &fields, &err), err);
    for (size_t i = 0; i < fields.count; i++) {
        const struct sample_field *field = &fields.items[i];
        text_format(out, "%s=", field->name);
        if (field->type == FIELD_INTEGER)
            text_format(out, "%" PRId64, field->integer);
        else if (field->type == FIELD_TEXT)
            text_format(out, "'%.*s'", (int)field->length, field->bytes);
        else
            put_hex(out, "x", field->bytes, field->length);
        text_append_string(out, i + 1 < fields.count ? " " : "\n");
    }
}

static const char *keep(struct scratch *scratch, struct text *text)
{
    const char *copy = arena_copy_string(&scratch->strings, text_string(text));
    assert_true(copy && !text->failed);
    text_deinit(text);
    return copy;
}

static void write_records(struct scratch *scratch, struct reader *reader, struct transcript *result,
                          struct diagnostics *diagnostics, struct error *err)
{
    struct text records = {0}, times = {0}, fields = {0};
    struct field_decoder *decoder = field_decoder_create(reader, diagnostics, err);
    assert_non_null(decoder);
    for (struct record_batch batch; reader_next(reader, &batch, err) && batch.count;) {
        for (const struct record *r = batch.records; r < batch.records + batch.count; r++) {
            result->samples += r->type == RECORD_SAMPLE;
            text_format(&times, "%" PRId64 " ", (int64_t)r->time);
            text_format(&records, "%" PRId64 " ", (int64_t)r->time);
            put_details(&records, r);
            put_if_set(&records, " guest=", r->guest_pid);
            text_append_string(&records, "\n");
            put_fields(&fields, decoder, r);
        }
    }
    field_decoder_destroy(decoder);
    result->records = keep(scratch, &records);
    result->times = keep(scratch, &times);
    result->fields = keep(scratch, &fields);
}

static void write_description(struct scratch *scratch, const struct recording *recording,
                              struct transcript *result)
{
    struct text events = {0}, header = {0};
    for (size_t i = 0; i < recording->event_count; i++)
        text_format(&events, "%s %s\n", recording->events[i]->name, recording->events[i]->unit);
    const char *strings[] = {recording->hostname, recording->os_release, recording->arch,
                             recording->perf_version, recording->command_line};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        text_format(&header, "%s|", strings[i] ? strings[i] : "");
    if (recording->has_wall_clock)
        text_format(&header, "%" PRId64, recording->wall_clock_offset);
    result->events = keep(scratch, &events);
    result->header = keep(scratch, &header);
    result->complete = recording->complete;
    result->lost_samples = recording->lost_samples;
}

struct transcript transcribe_with(struct scratch *scratch, const struct reader_options *options)
{
    struct transcript result = {0};
    struct error err = {0};
    struct diagnostics diagnostics = {0};
    struct reader *reader = reader_open(options, &err);
    if (reader) {
        write_records(scratch, reader, &result, &diagnostics, &err);
        write_description(scratch, reader_recording(reader), &result);
        diagnostics_merge(&diagnostics, reader_diagnostics(reader));
    }
    reader_destroy(reader);

    struct text list = {0}, messages = {0};
    vector_each (entry, &diagnostics.list) {
        text_format(&list, "%s|%s|%" PRIu64 "\n", diagnostic_kind_name(entry->kind), entry->subject,
                    entry->count);
        text_format(&messages, "%s\n", entry->message);
    }
    diagnostics_deinit(&diagnostics);
    result.diagnostics = keep(scratch, &list);
    result.messages = keep(scratch, &messages);
    result.error = arena_copy_string(&scratch->strings, err.message);
    return result;
}

struct transcript transcribe_built(struct scratch *scratch, struct builder *b, unsigned form)
{
    const char *path = builder_save(b, scratch_path(scratch, "perf.data"), form);
    builder_destroy(b);
    struct transcript result = transcribe(scratch, path);
    assert_string_equal(result.error, "");
    return result;
}
