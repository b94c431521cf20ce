#include "symbols/jit/jit_files.h"

#include "base/file.h"

#include <errno.h>
#include <unistd.h>

// Failures beside errno values.
enum {
    NOT_THE_RECORDED_FILE = -1,
    IN_UNMOUNTED_GUEST = -2,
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

static struct jit_file open_under(struct jit_files *files, const char *root, const char *path)
{
    struct jit_file file = {.path = arena_format(files->arena, "%s%s", root, path)};
    file.failure = file.path ? file_open_regular(file.path, &file.fd, &file.status) : ENOMEM;
    if (file.path)
        search_note_failure(files->search, file.path, file.failure);
    return file;
}

// Seeks a path of the recorded machine. The caller adds the last place tried to the trail.
static struct jit_file open_recorded(struct jit_files *files, const char *path, uint64_t inode)
{
    if (files->root && !*files->root)
        return (struct jit_file){.path = path, .failure = IN_UNMOUNTED_GUEST};
    if (files->root)
        return open_under(files, files->root, path);
    if (files->search->symfs) {
        struct jit_file copy = open_under(files, files->search->symfs, path);
        if (!copy.failure || copy.failure == ENOMEM)
            return copy;
        search_report_tried(files->report, copy.path, "%s", describe_failure(copy.failure));
    }
    struct jit_file file = open_under(files, "", path);
    if (!file.failure && files->search->recorded_elsewhere && file.status.st_ino != inode) {
        close(file.fd);
        file.failure = NOT_THE_RECORDED_FILE;
    }
    return file;
}

// The advice about the latest file stands, so a dump's replaces the perf map's.
static struct text *new_advice(struct jit_files *files)
{
    text_clear(&files->report->advice);
    return &files->report->advice;
}

static void note_source(struct jit_files *files, const char *path, size_t function_count)
{
    search_report_tried(files->report, path, "%zu functions", function_count);
    if (function_count) {
        text_clear(&files->report->source);
        text_append_string(&files->report->source, path);
    }
    text_format(new_advice(files),
                "%s lists no code at these addresses. Take the file from the run that was "
                "recorded, after the process has ended.",
                path);
}

static void note_map(struct jit_files *files, const struct perf_map *map, const char *path,
                     bool named_by_user)
{
    struct diagnostics *diagnostics = &files->report->diagnostics;
    note_source(files, path, map->symbols.count);
    unread_lines_report(&map->unread, path, "HEX-START HEX-SIZE NAME",
                        named_by_user ? DIAGNOSTIC_UNUSABLE_FILE : DIAGNOSTIC_SYMBOL_FILE,
                        diagnostics);
    if (named_by_user && !map->unread.count && !map->symbols.count)
        diagnostics_add(diagnostics, DIAGNOSTIC_UNUSABLE_FILE, path, 1,
                        "The perf map %s is empty. Copy it after the process has ended.", path);
}

static void note_missing_map(struct jit_files *files, struct jit_file file, bool named_by_user)
{
    const char *cause = describe_failure(file.failure);
    search_report_tried(files->report, file.path, "%s", cause);
    text_format(new_advice(files),
                "Generated code is named by a perf map, and none was read (%s: %s). If it is "
                "elsewhere, or has the pid from inside a container, pass --perf-map %d=FILE. To "
                "get one, run node with --perf-basic-prof, java with "
                "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit, python with -X perf, or "
                ".NET with DOTNET_PerfMapEnabled=1.",
                file.path, cause, files->pid);
    if (named_by_user)
        diagnostics_add(&files->report->diagnostics, DIAGNOSTIC_UNUSABLE_FILE, file.path, 1,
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

static struct jit_file read_default_map(struct jit_files *files, struct perf_map *map)
{
    const char *path = arena_format(files->arena, "/tmp/perf-%d.map", files->pid);
    if (!path)
        return (struct jit_file){.failure = ENOMEM};
    struct jit_file file = open_recorded(files, path, 0);
    if (!file.failure) {
        size_t most = files->search->most_perf_map_size;
        file.failure = most && (uint64_t)file.status.st_size > most
                           ? ENOMEM
                           : file_read_all(file.fd, PERF_MAP_MAX_SIZE, &map->contents);
        close(file.fd);
    }
    return file;
}

bool jit_files_read_map(struct jit_files *files, struct perf_map *map)
{
    struct jit_file file = {.path = users_map(files->search, files->pid)};
    bool named_by_user = file.path;
    if (named_by_user)
        file.failure = search_note_failure(
            files->search, file.path,
            file_load(file.path, PATH_FROM_USER, PERF_MAP_MAX_SIZE, &map->contents));
    else
        file = read_default_map(files, map);
    if (file.failure == ENOMEM || (!file.failure && !perf_map_parse(map)))
        return false;
    if (file.failure)
        note_missing_map(files, file, named_by_user);
    else
        note_map(files, map, file.path, named_by_user);
    return !search_report_ran_out_of_memory(files->report);
}

static void note_missing_dump(struct jit_files *files, struct jit_file file)
{
    const char *cause = describe_failure(file.failure);
    search_report_tried(files->report, file.path, "%s", cause);
    text_format(new_advice(files),
                "The process named its generated code in a jitdump, which was not read (%s: %s). "
                "Put the file back, or at the same path under a folder given with --symfs.",
                file.path, cause);
}

static bool use_dump(struct jit_files *files, const char *path, const struct jitdump *dump,
                     struct jit_timeline *timeline)
{
    note_source(files, path, dump->functions.count);
    if (dump->fault)
        diagnostics_add(&files->report->diagnostics, DIAGNOSTIC_SYMBOL_FILE, path, 1,
                        "%s %s. Only the %zu functions before that point are named.", path,
                        dump->fault, dump->functions.count);
    if (files->search->monotonic_clock && !dump->cpu_timestamps)
        return jit_timeline_schedule(timeline, dump);
    if (!jit_timeline_add_untimed(timeline, dump))
        return false;
    if (range_map_next(&timeline->contested, 0))
        text_format(new_advice(files),
                    "The times in %s are not on the recording's clock, so addresses that held "
                    "several functions have no name. Record with `perf record -k mono`%s.",
                    path, dump->cpu_timestamps ? ", and unset JITDUMP_USE_ARCH_TIMESTAMP" : "");
    return true;
}

bool jit_files_read_dump(struct jit_files *files, const char *path, uint64_t inode,
                         struct jit_timeline *timeline)
{
    struct jitdump dump = {0};
    struct jit_file file = open_recorded(files, path, inode);
    if (!file.failure) {
        file.failure = jitdump_read(&dump, file.path, file.fd, &file.status, files->arena);
        close(file.fd);
    }
    bool ok = file.failure != ENOMEM;
    if (!file.failure)
        ok = use_dump(files, file.path, &dump, timeline);
    else if (ok)
        note_missing_dump(files, file);
    jitdump_deinit(&dump);
    return ok && !search_report_ran_out_of_memory(files->report);
}
