// Most of a dump is machine code, line tables and unwind tables, which naming does not need. So the
// file is read through one small window, and what lies beyond a record's name is stepped over.
// Only its place is noted, and it is read for the few functions that are sampled.
#include "symbols/jit/jitdump.h"

#include "base/containers/hash_table.h"
#include "base/file.h"

#include <errno.h>
#include <unistd.h>

enum {
    MAGIC = 0x4a695444, // "JiTD"
    FLAG_CPU_TIMESTAMPS = 1,
    FILE_HEADER_SIZE = 40,
    RECORD_HEADER_SIZE = 16,
    LOAD_FIELDS_SIZE = 40,
    UNWIND_FIELDS_SIZE = 24,
    RECORD_LOAD = 0,
    RECORD_MOVE = 1,
    RECORD_DEBUG = 2,
    RECORD_UNWIND = 4,
    MAX_REPEAT_SIZE = 8192,
    MAX_REPEAT_SEARCHES = 4096,
    WINDOW_SIZE = 2 * JITDUMP_MAX_NAME,
};

#define V8_PADDING 0xdeadbeefU

struct dump_reader {
    struct jitdump *dump;
    struct jitdump_file *file;
    struct arena *arena;
    struct hash_table by_code_index; // each function's latest place
    // These precede their function. Lines name its address, so other records may come between.
    struct hash_table coming_lines; // a struct jit_span in the arena, by address
    struct jit_span coming_unwind;
    uint32_t pid;
    unsigned repeat_searches;
    int fd;
    int failure; // an errno value
    uint64_t file_size, window_start, window_end;
    unsigned char window[WINDOW_SIZE];
};

// A cursor over `size` bytes, or over fewer at the file's end. Offsets never go back.
static struct cursor bytes_at(struct dump_reader *reader, uint64_t offset, size_t size)
{
    if (offset + size > reader->window_end) {
        ssize_t got = pread(reader->fd, reader->window, WINDOW_SIZE, (off_t)offset);
        if (got < 0)
            reader->failure = errno;
        reader->window_start = offset;
        reader->window_end = offset + (got < 0 ? 0 : (uint64_t)got);
    }
    return cursor_over(reader->window + (offset - reader->window_start),
                       min_u64(size, reader->window_end - offset), reader->file->swap);
}

// Gives the offset of the first record, or 0 if the file is no jitdump.
static uint64_t read_file_header(struct dump_reader *reader)
{
    struct cursor c = bytes_at(reader, 0, FILE_HEADER_SIZE);
    uint32_t magic = cursor_u32(&c);
    c.swap = reader->file->swap = magic == __builtin_bswap32(MAGIC);
    cursor_u32(&c); // the version: the later one only added a record type
    uint32_t size = cursor_u32(&c);
    reader->file->machine = (uint16_t)cursor_u32(&c);
    reader->file->is_from_v8 = cursor_u32(&c) == V8_PADDING;
    reader->pid = cursor_u32(&c);
    cursor_u64(&c); // the time
    reader->dump->cpu_timestamps = cursor_u64(&c) & FLAG_CPU_TIMESTAMPS;
    return (magic == MAGIC || c.swap) && !c.overrun && size >= FILE_HEADER_SIZE ? size : 0;
}

static bool add_function(struct dump_reader *reader, struct jit_function function, uint64_t index)
{
    struct jit_function *added = arena_allocate(reader->arena, sizeof *added);
    if (!added || !vector_push(&reader->dump->functions, added))
        return false;
    *added = function;
    return hash_table_put_pointer(&reader->by_code_index, index, added);
}

// A record's place in the file, without its header.
struct record_body {
    uint64_t offset, size;
};

// No span if it is not all inside the record.
static struct jit_span span_in(struct record_body body, uint64_t skipped, uint64_t size)
{
    bool fits = skipped <= body.size && size <= body.size - skipped && size <= JITDUMP_MAX_PART;
    return fits ? (struct jit_span){body.offset + skipped, (uint32_t)size} : (struct jit_span){0};
}

