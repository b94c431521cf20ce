// Most of a dump is machine code, line tables and unwind tables, which naming does not need. So the
// file is read through one small window, and what lies beyond a record's name is stepped over.
#include "symbols/jit/jitdump.h"

#include "base/containers/hash_table.h"
#include "base/cursor.h"

#include <errno.h>
#include <unistd.h>

enum {
    MAGIC = 0x4a695444, // "JiTD"
    FLAG_CPU_TIMESTAMPS = 1,
    FILE_HEADER_SIZE = 40,
    RECORD_HEADER_SIZE = 16,
    LOAD_FIELDS_SIZE = 40,
    RECORD_LOAD = 0,
    RECORD_MOVE = 1,
    WINDOW_SIZE = 2 * JITDUMP_MAX_NAME,
};

struct dump_reader {
    struct jitdump *dump;
    struct arena *arena;
    struct hash_table by_code_index; // each function's latest place
    int fd;
    int failure; // an errno value
    bool swap;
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
                       min_u64(size, reader->window_end - offset), reader->swap);
}

// Gives the offset of the first record, or 0 if the file is no jitdump.
static uint64_t read_file_header(struct dump_reader *reader)
{
    struct cursor c = bytes_at(reader, 0, FILE_HEADER_SIZE);
    uint32_t magic = cursor_u32(&c);
    c.swap = reader->swap = magic == __builtin_bswap32(MAGIC);
    cursor_u32(&c); // the version: the later one only added a record type
    uint32_t size = cursor_u32(&c);
    cursor_take(&c, 20); // machine, padding, pid, time
    reader->dump->cpu_timestamps = cursor_u64(&c) & FLAG_CPU_TIMESTAMPS;
    return (magic == MAGIC || c.swap) && !c.overrun && size >= FILE_HEADER_SIZE ? size : 0;
}

static bool add_function(struct dump_reader *reader, struct jit_function function, uint64_t index)
{
    struct jit_function *added = arena_allocate(reader->arena, sizeof *added);
    if (!added || !vector_push(&reader->dump->functions, added))
        return false;
    *added = function;
    struct hash_slot *known = hash_table_find(&reader->by_code_index, index);
    if (known)
        known->pointer = added;
    return known || hash_table_add_pointer(&reader->by_code_index, index, added);
}

// Reads a load or a move, which differ in one more address and in where the name comes from.
static void read_function(struct dump_reader *reader, struct cursor *c, bool is_move, uint64_t time)
{
    cursor_take(c, is_move ? 24 : 16); // pid, tid, an alias of the address; a move's old address
    uint64_t start = cursor_u64(c), size = cursor_u64(c), index = cursor_u64(c);
    struct jit_function *old = is_move ? hash_table_pointer(&reader->by_code_index, index) : NULL;
    const char *name = is_move ? (old ? old->symbol.name : "") : cursor_string(c);
    if (c->overrun) {
        reader->dump->fault = "holds a damaged record, or a name of more than 64 KiB";
    } else if (reader->dump->functions.count == JITDUMP_MAX_FUNCTIONS) {
        reader->dump->fault = "lists more functions than can be read";
    } else if (*name) {
        struct jit_function function = {
            .symbol = {start, add_saturating(start, size),
                       old ? name : arena_copy_string(reader->arena, name),
                       .binding = BINDING_GLOBAL},
            .time = time,
            .moved_from = old,
        };
        if (!function.symbol.name || !add_function(reader, function, index))
            reader->failure = ENOMEM;
    }
}

// Gives the record's size. Other types than load and move change no name: even after a close
// record, the code stays where it is and may still run.
static uint32_t read_record(struct dump_reader *reader, uint64_t offset)
{
    struct cursor c = bytes_at(reader, offset, RECORD_HEADER_SIZE);
    uint32_t type = cursor_u32(&c), size = cursor_u32(&c);
    uint64_t time = cursor_u64(&c);
    if (c.overrun || size > reader->file_size - offset) {
        reader->dump->fault = "ends inside a record, as when the process is killed";
    } else if (size < RECORD_HEADER_SIZE) {
        reader->dump->fault = "holds a damaged record";
    } else if (type == RECORD_LOAD || type == RECORD_MOVE) {
        c = bytes_at(reader, offset + RECORD_HEADER_SIZE,
                     min_u64(size - RECORD_HEADER_SIZE, LOAD_FIELDS_SIZE + JITDUMP_MAX_NAME));
        read_function(reader, &c, type == RECORD_MOVE, time);
    }
    return size;
}

int jitdump_read(struct jitdump *dump, int fd, uint64_t size, struct arena *arena)
{
    struct dump_reader *reader = calloc(1, sizeof *reader);
    if (!reader)
        return ENOMEM;
    reader->dump = dump;
    reader->arena = arena;
    reader->fd = fd;
    reader->file_size = size;

    uint64_t offset = read_file_header(reader);
    if (!offset && !reader->failure)
        reader->failure = ENOEXEC;
    while (offset < size && !reader->failure && !dump->fault)
        offset += read_record(reader, offset);

    int code = reader->failure;
    hash_table_deinit(&reader->by_code_index);
    free(reader);
    return code;
}

void jitdump_deinit(struct jitdump *dump)
{
    vector_free(&dump->functions);
}
