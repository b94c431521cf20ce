// The cprecord command: runs perf with the right options, and exports what it records.
#include "api/inputs.h"
#include "cli/export_request.h"
#include "cli/message.h"
#include "query/select/typed.h"
#include "record/probes.h"
#include "record/recording_files.h"
#include "record/run.h"
#include "sqlite/database.h"

#include <stdio.h>
#include <strings.h>
#include <unistd.h>

enum {
    OPTION_PID = FIRST_OWN_OPTION,
    OPTION_DURATION,
    OPTION_RUNS,
    OPTION_WAITS,
    OPTION_SYSCALLS,
    OPTION_TRACE,
    OPTION_EVENT,
    OPTION_FREQUENCY,
    OPTION_CALL_GRAPH,
    OPTION_OUTPUT,
    OPTION_KEEP,
    OPTION_DRY_RUN,

    MOST_RUNS = 10000,
};

static const struct option_spec option_specs[] = {
    {.help = "What to record:"},
    {OPTION_PID, 'p', "pid", "PID", "a running process, in place of a command"},
    {OPTION_DURATION, 0, "duration", "TIME", "with --pid: stop after TIME, as in 30s"},
    {OPTION_RUNS, 0, "runs", "N", "record N runs into one database, for diff"},
    {OPTION_WAITS, 0, "waits", NULL, "also where threads wait, and who wakes them"},
    {OPTION_SYSCALLS, 0, "syscalls", NULL, "also each system call, with its length"},
    {OPTION_TRACE, 0, "trace", "FUNCTION", "also each call of it, or of FILE:FUNCTION"},
    {.help = "As in perf:"},
    {OPTION_EVENT, 'e', "event", "EVENT", "in place of cycles or cpu-clock; may be repeated"},
    {OPTION_FREQUENCY, 'F', "freq", "HZ", "samples a second (default: 999); spares tracepoints"},
    {OPTION_CALL_GRAPH, 0, "call-graph", "MODE",
     "fp, dwarf[,SIZE] or lbr (default: by the program)"},
    {.help = "Output:"},
    {OPTION_OUTPUT, 'o', "output", "FILE", "the database to write (default: out.db)"},
    {OPTION_KEEP, 0, "keep", "FILE", "keep perf's recording there"},
    {OPTION_DRY_RUN, 0, "dry-run", NULL, "print perf's command, and run nothing"},
};

static const struct command_spec command = {
    .name = "cprecord",
    .usage = "Usage: cprecord [options] [--] PROGRAM [ARGUMENT...]\n"
             "       cprecord [options] -p PID [--duration 30s]\n"
             "Record a program with perf, and write a database of its samples and call paths.\n",
    .notes = "Example:\n"
             "  cprecord ./program && cpquery out.db top\n",
    .options = option_specs,
    .option_count = COUNT_OF(option_specs),
    .shared_options = &export_options,
    .stops_at_operand = true,
};

struct request {
    struct export_request export;
    struct wishes wishes;
    size_t runs;
    const char *kept;
    bool is_dry;
};

static int64_t parse_duration(const char *value)
{
    const char *at = value;
    int64_t duration;
    if (!take_duration(&at, &duration) || !take_character(&at, '\0') || duration <= 0 ||
        duration > INT64_MAX / 2)
        exit_with_usage_error(&command, "--duration needs a time such as 30s or 500ms, not '%s'",
                              value);
    return duration;
}

