// Reads the input as a recording, decodes the fields of its samples, and touches all that a record
// points at.
#include "base/containers/hash.h"
#include "base/file.h"
#include "perfdata/records/sample_fields.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void touch(const void *bytes, size_t size)
{
    volatile uint64_t hash = hash_bytes(bytes, size, 0);
    (void)hash;
}

static void touch_string(const char *string)
{
    touch(string, strlen(string));
}

static void touch_words(struct words words)
{
    touch(words.bytes, words.count * sizeof(uint64_t));
}

static void touch_sample(struct field_decoder *decoder, const struct record *record)
{
    const struct sample_extras *extras = record->sample.extras;
    touch_string(record->event->name);
    touch_words(record->sample.chain);
    if (!extras)
        return;
    touch_words(extras->branches);
    touch_words(extras->user_registers.values);
    touch(extras->user_stack.at, cursor_left(&extras->user_stack));

    struct error err;
    struct sample_fields fields;
    if (!field_decoder_decode(decoder, record, &fields, &err))
        abort();
    for (size_t i = 0; i < fields.count; i++) {
        touch_string(fields.items[i].name);
        touch(fields.items[i].bytes, fields.items[i].length);
    }
}

static void touch_record(struct field_decoder *decoder, const struct record *record)
{
    struct error err;
    if (record->type == RECORD_SAMPLE)
        touch_sample(decoder, record);
    else if (record->type == RECORD_MMAP)
        touch_string(record->mapping->path);
    else if (record->type == RECORD_COMM)
        touch_string(record->comm.name);
    else if (record->type == RECORD_KSYMBOL)
        touch_string(record->kernel_symbol.name);
    else if (record->type == RECORD_BUILD_ID)
        touch_string(record->build_id->path);
    else if (record->type == RECORD_CGROUP &&
             !field_decoder_name_cgroup(decoder, &record->cgroup, &err))
        abort();
}

static void touch_stored_symbols(const struct stored_symbols *stored)
{
    for (size_t i = 0; i < stored->by_path.capacity; i++) {
        const struct stored_file *file = stored->by_path.slots[i].pointer;
        if (file && stored_symbols_find(stored, file->path))
            vector_each (symbol, &file->symbols)
                touch_string(symbol->name);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char path[32];
    int fd = memfd_create("recording", 0);
    if (fd < 0 || file_write_at(fd, bytes, size, 0) != 0)
        abort();
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);

    struct error err;
    struct diagnostics diagnostics = {0};
    struct reader *reader = reader_open(&(struct reader_options){.path = path}, &err);
    struct field_decoder *decoder =
        reader ? field_decoder_create(reader, &diagnostics, &err) : NULL;
    for (struct record_batch batch; decoder && reader_next(reader, &batch, &err) && batch.count;)
        for (size_t i = 0; i < batch.count; i++)
            touch_record(decoder, &batch.records[i]);
    if (reader)
        touch_stored_symbols(&reader_recording(reader)->stored);
    field_decoder_destroy(decoder);
    reader_destroy(reader);
    diagnostics_deinit(&diagnostics);
    close(fd);
    return 0;
}
