// A function of the profile is one of the viewer's, so that both rank the same things. It has one
// source file there, which is that of its commonest frame; lines in other files are left out.
#include "query/viewers/firefox_tables.h"

#include <inttypes.h>
#include <stdio.h>

// The words of a frame.
enum {
    FRAME_FUNCTION,
    FRAME_LINE,
    FRAME_CATEGORY,
    FRAME_DEPTH, // of inlining
    FRAME_HOST,  // the function that it is, or is inlined into
    FRAME_WORDS,
};

// Those of a library.
enum {
    LIBRARY_NAME,
    LIBRARY_PATH,
    LIBRARY_BUILD_ID,
    LIBRARY_WORDS,
};

struct tables {
    struct firefox_file *file;
    const struct profile *profile;
    struct tuple_table frames, libraries, sources;
    struct string_pool labels;
    uint32_t *frame_of;  // by node
    uint32_t *commonest; // by function: a node that has a file, or the root
};

static uint64_t word_at(const struct tuple_table *table, size_t index, size_t word)
{
    return tuple_at(table, (uint32_t)index + 1)[word];
}

static const char *file_of(const struct tables *tables, size_t function)
{
    return tables->profile->nodes.items[tables->commonest[function]].file;
}

static uint32_t library_of(struct tables *tables, const struct profile_function *function)
{
    return firefox_index(tables->file, &tables->libraries,
                         (uint64_t[]){word_of_text(function->dso), word_of_text(function->dso_path),
                                      word_of_text(function->build_id)});
}

// A place with no name is told from the others by its address, as in `top`.
static uint32_t name_of(struct tables *tables, const struct profile_function *function)
{
    if (function->kind != FUNCTION_UNKNOWN || !function->symbol_id)
        return firefox_string(tables->file, function->name);
    char label[32];
    snprintf(label, sizeof label, "unknown@0x%" PRIx64, function->start);
    const char *pooled = string_pool_intern(&tables->labels, label);
    tables->file->stream.pending.failed |= !pooled;
    return firefox_string(tables->file, pooled);
}

static void choose_files(struct tables *tables)
{
    const struct profile_node *nodes = tables->profile->nodes.items;
    for (uint32_t i = 1; i < tables->profile->nodes.count; i++) {
        uint32_t *best = &tables->commonest[nodes[i].function];
        if (*nodes[i].file && (!*best || nodes[i].total.samples > nodes[*best].total.samples))
            *best = i;
    }
}

static void find_frames(struct tables *tables, const enum code_kind *codes, bool has_hosts)
{
    const struct profile_node *nodes = tables->profile->nodes.items;
    const struct profile_function *functions = tables->profile->functions.items;
    for (size_t i = 1; i < tables->profile->nodes.count && !tables->file->stream.pending.failed;
         i++) {
        const struct profile_node *node = &nodes[i];
        uint64_t frame[FRAME_WORDS] = {
            [FRAME_FUNCTION] = node->function,
            [FRAME_LINE] = node->file == file_of(tables, node->function) ? node->line : 0,
            [FRAME_CATEGORY] = codes[i],
            [FRAME_HOST] = node->function,
        };
        // A cut can part an inlined frame from its host.
        if (has_hosts && functions[node->function].kind == FUNCTION_INLINED && node->parent &&
            !function_kind_is_mark(functions[nodes[node->parent].function].kind)) {
            uint32_t outer = tables->frame_of[node->parent];
            frame[FRAME_DEPTH] = word_at(&tables->frames, outer, FRAME_DEPTH) + 1;
            frame[FRAME_HOST] = word_at(&tables->frames, outer, FRAME_HOST);
        }
        tables->frame_of[i] = firefox_index(tables->file, &tables->frames, frame);
    }
}

static void write_stacks(struct tables *tables)
{
    struct firefox_file *file = tables->file;
    size_t count = tables->profile->nodes.count - 1;
    firefox_begin_table(file, "{", "stackTable", count);
    firefox_column (file, "frame", count)
        firefox_number(file, tables->frame_of[row + 1]);
    firefox_column (file, "prefix", count)
        firefox_optional(file, (int64_t)tables->profile->nodes.items[row + 1].parent - 1);
}

static void write_frames(struct tables *tables)
{
    static const char *const names[FRAME_WORDS] = {"func", "line", "category", "inlineDepth",
                                                   "nativeSymbol"};
    struct firefox_file *file = tables->file;
    size_t count = tuple_count(&tables->frames);
    firefox_begin_table(file, "},", "frameTable", count);
    for (size_t word = 0; word < FRAME_WORDS; word++) {
        firefox_column (file, names[word], count) {
            int64_t value = (int64_t)word_at(&tables->frames, row, word);
            firefox_optional(file, word == FRAME_LINE && !value ? -1 : value);
        }
    }
    firefox_constant_column(file, "address", count, "-1");
    firefox_constant_column(file, "subcategory", count, "0");
    firefox_constant_column(file, "innerWindowID", count, "null");
    firefox_constant_column(file, "column", count, "null");
}

