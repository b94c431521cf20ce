#include "symbols/jit/jit_code.h"

#include "base/containers/string_pool.h"
#include "base/file.h"
#include "symbols/jit/jit_files.h"

#include <string.h>

struct jit_code {
    struct jit_files files;
    struct arena arena;
    struct string_pool dumps_seen;
    struct perf_map map;
    struct jit_timeline timeline;
};

struct jit_code *jit_code_create(int32_t pid, const char *root, const struct symbol_search *search,
                                 struct search_report *report, struct error *err)
{
    struct jit_code *code = malloc(sizeof *code);
    if (code)
        *code = (struct jit_code){.files = {pid, root, search, report, &code->arena}};
    if (code && jit_files_read_map(&code->files, &code->map))
        return code;
    jit_code_destroy(code);
    return null_for_no_memory(err);
}

void jit_code_destroy(struct jit_code *code)
{
    if (!code)
        return;
    jit_timeline_deinit(&code->timeline);
    perf_map_deinit(&code->map);
    string_pool_deinit(&code->dumps_seen);
    arena_deinit(&code->arena);
    free(code);
}

// The pid in the name is not compared: in a container it is not the one that perf saw.
bool is_jitdump_path(const char *path)
{
    const char *name = path_base_name(path);
    if (!has_prefix(name, "jit-"))
        return false;
    size_t digits = strspn(name + 4, "0123456789");
    return digits && strcmp(name + 4 + digits, ".dump") == 0;
}

bool jit_code_add_dump(struct jit_code *code, const char *path, uint64_t inode, struct error *err)
{
    size_t seen = code->dumps_seen.by_hash.count;
    if (!string_pool_intern(&code->dumps_seen, path))
        return fail_no_memory(err);
    bool is_new = code->dumps_seen.by_hash.count > seen;
    return !is_new || jit_files_read_dump(&code->files, path, inode, &code->timeline) ||
           fail_no_memory(err);
}

struct jit_timeline *jit_code_timeline(struct jit_code *code)
{
    return &code->timeline;
}

const struct symbol *jit_code_find(const struct jit_code *code, const struct jit_timeline *frozen,
                                   uint64_t address)
{
    if (range_map_find(&code->timeline.contested, address))
        return NULL;
    const struct symbol *dumped = jit_timeline_find(&code->timeline, address);
    // PHP's workers go on writing to their parent's dump, about memory that they all share.
    if (frozen && !(dumped && jit_code_function(code, dumped)->is_from_child))
        dumped = jit_timeline_find(frozen, address);
    return dumped ? dumped : perf_map_find(&code->map, address);
}

const struct jit_function *jit_code_function(const struct jit_code *code,
                                             const struct symbol *symbol)
{
    uintptr_t distance = (uintptr_t)symbol - (uintptr_t)code->map.symbols.items;
    bool is_in_map = distance < code->map.symbols.count * sizeof *symbol;
    return is_in_map ? NULL : (const struct jit_function *)symbol;
}

bool jit_code_is_uncertain(const struct jit_code *code, const struct symbol *symbol,
                           uint64_t address)
{
    return !jit_code_function(code, symbol) && range_map_find(&code->map.contested, address);
}

static bool load_lines(struct jit_code *code, struct jit_function *function, struct error *err)
{
    struct text record = {0};
    bool ok = jit_function_read(function, JIT_PART_LINES, &record, err);
    if (ok) {
        struct cursor c = cursor_over(record.bytes, record.length, function->file->swap);
        function->lines = jit_lines_parse(function, c, &code->arena);
        ok = function->lines || fail_no_memory(err);
    }
    text_deinit(&record);
    if (ok && function->lines->damaged)
        diagnostics_add(&code->files.report->diagnostics, DIAGNOSTIC_DEBUG_INFO,
                        function->file->path, 1,
                        "The debug records of these functions are damaged, so they have no lines.");
    return ok;
}

bool jit_code_line(struct jit_code *code, const struct symbol *symbol, uint64_t address,
                   struct jit_line *line, struct error *err)
{
    struct jit_function *function = (struct jit_function *)jit_code_function(code, symbol);
    *line = (struct jit_line){0};
    if (!function || !function->parts[JIT_PART_LINES].size)
        return true;
    if (!function->lines && !load_lines(code, function, err))
        return false;
    *line = jit_lines_find(function->lines, address - symbol->start);
    return true;
}