// False when memory runs out.
static bool apply_option(struct request *request, int id, const char *value)
{
    struct wishes *wishes = &request->wishes;
    switch (id) {
    case OPTION_PID:
        if (wishes->pid)
            exit_with_usage_error(&command, "--pid takes one process");
        wishes->pid = (pid_t)options_number(&command, "--pid", value, 1, INT32_MAX);
        break;
    case OPTION_DURATION:
        wishes->duration = parse_duration(value);
        break;
    case OPTION_RUNS:
        request->runs = options_number(&command, "--runs", value, 1, MOST_RUNS);
        break;
    case OPTION_WAITS:
        wishes->waits = true;
        break;
    case OPTION_SYSCALLS:
        wishes->syscalls = true;
        break;
    case OPTION_TRACE:
        return vector_push(&wishes->traced.list, value);
    case OPTION_EVENT:
        return vector_push(&wishes->events.list, value);
    case OPTION_FREQUENCY:
        wishes->frequency = strcasecmp(value, "max") == 0
                                ? UINT64_MAX
                                : options_number(&command, "--freq", value, 1, INT32_MAX);
        break;
    case OPTION_CALL_GRAPH:
        wishes->call_graph = value;
        break;
    case OPTION_OUTPUT:
        request->export.options.database = value;
        break;
    case OPTION_KEEP:
        request->kept = value;
        break;
    case OPTION_DRY_RUN:
        request->is_dry = true;
        break;
    default:
        export_request_apply(&request->export, id, value);
    }
    return true;
}

static bool parse_arguments(struct request *request, int argc, char **argv, struct error *err)
{
    struct wishes *wishes = &request->wishes;
    struct cpexport_options *options = &request->export.options;
    options->database = "out.db";
    const char *value;
    for (int id; (id = options_next(&command, argc, argv, &value));)
        if (!apply_option(request, id, value))
            return fail_no_memory(err);
    wishes->command = &argv[optind];
    if (!wishes->pid == (optind == argc))
        exit_with_usage_error(&command, "needs either a command to run, or --pid");
    if (wishes->duration && !wishes->pid)
        exit_with_usage_error(
            &command, "--duration goes with --pid; to limit a command, start it with timeout");
    if (wishes->pid && request->runs > 1 && !wishes->duration)
        exit_with_usage_error(&command, "--runs of a running process needs --duration");
    if (strcmp(options->database, "-") == 0 || (request->kept && strcmp(request->kept, "-") == 0))
        exit_with_usage_error(&command, "standard output is the program's; name a file");
    options->recording = request->kept ? request->kept : "perf.data";
    return true;
}

static int print_failure(const struct error *err)
{
    print_message(command.name, "%s", err->message);
    return err->kind == ERROR_USAGE ? EXIT_USAGE : EXIT_FAILED;
}

static void print_next_step(const struct request *request)
{
    const struct wishes *wishes = &request->wishes;
    const char *report = wishes->syscalls || wishes->traced.list.count ? "latency"
                         : wishes->waits                               ? "waits --wakers"
                         : request->runs > 1 ? "diff AFTER.db --fail-above 5%"
                                             : "top";
    struct text database = {0};
    append_for_shell(&database, request->export.options.database);
    print_message(NULL, "Next: cpquery %s %s", text_string(&database), report);
    text_deinit(&database);
}

// Leaves the files that have a recording. An interrupted run would pass for a fast one among the
// others, so it counts only if it is the first.
static bool record_runs(const struct plan *plan, const struct held_signals *signals,
                        struct recording_files *files, int *status, struct error *err)
{
    struct timespec start;
    clock_gettime(CLOCK_REALTIME_COARSE, &start); // which files' times come from
    struct run_outcome outcome = {0};
    size_t count = 0;
    bool ok = true;
    while (ok && !outcome.interrupted && count < files->paths.count) {
        outcome = (struct run_outcome){0};
        ok = record_run(plan, signals, files->paths.items[count], &outcome, err);
        *status = *status ? *status : outcome.status;
        if (outcome.interrupted && count)
            print_message(command.name, "run %zu was interrupted, and is left out", count + 1);
        else
            count += outcome.has_recording;
    }
    recording_files_cut(files, count);
    if (!plan->wishes->pid)
        runtimes_remove_litter(start);
    return ok;
}

static bool check_output(const struct cpexport_options *options, struct error *err)
{
    return database_check_path(options->database, options->flags & CPEXPORT_FORCE, err);
}

