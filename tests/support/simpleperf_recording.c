#include "support/simpleperf_recording.h"

#include "support/recording_builder_internal.h"

#include <inttypes.h>

#define KERNEL UINT64_C(0xffffff8000000000)
#define FORMAT                                                                       \
    "name: sched_switch\nID: 91\nformat:\n\tfield:int next_pid;\toffset:0;\tsize:4;" \
    "\tsigned:1;\n\nprint fmt: \"\"\n"

enum {
    KIND_KERNEL,
    KIND_MODULE,
    KIND_ELF,
    KIND_DEX
};

// A file with one symbol, of 16 bytes.
static const struct file {
    const char *path;
    uint32_t kind;
    uint64_t code_address, code_offset, address;
    const char *name;
} files[] = {
    {"/system/lib64/libui.so", KIND_ELF, 0x5000, 0x4000, 0x5100, "_ZN7android4drawEv"},
    {"/data/app/base.apk!/classes.dex", KIND_DEX, 0, 0, 0x220, "com.example.Main.run"},
    {"perf.data_jit_app_cache:0-800", KIND_ELF, 0, 0, 0x30000, "java.lang.Math.max"},
    {"/vendor/lib/modules/wifi.ko", KIND_MODULE, 0x40, 0, 0x60, "wifi_send"},
    {"[kernel.kallsyms]", KIND_KERNEL, 0, 0, KERNEL + 0x100, "schedule"},
};

static void put_text(struct output *out, const char *text)
{
    put_bytes(out, text, strlen(text) + 1);
}

// Empties `part` into `out`.
static void move_output(struct output *out, struct output *part)
{
    put_bytes(out, text_string(&part->bytes), part->bytes.length);
    text_deinit(&part->bytes);
}

static void put_header(struct output *out, uint32_t type, size_t body_size)
{
    put_u32(out, type);
    put_number(out, (body_size + 8) >> 16, 2);
    put_number(out, (body_size + 8) & 0xffff, 2);
}

// Empties `body`. Only a split record is compressed, as the others are older than compression.
static void add_own(struct builder *b, uint32_t type, struct output *body, enum long_form form)
{
    struct output whole = {0};
    put_header(&whole, type, body->bytes.length);
    move_output(&whole, body);
    struct built_record record = {type, form == WRITTEN_SPLIT ? 0 : -1, b->records.bytes.length, 0};
    if (form == WRITTEN_SPLIT) {
        size_t most = whole.bytes.length > UINT16_MAX ? UINT16_MAX - 8 : 100;
        for (size_t at = 0, size; (size = min_u64(most, whole.bytes.length - at)); at += size) {
            put_header(&b->records, 32772, size);
            put_bytes(&b->records, whole.bytes.bytes + at, size);
        }
        put_header(&b->records, 32773, 0);
        text_deinit(&whole.bytes);
    } else {
        move_output(&b->records, &whole);
    }
    record.size = b->records.bytes.length - record.offset;
    assert_true(vector_push(&b->record_list, record));
}

static void add_tracing_data(struct builder *b, uint32_t type, enum long_form form)
{
    static const char start[] = "\027\010\104tracing0.5\0\0\10\0\20\0\0header_page\0"
                                "\0\0\0\0\0\0\0\0header_event\0\0\0\0\0\0\0\0\0"
                                "\0\0\0\0\1\0\0\0sched\0\1\0\0\0";
    struct output body = {0};
    put_u32(&body, sizeof start - 1 + 8 + strlen(FORMAT));
    put_bytes(&body, start, sizeof start - 1);
    put_u64(&body, strlen(FORMAT));
    put_padded(&body, FORMAT);
    add_own(b, type, &body, form);
}