// Each is a native symbol too, by which the viewer says what a frame is inlined into.
static void write_functions(struct tables *tables)
{
    struct firefox_file *file = tables->file;
    const struct profile_function *functions = tables->profile->functions.items;
    size_t count = tables->profile->functions.count;
    firefox_begin_table(file, "},", "funcTable", count);
    firefox_column (file, "name", count)
        firefox_number(file, name_of(tables, &functions[row]));
    firefox_column (file, "resource", count)
        firefox_number(file,
                       *functions[row].dso ? (int64_t)library_of(tables, &functions[row]) : -1);
    firefox_column (file, "source", count) {
        uint64_t path = word_of_text(file_of(tables, row));
        firefox_optional(
            file, *text_of_word(path) ? (int64_t)firefox_index(file, &tables->sources, &path) : -1);
    }
    firefox_constant_column(file, "isJS", count, "false");
    firefox_constant_column(file, "relevantForJS", count, "false");
    firefox_constant_column(file, "lineNumber", count, "null");
    firefox_constant_column(file, "columnNumber", count, "null");

    firefox_begin_table(file, "},", "nativeSymbols", count);
    firefox_column (file, "name", count)
        firefox_number(file, name_of(tables, &functions[row]));
    firefox_column (file, "libIndex", count)
        firefox_number(file, library_of(tables, &functions[row]));
    firefox_constant_column(file, "address", count, "0");
    firefox_constant_column(file, "functionSize", count, "null");
}

static void write_files(struct tables *tables)
{
    struct firefox_file *file = tables->file;
    size_t count = tuple_count(&tables->libraries);
    firefox_begin_table(file, "},", "resourceTable", count);
    firefox_column (file, "lib", count)
        firefox_number(file, (int64_t)row);
    firefox_column (file, "name", count)
        firefox_number(file, firefox_string(file, text_of_word(word_at(&tables->libraries, row,
                                                                       LIBRARY_NAME))));
    firefox_constant_column(file, "host", count, "null");
    firefox_constant_column(file, "type", count, "1"); // a library

    count = tuple_count(&tables->sources);
    firefox_begin_table(file, "},", "sources", count);
    firefox_column (file, "filename", count)
        firefox_number(file, firefox_string(file, text_of_word(word_at(&tables->sources, row, 0))));
    firefox_constant_column(file, "id", count, "null");
    firefox_put(file, "}");
}

static void write_library(struct tables *tables, size_t index)
{
    static const struct {
        const char *key;
        size_t word;
    } members[] = {{"name", LIBRARY_NAME},
                   {"debugName", LIBRARY_NAME},
                   {"path", LIBRARY_PATH},
                   {"debugPath", LIBRARY_PATH},
                   {"codeId", LIBRARY_BUILD_ID}};
    firefox_put(tables->file, "{\"arch\":\"\",\"breakpadId\":\"\"");
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        text_format(&tables->file->stream.pending, ",\"%s\":", members[i].key);
        firefox_text(tables->file,
                     text_of_word(word_at(&tables->libraries, index, members[i].word)));
    }
    firefox_put(tables->file, "}");
}

void firefox_write_shared(struct firefox_file *file, const struct tracks *tracks, bool has_hosts)
{
    const struct profile *profile = &tracks->profile;
    struct tables tables = {
        .file = file,
        .profile = profile,
        .frames.width = FRAME_WORDS,
        .libraries.width = LIBRARY_WORDS,
        .sources.width = 1,
        .frame_of = calloc(profile->nodes.count, sizeof(uint32_t)),
        .commonest = calloc(profile->functions.count + 1, sizeof(uint32_t)),
    };
    if (tables.frame_of && tables.commonest) {
        choose_files(&tables);
        find_frames(&tables, tracks->codes, has_hosts);
        firefox_put(file, ",\"shared\":");
        write_stacks(&tables);
        write_frames(&tables);
        write_functions(&tables);
        write_files(&tables);
        firefox_column (file, "stringArray", tuple_count(&file->strings))
            firefox_text(file, text_of_word(word_at(&file->strings, row, 0)));
        firefox_put(file, "}");
        firefox_column (file, "libs", tuple_count(&tables.libraries))
            write_library(&tables, row);
    } else {
        file->stream.pending.failed = true;
    }
    tuple_table_deinit(&tables.frames);
    tuple_table_deinit(&tables.libraries);
    tuple_table_deinit(&tables.sources);
    string_pool_deinit(&tables.labels);
    free(tables.frame_of);
    free(tables.commonest);
}