// All that leaves something to clean up, with the signals held.
static bool record(const struct request *request, const struct plan *plan, struct probes *probes,
                   struct recording_files *files, int *status, struct error *err)
{
    const struct cpexport_options *options = &request->export.options;
    struct held_signals signals;
    if (!check_output(options, err) || !signals_hold(&signals, err))
        return false;
    // The recording may have been given the database's name.
    bool ok = recording_files_create(files, request->runs, request->kept, options->database,
                                     options->flags & CPEXPORT_FORCE, err) &&
              check_output(options, err) && probes_install(probes, &plan->traced, err);
    if (ok && !request->export.quiet)
        print_message(command.name, "recording %s", text_string(&plan->summary));
    if (ok)
        ok = record_runs(plan, &signals, files, status, err);
    else
        recording_files_cut(files, 0);
    if (!probes_close(probes))
        print_message(command.name,
                      "warning: the probes of the group %s are in use; the next run removes them",
                      probes->group);
    signals_release(&signals);
    return ok;
}

static int record_and_export(struct request *request, const struct plan *plan,
                             struct probes *probes)
{
    struct error err;
    struct recording_files files = {0};
    struct cpexport_options *options = &request->export.options;
    int status = 0;
    probes_remove_abandoned(probes);
    bool ok = record(request, plan, probes, &files, &status, &err);
    if (!ok)
        status = print_failure(&err);
    if (files.paths.count) {
        options->recording = NULL;
        options->inputs = files.paths.items;
        options->input_count = files.paths.count;
        options->flags |= CPEXPORT_SYNC;
        // perf knew only the pid that it attached to.
        struct text command_line = {0};
        plan_append_command(plan, files.paths.items[0], &command_line);
        options->command_line = command_line.failed ? NULL : text_string(&command_line);
        int own_status = export_request_run(&request->export);
        text_deinit(&command_line);
        if (own_status || !ok) {
            status = EXIT_FAILED;
            vector_each (path, &files.paths)
                print_message(command.name, "the recording is kept as %s, for cpexport", *path);
        } else if (!request->kept) {
            recording_files_cut(&files, 0);
        }
        if (!own_status && !request->export.quiet)
            print_next_step(request);
    }
    recording_files_deinit(&files);
    return status;
}

static int print_plan(const struct plan *plan, const char *output)
{
    struct text line = {0};
    for (char *const *setting = plan->settings; *setting; setting++) {
        const char *value = strchr(*setting, '=') + 1;
        text_format(&line, "%s%.*s", line.length ? " " : "", (int)(value - *setting), *setting);
        append_for_shell(&line, value);
    }
    plan_append_command(plan, output, &line);
    bool ok = !line.failed && puts(text_string(&line)) >= 0 && fflush(stdout) == 0;
    text_deinit(&line);
    return ok ? EXIT_SUCCESS : EXIT_FAILED;
}

static int run(struct request *request, const struct inputs *inputs)
{
    struct error err;
    struct host host;
    if (!host_survey(&host, request->wishes.pid, &err))
        return print_failure(&err);
    struct probes probes;
    probes_open(&probes, request->is_dry ? NULL : host.tracefs);
    struct plan plan = {0};
    int status;
    if (plan_make(&plan, &request->wishes, &host, &inputs->search, probes.group, &err)) {
        vector_each (remark, &plan.remarks.list)
            print_message(command.name, "%s", *remark);
        status = request->is_dry ? print_plan(&plan, request->export.options.recording)
                                 : record_and_export(request, &plan, &probes);
    } else {
        status = print_failure(&err);
    }
    probes_close(&probes);
    plan_deinit(&plan);
    return status;
}

int main(int argc, char **argv)
{
    struct request request = {.runs = 1};
    struct inputs inputs = {0};
    struct error err;
    int status = EXIT_FAILED;
    // The export's options are checked now, and not when the program has run.
    if (export_request_init(&request.export, &command, argc))
        status = parse_arguments(&request, argc, argv, &err) &&
                         inputs_init(&inputs, &request.export.options, &err)
                     ? run(&request, &inputs)
                     : print_failure(&err);
    inputs_deinit(&inputs);
    vector_free(&request.wishes.events.list);
    vector_free(&request.wishes.traced.list);
    export_request_deinit(&request.export);
    return status;
}
