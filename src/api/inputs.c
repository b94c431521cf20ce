#include "api/inputs.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

enum {
    MOST_THREADS = 64, // more find no work
    KNOWN_FLAGS = 2 * CPEXPORT_SYNC - 1,
};

// A caller built against a later header may pass more bytes, as long as it leaves them zero.
static bool copy_options(struct cpexport_options *copy, const struct cpexport_options *given,
                         struct error *err)
{
    if (!given || given->size < offsetof(struct cpexport_options, flags))
        return FAIL(err, ERROR_USAGE, "the options must start from CPEXPORT_OPTIONS_INIT");
    memcpy(copy, given, min_u64(given->size, sizeof *copy));
    bool has_unknown = copy->flags & ~(uint64_t)KNOWN_FLAGS;
    for (size_t i = sizeof *copy; i < given->size; i++)
        has_unknown |= ((const char *)given)[i] != 0;
    if (has_unknown)
        return FAIL(err, ERROR_USAGE, "an option is unknown to libcpexport " CPEXPORT_VERSION);
    if (copy->recording && copy->input_count)
        return FAIL(err, ERROR_USAGE, "the options may have a recording or inputs, but not both");
    if (copy->input_count)
        copy->recording = copy->inputs[0];
    if (!copy->recording || !copy->database)
        return FAIL(err, ERROR_USAGE, "the options need both a recording and a database");
    return true;
}

// Checks a path, if it is given, and notes the option for `recordings.export_options`.
static bool take_path(struct inputs *inputs, const char *option, const char *path, bool is_folder,
                      struct error *err)
{
    if (!path)
        return true;
    text_format(&inputs->options_text, " %s%s", option, path);
    struct stat status;
    int code = stat(path, &status) < 0 || access(path, is_folder ? X_OK : R_OK) < 0 ? errno : 0;
    if ((!code || code == EACCES) && stat(path, &status) == 0 &&
        S_ISDIR(status.st_mode) != is_folder)
        code = is_folder ? ENOTDIR : EISDIR;
    return !code || FAIL_ERRNO(err, ERROR_INPUT, code, "%s%s", option, path);
}

static bool take_paths(struct inputs *inputs, struct error *err)
{
    const struct cpexport_options *options = &inputs->options;
    bool ok = take_path(inputs, "--symfs ", options->symfs, true, err) &&
              take_path(inputs, "--buildid-dir ", options->buildid_dir, true, err) &&
              take_path(inputs, "--kallsyms ", options->kallsyms, false, err) &&
              take_path(inputs, "--vmlinux ", options->vmlinux, false, err) &&
              take_path(inputs, "--kcore ", options->kcore_dir, true, err) &&
              take_path(inputs, "--guestkallsyms ", options->guest_kallsyms, false, err) &&
              take_path(inputs, "--guestmodules ", options->guest_modules, false, err) &&
              take_path(inputs, "--guestmount ", options->guest_mount, true, err);
    for (size_t i = 0; ok && i < options->debug_dir_count; i++)
        ok = take_path(inputs, "--debug-dir ", options->debug_dirs[i], true, err);
    return ok;
}

static bool take_perf_maps(struct inputs *inputs, struct error *err)
{
    size_t count = inputs->search.perf_map_count = inputs->options.perf_map_count;
    struct perf_map_option *maps = arena_allocate(&inputs->strings, count * sizeof *maps);
    inputs->search.perf_maps = maps;
    for (size_t i = 0; maps && i < count; i++) {
        const struct cpexport_perf_map *given = &inputs->options.perf_maps[i];
        maps[i] = (struct perf_map_option){given->pid, given->path};
        const char *option = arena_format(&inputs->strings, "--perf-map %" PRId32 "=", given->pid);
        if (!option)
            return fail_no_memory(err);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (maps[earlier].pid == given->pid)
                return FAIL(err, ERROR_USAGE, "%s%s: that process has a map already", option,
                            given->path);
        if (!take_path(inputs, option, given->path, false, err))
            return false;
    }
    return maps || fail_no_memory(err);
}

static bool take_spans(struct inputs *inputs, struct error *err)
{
    size_t count = inputs->options.span_count;
    inputs->spans = arena_allocate(&inputs->strings, count * sizeof *inputs->spans);
    for (size_t i = 0; inputs->spans && i < count; i++) {
        const struct cpexport_span *span = &inputs->options.spans[i];
        if (!span->name || !span->start || !span->end || !*span->name || !*span->start ||
            !*span->end)
            return FAIL(err, ERROR_USAGE, "--span needs a name and two events: NAME=START,END");
        inputs->spans[i] = (struct span_request){span->name, span->start, span->end};
        text_format(&inputs->options_text, " --span %s=%s,%s", span->name, span->start, span->end);
    }
    return inputs->spans || fail_no_memory(err);
}