static void add_kallsyms(struct builder *b, enum long_form form, size_t filler)
{
    struct output list = {0}, body = {0};
    for (size_t i = 0; i < filler; i++)
        text_format(&list.bytes, "%" PRIx64 " t filler_%zu\n", KERNEL + 0x1000 + i, i);
    text_format(&list.bytes, "%" PRIx64 " T schedule\n%" PRIx64 " t codec_read\t[codec]\n",
                KERNEL + 0x100, KERNEL - 0x1000);
    put_number(&body, list.bytes.length, 4);
    move_output(&body, &list);
    add_own(b, 32769, &body, form);
}

static void add_symbol_records(struct builder *b, const struct file *file, uint64_t id)
{
    struct output body = {0};
    put_u64(&body, file->kind);
    put_u64(&body, id);
    put_u64(&body, file->code_address);
    put_padded(&body, file->path);
    add_own(b, 32770, &body, WRITTEN_WHOLE);
    put_u64(&body, file->address);
    put_u64(&body, 16);
    put_u64(&body, id);
    put_padded(&body, file->name);
    add_own(b, 32771, &body, WRITTEN_WHOLE);
}

static void put_plain_file(struct output *out, const struct file *file)
{
    put_text(out, file->path);
    put_u32(out, file->kind);
    put_u64(out, file->code_address);
    put_u32(out, 1 + (file->kind == KIND_KERNEL));
    put_u64(out, file->address);
    put_u32(out, 16);
    put_text(out, file->name);
    if (file->kind == KIND_KERNEL) {
        put_u64(out, KERNEL - 0x1000);
        put_u32(out, 16);
        put_text(out, "codec_read");
    } else if (file->kind == KIND_DEX) {
        put_u32(out, 1);
        put_u64(out, 0x2c);
    } else {
        put_u64(out, file->code_offset);
    }
}

static void put_varint(struct output *out, uint64_t value)
{
    for (; value > 127; value >>= 7)
        put_number(out, 128 | (value & 127), 1);
    put_number(out, value, 1);
}

static void put_integer_field(struct output *out, unsigned number, uint64_t value)
{
    if (!value)
        return;
    put_varint(out, number << 3);
    put_varint(out, value);
}

static void put_bytes_field(struct output *out, unsigned number, const void *bytes, size_t size)
{
    put_varint(out, number << 3 | 2);
    put_varint(out, size);
    put_bytes(out, bytes, size);
}

static void put_protobuf_symbol(struct output *out, uint64_t address, const char *name)
{
    struct output symbol = {0};
    put_integer_field(&symbol, 1, address);
    put_integer_field(&symbol, 2, 16);
    put_bytes_field(&symbol, 3, name, strlen(name));
    put_bytes_field(out, 4, symbol.bytes.bytes, symbol.bytes.length);
    text_deinit(&symbol.bytes);
}

static void put_protobuf_file(struct output *out, const struct file *file)
{
    put_bytes_field(out, 1, file->path, strlen(file->path));
    put_integer_field(out, 2, file->kind);
    put_integer_field(out, 3, file->code_address);
    put_protobuf_symbol(out, file->address, file->name);
    struct output offset = {0};
    put_integer_field(&offset, 1, file->code_offset);
    if (file->kind == KIND_KERNEL)
        put_protobuf_symbol(out, KERNEL - 0x1000, "codec_read");
    else if (file->kind == KIND_DEX)
        put_bytes_field(out, 5, "\n\1\x2c", 3);
    else
        put_bytes_field(out, file->kind == KIND_ELF ? 6 : 7, text_string(&offset.bytes),
                        offset.bytes.length);
    text_deinit(&offset.bytes);
    put_bytes(out, "\x7d....", 5); // a later version's field of 32 bits
}

