// The layouts are those of record_file_format.h, record_file.proto and record.h in Android's
// system/extras/simpleperf.
#include "perfdata/simpleperf/stored_symbols.h"

#include "base/containers/hash.h"
#include "base/protobuf_field.h"
#include "perfdata/format.h"

enum {
    KIND_DEX_FILE = 3,
};

// The numbers of the fields of the messages FileFeature and Symbol.
enum {
    FILE_PATH = 1,
    FILE_CODE_ADDRESS = 3,
    FILE_SYMBOL = 4,
    FILE_ELF = 6,    // a message whose one field is the code's offset
    FILE_MODULE = 7, // the same
    SYMBOL_ADDRESS = 1,
    SYMBOL_SIZE = 2,
    SYMBOL_NAME = 3,
};

static struct stored_file *find_file(const struct stored_symbols *stored, const char *path)
{
    struct hash_search search = {.key = hash_string(path, 0)};
    for (struct hash_slot *slot; (slot = hash_table_next(&stored->by_path, &search));)
        if (strcmp(((struct stored_file *)slot->pointer)->path, path) == 0)
            return slot->pointer;
    return NULL;
}

const struct stored_file *stored_symbols_find(const struct stored_symbols *stored, const char *path)
{
    const struct stored_file *file = find_file(stored, path);
    return file && file->symbols.count ? file : NULL;
}

void stored_symbols_deinit(struct stored_symbols *stored)
{
    for (size_t i = 0; i < stored->by_path.capacity; i++) {
        struct stored_file *file = stored->by_path.slots[i].pointer;
        if (file)
            vector_free(&file->symbols);
    }
    hash_table_deinit(&stored->by_path);
    hash_table_deinit(&stored->by_id);
    text_deinit(&stored->kallsyms);
    arena_deinit(&stored->memory);
}

// Takes over the file's symbols. Of two files with one path, the first stays and is returned.
static struct stored_file *keep_file(struct stored_symbols *stored, struct stored_file *file)
{
    struct stored_file *kept = find_file(stored, file->path);
    if (kept)
        return kept;
    if (!(kept = arena_allocate(&stored->memory, sizeof *kept)) ||
        !(file->path = arena_copy_string(&stored->memory, file->path)) ||
        !hash_table_add_pointer(&stored->by_path, hash_string(file->path, 0), kept))
        return NULL;
    *kept = *file;
    *file = (struct stored_file){0};
    return kept;
}

static bool add_symbol(struct stored_symbols *stored, struct stored_file *file,
                       struct stored_symbol symbol, size_t name_length)
{
    return !name_length ||
           ((symbol.name = arena_copy_text(&stored->memory, symbol.name, name_length)) &&
            vector_push(&file->symbols, symbol));
}

static bool parse_plain_file(struct stored_symbols *stored, struct cursor *c,
                             struct stored_file *file)
{
    file->path = cursor_string(c);
    uint32_t kind = cursor_u32(c);
    file->code_address = cursor_u64(c);
    for (uint32_t count = cursor_u32(c); count && !c->overrun; count--) {
        struct stored_symbol symbol = {.address = cursor_u64(c)};
        symbol.size = cursor_u32(c);
        symbol.name = cursor_string(c);
        if (!add_symbol(stored, file, symbol, strlen(symbol.name)))
            return false;
    }
    if (kind != KIND_DEX_FILE)
        file->code_offset = cursor_left(c) ? cursor_u64(c) : OFFSET_NOT_STORED;
    return true;
}

static bool parse_protobuf_symbol(struct stored_symbols *stored, struct cursor *message,
                                  struct stored_file *file)
{
    struct stored_symbol symbol = {0};
    size_t name_length = 0;
    for (struct protobuf_field field; protobuf_take(message, &field);) {
        if (field.number == SYMBOL_ADDRESS) {
            symbol.address = field.value;
        } else if (field.number == SYMBOL_SIZE) {
            symbol.size = field.value;
        } else if (field.number == SYMBOL_NAME) {
            symbol.name = (const char *)field.bytes.at;
            name_length = cursor_left(&field.bytes);
        }
    }
    return add_symbol(stored, file, symbol, name_length);
}

// A field that is 0 is left out.
static bool parse_protobuf_file(struct stored_symbols *stored, struct cursor *message,
                                struct stored_file *file)
{
    bool ok = true;
    for (struct protobuf_field field, inner; ok && protobuf_take(message, &field);) {
        if (field.number == FILE_PATH)
            ok = (file->path = arena_copy_text(&stored->memory, (const char *)field.bytes.at,
                                               cursor_left(&field.bytes)));
        else if (field.number == FILE_CODE_ADDRESS)
            file->code_address = field.value;
        else if (field.number == FILE_SYMBOL)
            ok = parse_protobuf_symbol(stored, &field.bytes, file);
        else if ((field.number == FILE_ELF || field.number == FILE_MODULE) &&
                 protobuf_take(&field.bytes, &inner))
            file->code_offset = inner.value;
        message->overrun |= field.bytes.overrun;
    }
    return ok;
}

bool stored_symbols_add_files(struct stored_symbols *stored, struct cursor *body, bool is_protobuf)
{
    bool ok = true;
    while (ok && cursor_left(body)) {
        struct cursor entry = cursor_split(body, cursor_u32(body));
        struct stored_file file = {.path = ""};
        ok = (is_protobuf ? parse_protobuf_file : parse_plain_file)(stored, &entry, &file) &&
             (entry.overrun || keep_file(stored, &file));
        body->overrun |= entry.overrun;
        vector_free(&file.symbols);
    }
    return ok;
}

static bool add_file_record(struct stored_symbols *stored, struct cursor *body)
{
    cursor_u64(body); // its kind
    uint64_t id = cursor_u64(body);
    struct stored_file file = {.code_address = cursor_u64(body), .code_offset = OFFSET_NOT_STORED};
    file.path = cursor_string(body);
    if (body->overrun || hash_table_pointer(&stored->by_id, id))
        return true;
    struct stored_file *kept = keep_file(stored, &file);
    return kept && hash_table_add_pointer(&stored->by_id, id, kept);
}

static bool add_symbol_record(struct stored_symbols *stored, struct cursor *body)
{
    struct stored_symbol symbol = {.address = cursor_u64(body)};
    symbol.size = cursor_u64(body);
    struct stored_file *file = hash_table_pointer(&stored->by_id, cursor_u64(body));
    symbol.name = cursor_string(body);
    return !file || add_symbol(stored, file, symbol, strlen(symbol.name));
}

bool stored_symbols_add_record(struct stored_symbols *stored, uint32_t type, struct cursor *body)
{
    if (type == TYPE_STORED_FILE)
        return add_file_record(stored, body);
    if (type == TYPE_STORED_SYMBOL)
        return add_symbol_record(stored, body);
    struct cursor list = cursor_split(body, cursor_u32(body));
    text_clear(&stored->kallsyms);
    text_append(&stored->kallsyms, list.at, cursor_left(&list));
    return !stored->kallsyms.failed;
}
