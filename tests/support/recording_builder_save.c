// Wraps a builder's records in one of perf's containers.
#include "base/file.h"
#include "support/recording_builder_internal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>
#include <zstd.h>

enum {
    FEATURE_TRACING_DATA = 1,
    FEATURE_BUILD_ID = 2,
    FEATURE_HOSTNAME = 3,
    FEATURE_OS_RELEASE = 4,
    FEATURE_VERSION = 5,
    FEATURE_ARCH = 6,
    FEATURE_COMMAND_LINE = 11,
    FEATURE_EVENT_DESCRIPTIONS = 12,
    FEATURE_DIRECTORY = 24,
    FEATURE_COMPRESSED = 27,
    FEATURE_CLOCK_DATA = 29,

    RECORD_ATTR = 64,
    RECORD_TRACING_DATA = 66,
    RECORD_ROUND = 68,
    RECORD_FEATURE = 80,
    RECORD_COMPRESSED = 81,
    RECORD_COMPRESSED2 = 83,

    FILE_HEADER_SIZE = 104,
    DIRECTORY_FILES = 3,
    BLOCK_SIZE = 1021, // no multiple of 8, so that blocks end anywhere in a record
    ALL_RECORDS = -2,  // for put_records, in place of a file's number
    MAIN_FILE = -1,
};

#define MAGIC 0x32454c4946524550U

static void put_attr_flags(struct output *out, const struct event_spec *e)
{
    const bool flags[64] = {
        [1] = e->inherit,        [4] = e->exclude_user,     [5] = e->exclude_kernel,
        [6] = e->exclude_hv,     [10] = e->uses_frequency,  [18] = !e->no_sample_id_all,
        [19] = e->exclude_host,  [20] = e->exclude_guest,   [22] = e->exclude_callchain_user,
        [24] = !e->no_comm_exec, [25] = e->monotonic_clock,
    };
    uint64_t word = (uint64_t)e->precise_ip << (out->big_endian ? 47 : 15);
    for (unsigned bit = 0; bit < 64; bit++)
        word |= (uint64_t)flags[bit] << (out->big_endian ? 63 - bit : bit);
    put_u64(out, word);
}

static void put_attr(struct output *out, const struct event_spec *event, uint32_t size)
{
    size_t start = out->bytes.length;
    put_u32(out, event->type);
    put_u32(out, size);
    put_u64(out, event->config);
    put_u64(out, event->period);
    put_u64(out, event->sample_type);
    put_u64(out, event->read_format);
    put_attr_flags(out, event);
    put_zeros(out, 24);
    put_u64(out, event->branch_sample_type);
    put_u64(out, event->regs_user);
    put_u32(out, event->stack_user);
    put_u32(out, event->monotonic_clock ? CLOCK_MONOTONIC : 0);
    put_u64(out, event->regs_intr);
    put_zeros(out, 4);
    put_number(out, event->max_stack, 2);
    put_zeros(out, size);
    out->bytes.length = start + size;
}

static void put_output(struct output *out, const struct output *part)
{
    put_bytes(out, part->bytes.bytes, part->bytes.length);
}

static void put_string(struct output *out, const char *text, size_t length)
{
    size_t size = length / 64 * 64 + 64;
    put_number(out, size, 4);
    put_bytes(out, text, length);
    put_zeros(out, size - length);
}

static void put_command_line(struct output *out, const char *line)
{
    size_t start = out->bytes.length, count = 0;
    put_u32(out, 0);
    for (; *line; count++) {
        size_t length = strcspn(line, " ");
        put_string(out, line, length);
        line += length + (line[length] == ' ');
    }
    patch_number(out, start, count, 4);
}

static void put_event_descriptions(struct output *out, const struct builder *b)
{
    put_number(out, b->events.count, 4);
    put_u32(out, b->spec.attr_size);
    for (size_t i = 0; i < b->events.count; i++) {
        const struct event_spec *event = &b->events.items[i];
        assert_non_null(event->name);
        put_attr(out, event, b->spec.attr_size);
        put_u32(out, 1);
        put_string(out, event->name, strlen(event->name));
        put_u64(out, builder_event_id(i));
    }
}

static void put_tracing_data(struct output *out, const struct builder *b)
{
    put_bytes(out, "\027\010\104tracing0.6", 14);
    put_number(out, out->big_endian, 1);
    put_number(out, 8, 1); // the size of a long
    put_u32(out, 4096);
    put_bytes(out, "header_page", 12);
    put_u64(out, 0);
    put_bytes(out, "header_event", 13);
    put_u64(out, 0);
    put_u32(out, 0); // ftrace's own formats
    put_u32(out, b->format_count);
    put_output(out, &b->formats);
    put_zeros(out, 16); // no kallsyms, printk formats or command lines
    put_zeros(out, (8 - out->bytes.length % 8) % 8);
}

