// It uses the library through its public header only.
#include "cli/export_request.h"

#include "cli/export_report.h"
#include "cli/message.h"
#include "cli/signals.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    OPTION_FORCE = 1,
    OPTION_QUIET,
    OPTION_VERBOSE,
    OPTION_JOBS,
    OPTION_LABEL,
    OPTION_MAX_STACK,
    OPTION_AS_RECORDED,
    OPTION_INLINE,
    OPTION_LINES,
    OPTION_CALLS,
    OPTION_ANNOTATE,
    OPTION_SPAN,
    OPTION_NO_DEMANGLE,
    OPTION_SYMFS,
    OPTION_BUILDID_DIR,
    OPTION_DEBUG_DIR,
    OPTION_DEBUGINFOD,
    OPTION_PERF_MAP,
    OPTION_KALLSYMS,
    OPTION_VMLINUX,
    OPTION_KCORE,
    OPTION_GUEST_KALLSYMS,
    OPTION_GUEST_MODULES,
    OPTION_GUEST_MOUNT,
};

static const struct option_spec specs[] = {
    {.help = "Stacks:"},
    {OPTION_MAX_STACK, 0, "max-stack", "N", "keep the N frames nearest the leaf (default: all)"},
    {OPTION_AS_RECORDED, 0, "as-recorded", NULL, "keep perf's chains, with their faults"},
    {OPTION_INLINE, 0, "inline", NULL, "make inlined functions frames of their own"},
    {OPTION_LINES, 0, "lines", NULL, "make one node for each source line"},
    {OPTION_CALLS, 0, "calls", NULL, "estimate calls from the samples, for perf's viewer"},
    {OPTION_ANNOTATE, 0, "annotate", NULL, "disassemble the functions in which samples fell"},
    {OPTION_SPAN, 0, "span", "NAME=START,END", "pair two events into spans; may be repeated"},
    {.help = "Names of programs:"},
    {OPTION_SYMFS, 0, "symfs", "DIR", "seek the recorded paths under DIR"},
    {OPTION_BUILDID_DIR, 0, "buildid-dir", "DIR", "perf's build-id cache (default: ~/.debug)"},
    {OPTION_DEBUG_DIR, 0, "debug-dir", "DIR", "also seek debug files in DIR; may be repeated"},
    {OPTION_DEBUGINFOD, 0, "debuginfod", NULL, "allow downloads from $DEBUGINFOD_URLS"},
    {OPTION_PERF_MAP, 0, "perf-map", "PID=FILE", "a JIT's map file; may be repeated"},
    {OPTION_NO_DEMANGLE, 0, "no-demangle", NULL, "keep the linker's names"},
    {.help = "Names of kernels:"},
    {OPTION_KALLSYMS, 0, "kallsyms", "FILE", "a copy of the recorded /proc/kallsyms"},
    {OPTION_VMLINUX, 0, "vmlinux", "FILE", "the recorded kernel's image"},
    {OPTION_KCORE, 0, "kcore", "DIR", "a folder with kallsyms, modules and kcore"},
    {OPTION_GUEST_KALLSYMS, 0, "guestkallsyms", "FILE", "a copy of a guest's /proc/kallsyms"},
    {OPTION_GUEST_MODULES, 0, "guestmodules", "FILE", "a copy of a guest's /proc/modules"},
    {OPTION_GUEST_MOUNT, 0, "guestmount", "DIR", "each guest's files, under DIR/PID"},
    {.help = "General:"},
    {OPTION_LABEL, 0, "label", "KEY=VALUE", "a label for every recording; may be repeated"},
    {OPTION_FORCE, 'f', "force", NULL, "replace an existing SQLite database"},
    {OPTION_JOBS, 'j', "jobs", "N", "use N threads (default: one for each CPU)"},
    {OPTION_QUIET, 'q', "quiet", NULL, "show no progress or summary, only warnings"},
    {OPTION_VERBOSE, 'v', "verbose", NULL, "show where each symbol file was sought"},
};

const struct option_list export_options = {specs, COUNT_OF(specs)};

// The database could get a closed descriptor's number, and messages would then be written into it.
// Reading and writing fail on the stand-in, as they did.
static bool occupy_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_PATH) < 0)
            return false;
    return true;
}

bool export_request_init(struct export_request *request, const struct command_spec *command,
                         int argc)
{
    *request = (struct export_request){.command = command, .options = CPEXPORT_OPTIONS_INIT};
    if (!occupy_closed_streams())
        return false;
    request->options.debug_dirs = request->debug_dirs = calloc(argc, sizeof *request->debug_dirs);
    request->options.perf_maps = request->perf_maps = calloc(argc, sizeof *request->perf_maps);
    request->options.labels = request->labels = calloc(argc, sizeof *request->labels);
    request->options.spans = request->spans = calloc(argc, sizeof *request->spans);
    request->job = cpexport_new();
    if (request->job && request->debug_dirs && request->perf_maps && request->labels &&
        request->spans)
        return true;
    print_message(command->name, "out of memory");
    return false;
}

void export_request_deinit(struct export_request *request)
{
    cpexport_free(request->job);
    free(request->debug_dirs);
    free(request->perf_maps);
    free(request->labels);
    free(request->spans);
}

static struct cpexport_perf_map parse_perf_map(const struct command_spec *command,
                                               const char *value)
{
    char *end;
    long long pid = strtoll(value, &end, 10);
    if (end == value || *end != '=' || !end[1] || pid < 0 || pid > INT32_MAX)
        exit_with_usage_error(command, "--perf-map needs PID=FILE, not '%s'", value);
    return (struct cpexport_perf_map){(int32_t)pid, end + 1};
}