// The options that leave the rows as they are, such as the thread count, are not noted.
static void note_flags(struct inputs *inputs)
{
    static const struct {
        uint64_t flag;
        const char *option;
    } names[] = {
        {CPEXPORT_DEBUGINFOD, " --debuginfod"},
        {CPEXPORT_NO_DEMANGLE, " --no-demangle"},
        {CPEXPORT_INLINE, " --inline"},
        {CPEXPORT_LINES, " --lines"},
        {CPEXPORT_CALLS, " --calls"},
        {CPEXPORT_ANNOTATE, " --annotate"},
        {CPEXPORT_AS_RECORDED, " --as-recorded"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (inputs->options.flags & names[i].flag)
            text_append_string(&inputs->options_text, names[i].option);
    if (inputs->options.max_stack)
        text_format(&inputs->options_text, " --max-stack %" PRIu32, inputs->options.max_stack);
}

static bool take_labels(struct inputs *inputs, struct error *err)
{
    struct label *labels =
        arena_allocate(&inputs->strings, inputs->options.label_count * sizeof *labels);
    inputs->settings.labels = labels;
    size_t *count = &inputs->settings.label_count;
    for (size_t i = 0; labels && i < inputs->options.label_count; i++) {
        struct label label = {inputs->options.labels[i].key, inputs->options.labels[i].value};
        // cpquery's --by takes a list of keys, and its --label a pair.
        if (!label.key || !label.value || !*label.key || strpbrk(label.key, "=,"))
            return FAIL(err, ERROR_USAGE, "--label needs KEY=VALUE, with no comma in the key");
        size_t at = 0;
        while (at < *count && strcmp(labels[at].key, label.key) != 0)
            at++;
        if (at == *count)
            labels[(*count)++] = label;
        else if (strcmp(labels[at].value, label.value) != 0)
            return FAIL(err, ERROR_USAGE, "--label %s has two values, '%s' and '%s'", label.key,
                        labels[at].value, label.value);
    }
    return labels || fail_no_memory(err);
}

static unsigned available_cpus(void)
{
    cpu_set_t cpus;
    return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : MOST_THREADS;
}

bool inputs_init(struct inputs *inputs, const struct cpexport_options *given, struct error *err)
{
    const struct cpexport_options *options = &inputs->options;
    if (!copy_options(&inputs->options, given, err))
        return false;
    inputs->thread_count =
        (unsigned)min_u64(options->jobs ? options->jobs : available_cpus(), MOST_THREADS);
    inputs->search = (struct symbol_search){
        .symfs = options->symfs,
        .buildid_dir = options->buildid_dir,
        .debug_dirs = options->debug_dirs,
        .debug_dir_count = options->debug_dir_count,
        .kallsyms = options->kallsyms,
        .vmlinux = options->vmlinux,
        .kcore_dir = options->kcore_dir,
        .guest_kallsyms = options->guest_kallsyms,
        .guest_modules = options->guest_modules,
        .guest_mount = options->guest_mount,
        .debuginfod = options->flags & CPEXPORT_DEBUGINFOD,
        .want_debug_info = options->flags & (CPEXPORT_INLINE | CPEXPORT_LINES | CPEXPORT_ANNOTATE),
        .system_root = "",
    };
    const char *home = getenv("HOME");
    if (!options->buildid_dir && home &&
        !(inputs->search.buildid_dir = arena_format(&inputs->strings, "%s/.debug", home)))
        return fail_no_memory(err);
    if (!take_paths(inputs, err) || !take_perf_maps(inputs, err) || !take_spans(inputs, err))
        return false;

    note_flags(inputs);
    inputs->settings = (struct export_settings){
        .max_stack = options->max_stack,
        .demangle = !(options->flags & CPEXPORT_NO_DEMANGLE),
        .inline_frames = options->flags & CPEXPORT_INLINE,
        .as_recorded = options->flags & CPEXPORT_AS_RECORDED,
        .annotate = options->flags & CPEXPORT_ANNOTATE,
        .lines = options->flags & CPEXPORT_LINES,
        .calls = options->flags & CPEXPORT_CALLS,
        .options_text = inputs->options_text.length ? inputs->options_text.bytes + 1 : "",
        .command_line = options->command_line,
    };
    return inputs->options_text.failed ? fail_no_memory(err) : take_labels(inputs, err);
}

void inputs_deinit(struct inputs *inputs)
{
    arena_deinit(&inputs->strings);
    text_deinit(&inputs->options_text);
}

static void compare_machines(struct symbol_search *search, const struct recording *recording)
{
    struct utsname here;
    if (uname(&here) < 0)
        return;
    const char *recorded[] = {recording->hostname, recording->os_release, recording->arch};
    const char *local[] = {here.nodename, here.release, here.machine};
    search->recorded_here = true;
    for (size_t i = 0; i < COUNT_OF(recorded); i++) {
        bool same = recorded[i] && strcmp(recorded[i], local[i]) == 0;
        search->recorded_here &= same;
        search->recorded_elsewhere |= recorded[i] && !same;
    }
}

struct symbol_search inputs_search_for(const struct inputs *inputs,
                                       const struct recording *recording)
{
    struct symbol_search search = inputs->search;
    search.recorded_kcore_dir = recording->kcore_dir;
    search.os_release = recording->os_release;
    search.stored = &recording->stored;
    search.maps_come_last = recording_has_maps_last(recording);
    compare_machines(&search, recording);
    search.recording_began = recording->created;
    search.recording_ended = recording->modified;
    search.has_user_stacks = recording_copies_stacks(recording);
    for (size_t i = 0; i < recording->event_count; i++)
        search.monotonic_clock |= recording->events[i]->uses_monotonic_clock;
    return search;
}