// The body of each feature, empty for those that the recording lacks.
static void make_features(struct output features[FEATURE_COUNT], const struct builder *b,
                          unsigned form)
{
    const char *strings[FEATURE_COUNT] = {
        [FEATURE_HOSTNAME] = b->spec.hostname,
        [FEATURE_OS_RELEASE] = b->spec.os_release,
        [FEATURE_VERSION] = b->spec.perf_version,
        [FEATURE_ARCH] = b->spec.arch,
    };
    for (size_t bit = 0; bit < FEATURE_COUNT; bit++) {
        features[bit] = (struct output){.big_endian = b->spec.big_endian};
        put_output(&features[bit], &b->features[bit]);
        if (strings[bit])
            put_string(&features[bit], strings[bit], strlen(strings[bit]));
    }
    if (b->format_count)
        put_tracing_data(&features[FEATURE_TRACING_DATA], b);
    put_output(&features[FEATURE_BUILD_ID], &b->build_ids);
    if (b->spec.command_line)
        put_command_line(&features[FEATURE_COMMAND_LINE], b->spec.command_line);
    if (b->events.items[0].name)
        put_event_descriptions(&features[FEATURE_EVENT_DESCRIPTIONS], b);
    if (form & SAVE_DIRECTORY)
        put_u64(&features[FEATURE_DIRECTORY], 1);
    if (form & (SAVE_ZSTD | SAVE_ZSTD2)) {
        const uint32_t fields[] = {1, 1, 1, 1, 528384}; // version, zstd, level, ratio, buffer size
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            put_u32(&features[FEATURE_COMPRESSED], fields[i]);
    }
    if (b->spec.wall_clock) {
        put_u32(&features[FEATURE_CLOCK_DATA], 1);
        put_u32(&features[FEATURE_CLOCK_DATA], CLOCK_MONOTONIC);
        put_u64(&features[FEATURE_CLOCK_DATA], b->spec.wall_clock);
        put_u64(&features[FEATURE_CLOCK_DATA], b->spec.wall_clock_at);
    }
}

// Empties `pending` into compressed records. Like perf, it flushes the frame and never ends it.
static void put_compressed(struct output *out, ZSTD_CCtx *zstd, struct text *pending, unsigned form)
{
    for (size_t at = 0; at < pending->length; at += BLOCK_SIZE) {
        char block[2 * BLOCK_SIZE];
        ZSTD_inBuffer from = {pending->bytes + at, min_u64(BLOCK_SIZE, pending->length - at), 0};
        ZSTD_outBuffer to = {block, sizeof block, 0};
        assert_int_equal(ZSTD_compressStream2(zstd, &to, &from, ZSTD_e_flush), 0);
        bool padded = form & SAVE_ZSTD2;
        size_t start = begin_record(out, padded ? RECORD_COMPRESSED2 : RECORD_COMPRESSED, 0);
        if (padded)
            put_u64(out, to.pos);
        put_bytes(out, block, to.pos);
        put_zeros(out, padded ? (8 - to.pos % 8) % 8 : 0);
        end_record(out, start);
    }
    text_clear(pending);
}

static void put_records(struct output *out, const struct builder *b, unsigned form, int file)
{
    ZSTD_CCtx *zstd = ZSTD_createCCtx();
    assert_non_null(zstd);
    struct output pending = {0};
    vector_each (record, &b->record_list) {
        int home = record->cpu < 0 ? MAIN_FILE : record->cpu % DIRECTORY_FILES;
        if (file != ALL_RECORDS && (file != home || record->type == RECORD_ROUND))
            continue;
        bool compress = form & (SAVE_ZSTD | SAVE_ZSTD2) && home != MAIN_FILE;
        if (!compress)
            put_compressed(out, zstd, &pending.bytes, form);
        put_bytes(compress ? &pending : out, b->records.bytes.bytes + record->offset, record->size);
    }
    put_compressed(out, zstd, &pending.bytes, form);
    text_deinit(&pending.bytes);
    ZSTD_freeCCtx(zstd);
}