// Splits the argument in place.
static struct cpexport_label parse_label(const struct command_spec *command, const char *pair)
{
    char *sign = strchr(pair, '=');
    if (!sign)
        exit_with_usage_error(command, "--label needs KEY=VALUE, not '%s'", pair);
    *sign = '\0';
    return (struct cpexport_label){pair, sign + 1};
}

// So does this. A comma between slashes is in an event's terms.
static struct cpexport_span parse_span(const struct command_spec *command, const char *value)
{
    char *sign = strchr(value, '='), *comma = NULL;
    bool in_terms = false;
    for (char *at = sign; at && *at && !comma; at++) {
        in_terms ^= *at == '/';
        comma = *at == ',' && !in_terms ? at : NULL;
    }
    if (!comma)
        exit_with_usage_error(command, "--span needs NAME=START,END, not '%s'", value);
    *sign = *comma = '\0';
    return (struct cpexport_span){value, sign + 1, comma + 1 + strspn(comma + 1, " ")};
}

void export_request_apply(struct export_request *request, int id, const char *value)
{
    static const uint64_t flags[OPTION_GUEST_MOUNT + 1] = {
        [OPTION_FORCE] = CPEXPORT_FORCE,           [OPTION_INLINE] = CPEXPORT_INLINE,
        [OPTION_LINES] = CPEXPORT_LINES,           [OPTION_CALLS] = CPEXPORT_CALLS,
        [OPTION_DEBUGINFOD] = CPEXPORT_DEBUGINFOD, [OPTION_NO_DEMANGLE] = CPEXPORT_NO_DEMANGLE,
        [OPTION_ANNOTATE] = CPEXPORT_ANNOTATE,     [OPTION_AS_RECORDED] = CPEXPORT_AS_RECORDED,
    };
    const struct command_spec *command = request->command;
    struct cpexport_options *options = &request->options;
    const char **paths[OPTION_GUEST_MOUNT + 1] = {
        [OPTION_SYMFS] = &options->symfs,
        [OPTION_BUILDID_DIR] = &options->buildid_dir,
        [OPTION_KALLSYMS] = &options->kallsyms,
        [OPTION_VMLINUX] = &options->vmlinux,
        [OPTION_KCORE] = &options->kcore_dir,
        [OPTION_GUEST_KALLSYMS] = &options->guest_kallsyms,
        [OPTION_GUEST_MODULES] = &options->guest_modules,
        [OPTION_GUEST_MOUNT] = &options->guest_mount,
    };
    options->flags |= flags[id];
    request->quiet |= id == OPTION_QUIET;
    request->verbose |= id == OPTION_VERBOSE;
    if (paths[id])
        *paths[id] = value;
    else if (id == OPTION_JOBS)
        options->jobs = (uint32_t)options_number(command, "--jobs", value, 1, INT32_MAX);
    else if (id == OPTION_MAX_STACK)
        options->max_stack = (uint32_t)options_number(command, "--max-stack", value, 1, INT32_MAX);
    else if (id == OPTION_DEBUG_DIR)
        request->debug_dirs[options->debug_dir_count++] = value;
    else if (id == OPTION_PERF_MAP)
        request->perf_maps[options->perf_map_count++] = parse_perf_map(command, value);
    else if (id == OPTION_SPAN)
        request->spans[options->span_count++] = parse_span(command, value);
    else if (id == OPTION_LABEL)
        request->labels[options->label_count++] = parse_label(command, value);
}

static void print_attempt(void *context, const char *dso, const char *attempt)
{
    progress_bar_erase(context);
    print_message(NULL, "%s: tried %s", dso, attempt);
}

static bool is_pipe(const char *path)
{
    struct stat status;
    int result = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status);
    return result == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

static bool reads_a_pipe(const struct cpexport_options *options)
{
    for (size_t i = 0; i < options->input_count; i++)
        if (is_pipe(options->inputs[i]))
            return true;
    return options->recording && is_pipe(options->recording);
}

int export_request_run(const struct export_request *request)
{
    struct cpexport *job = request->job;
    const char *name = request->command->name;
    struct progress_bar bar = {0};
    struct cpexport_options options = request->options;
    options.context = &bar;
    options.on_progress = !request->quiet && isatty(STDERR_FILENO) ? progress_bar_draw : NULL;
    options.on_search = request->verbose ? print_attempt : NULL;

    struct signal_watch watch = {.job = job,
                                 .database = options.database,
                                 .spare_first_interrupt = reads_a_pipe(&options),
                                 .quiet = request->quiet};
    int code = signal_watch_start(&watch);
    if (code) {
        print_message(name, "%s: not written: no memory or no thread to be had: %s",
                      options.database, strerror(code));
        return EXIT_FAILED;
    }
    enum cpexport_status status = cpexport_run(job, &options);
    signal_watch_stop(&watch);
    progress_bar_erase(&bar);

    if (status == CPEXPORT_CANCELLED) {
        print_message(name, "%s: not written: interrupted by SIG%s", options.database,
                      sigabbrev_np(watch.received));
    } else if (status != CPEXPORT_OK) {
        print_message(name, "%s", cpexport_error(job));
    } else {
        print_warnings(name, job);
        if (!request->quiet)
            print_summary(job, options.database);
    }
    if (status == CPEXPORT_BAD_OPTIONS)
        return EXIT_USAGE;
    return status == CPEXPORT_OK ? EXIT_SUCCESS : EXIT_FAILED;
}