static void add_features(struct builder *b, enum symbol_storage storage)
{
    static const char meta[] = "clockid\0monotonic\0simpleperf_version\0"
                               "1.2\0event_type_info\0cpu-cycles,0,0\nsched:sched_switch,2,91";
    builder_add_feature(b, 129, meta, sizeof meta);
    builder_add_feature(b, 130, "debug", 5);
    for (size_t i = 0; storage != STORED_IN_RECORDS && i < COUNT_OF(files); i++) {
        struct output *out = &b->features[storage == STORED_IN_FILE ? 128 : 132], entry = {0};
        (storage == STORED_IN_FILE ? put_plain_file : put_protobuf_file)(&entry, &files[i]);
        put_number(out, entry.bytes.length, 4);
        move_output(out, &entry);
    }
}

static void add_maps(struct builder *b)
{
    add_mmap(b, .pid = 7, .start = 0x10000, .size = 0x1000, .offset = 0x4000,
             .path = files[0].path);
    // So far, the records belong in the feature that holds the first maps.
    move_output(&b->features[134], &b->records);
    b->record_list.count = 0;

    add_comm(b, .pid = 7, .name = "com.example");
    add_mmap(b, .pid = 7, .start = 0x20000, .size = 0x1000, .path = files[1].path);
    add_mmap(b, .pid = 7, .start = 0x30000, .size = 16, .offset = 800, .path = files[2].path,
             .protection = 0x4000);
    const struct mmap_spec kernel_maps[] = {
        {.start = 0, .size = UINT64_MAX, .path = files[4].path},
        {.start = KERNEL - 0x2000, .size = 0x1000, .path = files[3].path},
        {.start = KERNEL - 0x1000, .size = 0x1000, .path = "/vendor/lib/modules/codec.ko"},
    };
    for (size_t i = 0; i < COUNT_OF(kernel_maps); i++)
        add_mmap(b, .mode = PERF_RECORD_MISC_KERNEL, .pid = -1, .start = kernel_maps[i].start,
                 .size = kernel_maps[i].size, .path = kernel_maps[i].path, .old_form = true);
}

struct builder *build_simpleperf_recording(enum symbol_storage storage, enum long_form form,
                                           size_t filler)
{
    struct builder *b = builder_create(&(struct recording_spec){.arch = "aarch64"});
    add_event(b, .type = PERF_TYPE_HARDWARE, .exclude_user = true);
    add_event(b, .type = PERF_TYPE_TRACEPOINT, .config = 91,
              .sample_type = DEFAULT_SAMPLE_TYPE | PERF_SAMPLE_RAW);
    add_maps(b);
    add_features(b, storage);
    if (storage == STORED_IN_RECORDS)
        add_kallsyms(b, form, filler);
    add_tracing_data(b, form == WRITTEN_WHOLE && storage == STORED_IN_RECORDS ? 66 : 32777, form);

    // Each caller's address is its function's first, as that of a dex method may be.
    add_sample(b, .time = 1, .pid = 7, .ip = 0x10104,
               .chain = WORDS(PERF_CONTEXT_USER, 0x10104, 0x30000, 0x20220));
    struct output body = {0};
    put_zeros(&body, 32);
    add_own(b, 32775, &body, WRITTEN_WHOLE); // an empty copy of a chain

    // The tracepoint gains the id 555, and a sample has it.
    put_u64(&body, 1);
    put_u64(&body, 1);
    put_u64(&body, 555);
    add_own(b, 32774, &body, WRITTEN_WHOLE);
    size_t sample = b->records.bytes.length;
    add_sample(b, .event = 1, .time = 2, .pid = 7, .mode = PERF_RECORD_MISC_KERNEL,
               .ip = KERNEL + 0x104, .raw = {"\x2a\0\0", 4},
               .chain = WORDS(PERF_CONTEXT_KERNEL, KERNEL + 0x104, KERNEL - 0x1000 + 4,
                              KERNEL - 0x2000 + 0x24));
    patch_number(&b->records, sample + 8, 555, 8);

    for (size_t i = 0; storage == STORED_IN_RECORDS && files[i].kind != KIND_KERNEL; i++)
        add_symbol_records(b, &files[i], i);
    return b;
}