static void note_lines(struct dump_reader *reader, struct record_body body)
{
    struct cursor c = bytes_at(reader, body.offset, min_u64(body.size, sizeof(uint64_t)));
    uint64_t address = cursor_u64(&c);
    struct jit_span *span = hash_table_pointer(&reader->coming_lines, address);
    if (!span && (!(span = arena_allocate(reader->arena, sizeof *span)) ||
                  !hash_table_add_pointer(&reader->coming_lines, address, span)))
        reader->failure = ENOMEM;
    else
        *span = span_in(body, 0, body.size);
}

// The specification puts .eh_frame_hdr first, but perf and every JIT have it last.
static void note_unwind(struct dump_reader *reader, struct record_body body)
{
    struct cursor c = bytes_at(reader, body.offset, min_u64(body.size, UNWIND_FIELDS_SIZE));
    uint64_t size = cursor_u64(&c), header_size = cursor_u64(&c);
    reader->coming_unwind = span_in(body, UNWIND_FIELDS_SIZE, size - min_u64(size, header_size));
}

static void take_parts(struct dump_reader *reader, struct jit_function *function,
                       struct record_body body, const char *name)
{
    const struct symbol *symbol = &function->symbol;
    struct jit_span *lines = hash_table_pointer(&reader->coming_lines, symbol->start);
    function->parts[JIT_PART_CODE] =
        span_in(body, LOAD_FIELDS_SIZE + strlen(name) + 1, symbol->end - symbol->start);
    function->parts[JIT_PART_UNWIND] = reader->coming_unwind;
    reader->coming_unwind = (struct jit_span){0};
    if (lines) {
        function->parts[JIT_PART_LINES] = *lines;
        *lines = (struct jit_span){0};
    }
}

// Reads a load or a move, which differ in one more address and in where the name comes from.
static void read_function(struct dump_reader *reader, struct record_body body, bool is_move,
                          uint64_t time)
{
    struct cursor fields =
        bytes_at(reader, body.offset, min_u64(body.size, LOAD_FIELDS_SIZE + JITDUMP_MAX_NAME));
    struct cursor *c = &fields;
    uint32_t pid = cursor_u32(c);
    cursor_take(c, is_move ? 20 : 12); // tid, an alias of the address; a move's old address
    uint64_t start = cursor_u64(c), size = cursor_u64(c), index = cursor_u64(c);
    struct jit_function *old = is_move ? hash_table_pointer(&reader->by_code_index, index) : NULL;
    const char *name = is_move ? (old ? old->symbol.name : "") : cursor_string(c);
    if (c->overrun) {
        reader->dump->fault = "holds a damaged record, or a name of more than 64 KiB";
    } else if (reader->dump->functions.count == JITDUMP_MAX_FUNCTIONS) {
        reader->dump->fault = "lists more functions than can be read";
    } else {
        struct jit_function function = {
            .symbol = {start, add_saturating(start, size),
                       old ? name : arena_copy_string(reader->arena, name),
                       .binding = BINDING_GLOBAL},
            .time = time,
            .moved_from = old,
            .is_from_child = pid != reader->pid,
            .file = reader->file,
        };
        if (old)
            memcpy(function.parts, old->parts, sizeof function.parts);
        else if (!is_move)
            take_parts(reader, &function, body, name);
        if (*name && (!function.symbol.name || !add_function(reader, function, index)))
            reader->failure = ENOMEM;
    }
}

// A forked child that flushes the buffer it inherited, as Python's does, makes the bytes before the
// fork come twice. Gives how many at `offset` repeat those just before it, or 0.
static uint32_t repeat_at(struct dump_reader *reader, uint64_t offset)
{
    unsigned char around[2 * MAX_REPEAT_SIZE];
    size_t before = min_u64(offset, MAX_REPEAT_SIZE);
    if (reader->repeat_searches++ >= MAX_REPEAT_SEARCHES)
        return 0;
    ssize_t got = pread(reader->fd, around, 2 * before, (off_t)(offset - before));
    for (ssize_t size = got - (ssize_t)before; size >= RECORD_HEADER_SIZE; size--)
        if (memcmp(around + before - size, around + before, (size_t)size) == 0)
            return (uint32_t)size;
    return 0;
}