static void put_pipe(struct output *out, const struct builder *b, const struct output *features,
                     unsigned form)
{
    put_u64(out, MAGIC);
    put_u64(out, 16);
    for (size_t i = 0; i < b->events.count; i++) {
        size_t start = begin_record(out, RECORD_ATTR, 0);
        put_attr(out, &b->events.items[i], b->spec.attr_size);
        put_u64(out, builder_event_id(i));
        end_record(out, start);
    }
    for (size_t bit = FEATURE_HOSTNAME; bit < FEATURE_COUNT; bit++) {
        if (!features[bit].bytes.length)
            continue;
        size_t start = begin_record(out, RECORD_FEATURE, 0);
        put_u64(out, bit);
        put_output(out, &features[bit]);
        end_record(out, start);
    }
    if (b->format_count) {
        size_t start = begin_record(out, RECORD_TRACING_DATA, 0);
        put_number(out, features[FEATURE_TRACING_DATA].bytes.length, 4);
        put_zeros(out, 4);
        end_record(out, start);
        put_output(out, &features[FEATURE_TRACING_DATA]);
    }
    put_output(out, &b->build_ids);
    put_records(out, b, form, ALL_RECORDS);
}

static void put_feature_sections(struct output *out, const struct output *features)
{
    size_t entry = out->bytes.length;
    for (size_t word = 0; word < FEATURE_COUNT / 64; word++) {
        uint64_t bitmap = 0;
        for (size_t bit = 0; bit < 64; bit++)
            bitmap |= (uint64_t)(features[64 * word + bit].bytes.length > 0) << bit;
        patch_number(out, 72 + 8 * word, bitmap, 8);
        put_zeros(out, 16 * __builtin_popcountll(bitmap));
    }
    for (size_t bit = 0; bit < FEATURE_COUNT; bit++) {
        if (!features[bit].bytes.length)
            continue;
        patch_number(out, entry, out->bytes.length, 8);
        patch_number(out, entry + 8, features[bit].bytes.length, 8);
        put_output(out, &features[bit]);
        entry += 16;
    }
}

static void put_file(struct output *out, const struct builder *b, const struct output *features,
                     unsigned form)
{
    size_t count = b->events.count, entry_size = b->spec.attr_size + 16;
    size_t attrs_at = FILE_HEADER_SIZE + 8 * count, data_at = attrs_at + count * entry_size;
    const uint64_t header[13] = {MAGIC,    FILE_HEADER_SIZE,   entry_size,
                                 attrs_at, count * entry_size, data_at};
    for (size_t i = 0; i < COUNT_OF(header); i++)
        put_u64(out, header[i]);
    for (size_t i = 0; i < count; i++)
        put_u64(out, builder_event_id(i));
    for (size_t i = 0; i < count; i++) {
        put_attr(out, &b->events.items[i], b->spec.attr_size);
        put_u64(out, FILE_HEADER_SIZE + 8 * i);
        put_u64(out, 8);
    }
    put_records(out, b, form, form & SAVE_DIRECTORY ? MAIN_FILE : ALL_RECORDS);
    if (out->bytes.length == data_at) // a size of 0 would mean that perf was killed
        end_record(out, begin_record(out, 82, 0));
    patch_number(out, 48, out->bytes.length - data_at, 8);
    put_feature_sections(out, features);
}

// Writes `out` to the file named by `path` and `suffix`, and empties it.
static void write_out(struct output *out, const char *path, const char *suffix)
{
    char name[4096];
    snprintf(name, sizeof name, "%s%s", path, suffix);
    int fd = open(name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    assert_true(fd >= 0);
    assert_int_equal(file_write_at(fd, text_string(&out->bytes), out->bytes.length, 0), 0);
    close(fd);
    text_clear(&out->bytes);
}

const char *builder_save(struct builder *b, const char *path, unsigned form)
{
    builder_settle_events(b);
    struct output features[FEATURE_COUNT], out = {.big_endian = b->spec.big_endian};
    make_features(features, b, form);
    (form & SAVE_PIPE ? put_pipe : put_file)(&out, b, features, form);
    if (form & SAVE_DIRECTORY) {
        static const char *const names[DIRECTORY_FILES] = {"/data.0", "/data.1", "/data.2"};
        assert_true(mkdir(path, 0700) == 0 || errno == EEXIST);
        write_out(&out, path, "/data");
        for (int file = 0; file < DIRECTORY_FILES; file++) {
            put_records(&out, b, form, file);
            write_out(&out, path, names[file]);
        }
    } else {
        write_out(&out, path, "");
    }
    for (size_t bit = 0; bit < FEATURE_COUNT; bit++)
        text_deinit(&features[bit].bytes);
    text_deinit(&out.bytes);
    return path;
}
