// Finds a JIT's files and gives account of them. They have no build id, and a pid means nothing on
// another machine, so a file counts only if the user pointed at it or at its root, if it has the
// recorded inode, or if the recording may have been made here.
#include "symbols/jit/jit_code.h"

#include "base/containers/string_pool.h"
#include "base/file.h"
#include "symbols/jit/perf_map.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

// Failures beside errno values.
enum {
    NOT_THE_RECORDED_FILE = -1,
    IN_UNMOUNTED_GUEST = -2,
};

struct jit_code {
    int32_t pid;
    const char *root;
    const struct symbol_search *search;
    struct search_report *report;
    struct arena arena; // paths, and the dumps' functions
    struct string_pool dumps_seen;
    struct perf_map map;
    struct jit_timeline timeline;
};

// A file that was sought, and is open if `failure` is 0.
struct jit_file {
    const char *path;
    int failure;
    int fd;
    struct stat status;
};

static const char *describe_failure(int failure)
{
    switch (failure) {
    case NOT_THE_RECORDED_FILE:
        return "This machine's file is not used, as the recording is from another";
    case IN_UNMOUNTED_GUEST:
        return "It lies in a guest that has no folder under --guestmount";
    case ENOEXEC:
        return "Not a jitdump file";
    case EFBIG:
        return "Larger than the limit of 1 GiB";
    default:
        return file_failure(failure);
    }
}

static struct jit_file open_under(struct jit_code *code, const char *root, const char *path)
{
    struct jit_file file = {.path = arena_format(&code->arena, "%s%s", root, path)};
    file.failure = file.path ? file_open_regular(file.path, &file.fd, &file.status) : ENOMEM;
    if (file.path)
        search_note_failure(code->search, file.path, file.failure);
    return file;
}

// Seeks a path of the recorded machine. The caller adds the last place tried to the trail.
static struct jit_file open_recorded(struct jit_code *code, const char *path, uint64_t inode)
{
    if (code->root && !*code->root)
        return (struct jit_file){.path = path, .failure = IN_UNMOUNTED_GUEST};
    if (code->root)
        return open_under(code, code->root, path);
    if (code->search->symfs) {
        struct jit_file copy = open_under(code, code->search->symfs, path);
        if (!copy.failure || copy.failure == ENOMEM)
            return copy;
        search_report_tried(code->report, copy.path, "%s", describe_failure(copy.failure));
    }
    struct jit_file file = open_under(code, "", path);
    if (!file.failure && code->search->recorded_elsewhere && file.status.st_ino != inode) {
        close(file.fd);
        file.failure = NOT_THE_RECORDED_FILE;
    }
    return file;
}

// The advice about the latest file stands, so a dump's replaces the perf map's.
static struct text *new_advice(struct jit_code *code)
{
    text_clear(&code->report->advice);
    return &code->report->advice;
}

static void note_source(struct jit_code *code, const char *path, size_t function_count)
{
    search_report_tried(code->report, path, "%zu functions", function_count);
    if (function_count) {
        text_clear(&code->report->source);
        text_append_string(&code->report->source, path);
    }
    text_format(new_advice(code),
                "%s lists no code at these addresses. Take the file from the run that was "
                "recorded, after the process has ended.",
                path);
}

static void note_map(struct jit_code *code, const char *path, bool named_by_user)
{
    const struct perf_map *map = &code->map;
    struct diagnostics *diagnostics = &code->report->diagnostics;
    note_source(code, path, map->symbols.count);
    unread_lines_report(&map->unread, path, "HEX-START HEX-SIZE NAME",
                        named_by_user ? DIAGNOSTIC_UNUSABLE_FILE : DIAGNOSTIC_SYMBOL_FILE,
                        diagnostics);
    if (named_by_user && !map->unread.count && !map->symbols.count)
        diagnostics_add(diagnostics, DIAGNOSTIC_UNUSABLE_FILE, path, 1,
                        "The perf map %s is empty. Copy it after the process has ended.", path);
}

static void note_missing_map(struct jit_code *code, struct jit_file file, bool named_by_user)
{
    const char *cause = describe_failure(file.failure);
    search_report_tried(code->report, file.path, "%s", cause);
    text_format(new_advice(code),
                "Generated code is named by a perf map, and none was read (%s: %s). If it is "
                "elsewhere, or has the pid from inside a container, pass --perf-map %d=FILE. To "
                "get one, run node with --perf-basic-prof, java with "
                "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit, python with -X perf, or "
                ".NET with DOTNET_PerfMapEnabled=1.",
                file.path, cause, code->pid);
    if (named_by_user)
        diagnostics_add(&code->report->diagnostics, DIAGNOSTIC_UNUSABLE_FILE, file.path, 1,
                        "The perf map %s cannot be read: %s.", file.path, cause);
}

// The last --perf-map for the pid, or NULL.
static const char *users_map(const struct symbol_search *search, int32_t pid)
{
    for (size_t i = search->perf_map_count; i--;)
        if (search->perf_maps[i].pid == pid)
            return search->perf_maps[i].path;
    return NULL;
}