// Gives the record's size. A close record changes no name:
// the code stays where it is and may still run.
static uint32_t read_record(struct dump_reader *reader, uint64_t offset)
{
    struct cursor c = bytes_at(reader, offset, RECORD_HEADER_SIZE);
    uint32_t type = cursor_u32(&c), size = cursor_u32(&c);
    uint64_t time = cursor_u64(&c);
    struct record_body body = {offset + RECORD_HEADER_SIZE, size - RECORD_HEADER_SIZE};
    if (c.overrun || size > reader->file_size - offset) {
        reader->dump->fault = "ends inside a record, as when the process is killed";
    } else if (size < RECORD_HEADER_SIZE) {
        reader->dump->fault = "holds a damaged record";
    } else if (type == RECORD_LOAD || type == RECORD_MOVE) {
        read_function(reader, body, type == RECORD_MOVE, time);
    } else if (type == RECORD_DEBUG) {
        note_lines(reader, body);
    } else if (type == RECORD_UNWIND) {
        note_unwind(reader, body);
    }
    uint32_t repeat = reader->dump->fault || type > RECORD_UNWIND ? repeat_at(reader, offset) : 0;
    if (repeat)
        reader->dump->fault = NULL;
    return repeat ? repeat : size;
}

int jitdump_read(struct jitdump *dump, const char *path, int fd, const struct stat *status,
                 struct arena *arena)
{
    struct jitdump_file *file = arena_allocate(arena, sizeof *file);
    struct dump_reader *reader = file ? calloc(1, sizeof *reader) : NULL;
    if (!reader)
        return ENOMEM;
    *file = (struct jitdump_file){.path = path, .device = status->st_dev, .inode = status->st_ino};
    reader->file = file;
    reader->dump = dump;
    reader->arena = arena;
    reader->fd = fd;
    reader->file_size = (uint64_t)status->st_size;

    uint64_t offset = read_file_header(reader);
    if (!offset && !reader->failure)
        reader->failure = ENOEXEC;
    while (offset < reader->file_size && !reader->failure && !dump->fault)
        offset += read_record(reader, offset);

    int code = reader->failure;
    hash_table_deinit(&reader->by_code_index);
    hash_table_deinit(&reader->coming_lines);
    free(reader);
    return code;
}

void jitdump_deinit(struct jitdump *dump)
{
    vector_free(&dump->functions);
}

// Returns 0 or an errno value: ESTALE if this is not the file that was read before.
static int read_span(const struct jitdump_file *file, struct jit_span span, void *bytes)
{
    int fd;
    struct stat status;
    int code = file_open_regular(file->path, &fd, &status);
    if (code)
        return code;
    ssize_t got = pread(fd, bytes, span.size, (off_t)span.offset);
    if (got < 0)
        code = errno;
    else if (got != span.size || status.st_dev != file->device || status.st_ino != file->inode)
        code = ESTALE;
    close(fd);
    return code;
}

bool jit_function_read(const struct jit_function *function, enum jit_part part, struct text *bytes,
                       struct error *err)
{
    struct jit_span span = function->parts[part];
    text_clear(bytes);
    if (!span.size)
        return true;
    if (!text_reserve(bytes, span.size))
        return fail_no_memory(err);
    int code = read_span(function->file, span, bytes->bytes);
    bytes->length = code ? 0 : span.size;
    bytes->bytes[bytes->length] = '\0';
    if (code == ESTALE)
        return FAIL(err, ERROR_INPUT, "%s: it changed while it was read", function->file->path);
    return !code || FAIL_ERRNO(err, ERROR_INPUT, code, "%s", function->file->path);
}
