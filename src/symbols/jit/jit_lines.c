// V8 and LLVM make their addresses too high by the size of an ELF header, to suit an early
// `perf inject`. And in Node.js 20, V8 takes a file's name from freed memory: the length is right,
// but the first bytes are the allocator's, with NULs among them.
#include "symbols/jit/jit_lines.h"

#include "base/containers/sort.h"

#include <elf.h>
#include <string.h>

enum {
    MIN_ENTRY_SIZE = 17, // an address, a line, a column and a NUL
    RECORD_ALIGNMENT = 8,
    V8_GARBLED_SIZE = 16,
};

#define SAME_FILE_AS_BEFORE "\xff"

struct line_reader {
    const struct jit_function *function;
    struct cursor entries;
    uint64_t base, size; // the code, in the entries' terms
    size_t script_end;   // in the function's name
};

static uint64_t v8_shift(uint16_t machine)
{
    return machine == EM_386 || machine == EM_ARM ? sizeof(Elf32_Ehdr) : sizeof(Elf64_Ehdr);
}

// V8 names a function "KIND:NAME SCRIPT:LINE:COLUMN".
static size_t end_of_script(const char *name)
{
    const char *column = strrchr(name, ':');
    const char *line = column ? memrchr(name, ':', (size_t)(column - name)) : NULL;
    return line ? (size_t)(line - name) : 0;
}

// Nothing in the header tells LLVM's dump, but its folder does. Lines past the end tell any other.
uint64_t jit_line_shift(const char *path, uint16_t machine, const struct symbol *function,
                        uint64_t lowest, uint64_t highest)
{
    bool is_from_v8 = end_of_script(function->name) && (has_prefix(function->name, "JS:") ||
                                                        has_prefix(function->name, "LazyCompile:"));
    uint64_t shift = is_from_v8 ? v8_shift(machine) : sizeof(Elf64_Ehdr);
    return lowest >= shift && (is_from_v8 || strstr(path, "/llvm-IR-jit-") ||
                               highest > function->end - function->start)
               ? shift
               : 0;
}

// The function's own script, if it has this length and agrees with what is left of `garbled`.
static const char *own_script(const struct line_reader *reader, const unsigned char *garbled,
                              size_t length)
{
    if (!length || length >= reader->script_end)
        return NULL;
    const char *script = reader->function->symbol.name + reader->script_end - length;
    size_t lost = min_u64(length, V8_GARBLED_SIZE);
    return script[-1] == ' ' && memcmp(script + lost, garbled + lost, length - lost) == 0 ? script
                                                                                          : NULL;
}

// Whether the next entry, or the padding after the last, starts here.
static bool ends_entry(const struct line_reader *reader, struct cursor rest, bool is_last)
{
    if (is_last)
        return cursor_left(&rest) < RECORD_ALIGNMENT;
    return cursor_u64(&rest) - reader->base <= reader->size;
}

// The name is not terminated, and NULL if it is lost.
static const char *read_v8_file(struct line_reader *reader, bool is_last, size_t *length)
{
    struct cursor *c = &reader->entries;
    const unsigned char *name = c->at;
    size_t first_length = strlen(cursor_string(c));
    while (!c->overrun && !ends_entry(reader, *c, is_last))
        cursor_string(c);
    if (c->overrun)
        return NULL;
    *length = (size_t)(c->at - name) - 1;
    // A name that is shorter than a pointer can be garbled without a NUL.
    if (*length == first_length && *length >= sizeof(uint64_t))
        return (const char *)name;
    size_t longest = *length + (is_last ? cursor_left(c) : 0);
    for (; *length <= longest; ++*length) {
        const char *script = own_script(reader, name, *length);
        if (script)
            return script;
    }
    return NULL;
}

// False when memory runs out. Most rows share the copy of the row before.
static bool read_file(struct line_reader *reader, bool is_last, struct arena *arena,
                      const char **file)
{
    size_t length = 0;
    const char *name;
    if (reader->function->file->is_from_v8) {
        name = read_v8_file(reader, is_last, &length);
    } else {
        name = cursor_string(&reader->entries);
        length = strlen(name);
        if (strcmp(name, SAME_FILE_AS_BEFORE) == 0)
            return true;
    }
    if (!name || !length) {
        *file = NULL;
        return true;
    }
    if (!*file || strncmp(*file, name, length) != 0 || (*file)[length])
        *file = arena_format(arena, "%.*s", (int)length, name);
    return *file;
}

static bool read_rows(struct line_reader *reader, struct jit_line_row *rows, size_t count,
                      struct arena *arena)
{
    struct cursor *c = &reader->entries;
    const char *file = NULL;
    for (size_t i = 0; i < count && !c->overrun; i++) {
        uint64_t offset = cursor_u64(c) - reader->base;
        uint32_t line = cursor_u32(c);
        cursor_u32(c); // the column
        if (!read_file(reader, i + 1 == count, arena, &file))
            return false;
        rows[i] = (struct jit_line_row){offset, {line ? file : NULL, file ? line : 0}};
    }
    return true;
}

static bool sort_rows(struct jit_lines *lines, const struct jit_line_row *rows)
{
    struct sort_pair *order = calloc(lines->count + 1, sizeof *order);
    for (size_t i = 0; order && i < lines->count; i++)
        order[i] = (struct sort_pair){rows[i].offset, i};
    bool ok = order && sort_pairs(order, lines->count);
    for (size_t i = 0; ok && i < lines->count; i++)
        lines->rows[i] = rows[order[i].value];
    free(order);
    return ok;
}

const struct jit_lines *jit_lines_parse(const struct jit_function *function, struct cursor record,
                                        struct arena *arena)
{
    uint64_t address = cursor_u64(&record), count = cursor_u64(&record);
    if (count > cursor_left(&record) / MIN_ENTRY_SIZE) {
        record.overrun = true;
        count = 0;
    }
    struct line_reader reader = {
        .function = function,
        .entries = record,
        .base = address + (function->file->is_from_v8 ? v8_shift(function->file->machine) : 0),
        .size = function->symbol.end - function->symbol.start,
        .script_end = end_of_script(function->symbol.name),
    };
    struct jit_line_row *rows = calloc(count + 1, sizeof *rows);
    struct jit_lines *lines = arena_allocate(arena, sizeof *lines + count * sizeof *rows);
    bool ok = rows && lines && read_rows(&reader, rows, count, arena);
    if (ok) {
        lines->damaged = reader.entries.overrun;
        lines->count = lines->damaged ? 0 : count;
        ok = sort_rows(lines, rows);
    }
    if (ok && lines->count && !function->file->is_from_v8) {
        uint64_t shift =
            jit_line_shift(function->file->path, function->file->machine, &function->symbol,
                           lines->rows[0].offset, lines->rows[lines->count - 1].offset);
        for (size_t i = 0; i < lines->count; i++)
            lines->rows[i].offset -= shift;
    }
    free(rows);
    return ok ? lines : NULL;
}

struct jit_line jit_lines_find(const struct jit_lines *lines, uint64_t offset)
{
    size_t low = 0, high = lines->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (lines->rows[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? lines->rows[low - 1].line : (struct jit_line){0};
}