static struct jit_file read_default_map(struct jit_code *code)
{
    const char *path = arena_format(&code->arena, "/tmp/perf-%d.map", code->pid);
    if (!path)
        return (struct jit_file){.failure = ENOMEM};
    struct jit_file file = open_recorded(code, path, 0);
    if (!file.failure) {
        file.failure = file_read_all(file.fd, PERF_MAP_MAX_SIZE, &code->map.contents);
        close(file.fd);
    }
    return file;
}

static bool load_map(struct jit_code *code)
{
    struct jit_file file = {.path = users_map(code->search, code->pid)};
    bool named_by_user = file.path;
    if (named_by_user)
        file.failure = search_note_failure(
            code->search, file.path,
            file_load(file.path, PATH_FROM_USER, PERF_MAP_MAX_SIZE, &code->map.contents));
    else
        file = read_default_map(code);
    if (file.failure == ENOMEM || (!file.failure && !perf_map_parse(&code->map)))
        return false;
    if (file.failure)
        note_missing_map(code, file, named_by_user);
    else
        note_map(code, file.path, named_by_user);
    return !search_report_ran_out_of_memory(code->report);
}

struct jit_code *jit_code_create(int32_t pid, const char *root, const struct symbol_search *search,
                                 struct search_report *report, struct error *err)
{
    struct jit_code *code = malloc(sizeof *code);
    if (code)
        *code = (struct jit_code){.pid = pid, .root = root, .search = search, .report = report};
    if (code && load_map(code))
        return code;
    jit_code_destroy(code);
    fail_no_memory(err);
    return NULL;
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

static void note_missing_dump(struct jit_code *code, struct jit_file file)
{
    const char *cause = describe_failure(file.failure);
    search_report_tried(code->report, file.path, "%s", cause);
    text_format(new_advice(code),
                "The process named its generated code in a jitdump, which was not read (%s: %s). "
                "Put the file back, or at the same path under a folder given with --symfs.",
                file.path, cause);
}

static bool use_dump(struct jit_code *code, const char *path, const struct jitdump *dump)
{
    note_source(code, path, dump->functions.count);
    if (dump->fault)
        diagnostics_add(&code->report->diagnostics, DIAGNOSTIC_SYMBOL_FILE, path, 1,
                        "%s %s. Only the %zu functions before that point are named.", path,
                        dump->fault, dump->functions.count);
    if (code->search->monotonic_clock && !dump->cpu_timestamps)
        return jit_timeline_schedule(&code->timeline, dump);
    if (!jit_timeline_add_untimed(&code->timeline, dump))
        return false;
    if (range_map_next(&code->timeline.contested, 0))
        text_format(new_advice(code),
                    "The times in %s are not on the recording's clock, so addresses that held "
                    "several functions have no name. Record with `perf record -k mono`%s.",
                    path, dump->cpu_timestamps ? ", and unset JITDUMP_USE_ARCH_TIMESTAMP" : "");
    return true;
}

static bool load_dump(struct jit_code *code, const char *path, uint64_t inode)
{
    struct jitdump dump = {0};
    struct jit_file file = open_recorded(code, path, inode);
    if (!file.failure) {
        file.failure = jitdump_read(&dump, file.path, file.fd, &file.status, &code->arena);
        close(file.fd);
    }
    bool ok = file.failure != ENOMEM;
    if (!file.failure)
        ok = use_dump(code, file.path, &dump);
    else if (ok)
        note_missing_dump(code, file);
    jitdump_deinit(&dump);
    return ok && !search_report_ran_out_of_memory(code->report);
}

bool jit_code_add_dump(struct jit_code *code, const char *path, uint64_t inode, struct error *err)
{
    size_t seen = code->dumps_seen.by_hash.count;
    if (!string_pool_intern(&code->dumps_seen, path))
        return fail_no_memory(err);
    bool is_new = code->dumps_seen.by_hash.count > seen;
    return !is_new || load_dump(code, path, inode) || fail_no_memory(err);
}

uint64_t jit_code_next_change(const struct jit_code *code)
{
    return jit_timeline_next_change(&code->timeline);
}

bool jit_code_advance(struct jit_code *code, uint64_t time, struct error *err)
{
    return jit_timeline_advance(&code->timeline, time) || fail_no_memory(err);
}

const struct symbol *jit_code_find(const struct jit_code *code, const struct jit_timeline *frozen,
                                   uint64_t address)
{
    if (jit_timeline_is_contested(&code->timeline, address))
        return NULL;
    const struct symbol *dumped = jit_timeline_find(&code->timeline, address);
    // PHP's workers go on writing to their parent's dump, about memory that they all share.
    if (frozen && !(dumped && jit_code_function(code, dumped)->is_from_child))
        dumped = jit_timeline_find(frozen, address);
    return dumped ? dumped : perf_map_find(&code->map, address);
}

struct jit_timeline jit_code_freeze(const struct jit_code *code)
{
    return jit_timeline_freeze(&code->timeline);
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
        diagnostics_add(&code->report->diagnostics, DIAGNOSTIC_DEBUG_INFO, function->file->path, 1,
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
