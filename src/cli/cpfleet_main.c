// cpfleet: keeps the profiles of many hosts in ClickHouse.
#include "cli/cpfleet_arguments.h"
#include "cli/message.h"
#include "cli/terminal.h"
#include "fleet/forget.h"
#include "fleet/list.h"
#include "fleet/pull.h"
#include "fleet/push.h"
#include "fleet/schema.h"
#include "fleet/trend.h"
#include "merge/recordings.h"

#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

struct job {
    struct fleet_arguments arguments;
    struct server server;
    struct printing printing;
    bool has_failed; // and said why
};

PRINTF_LIKE(1, 2) static void note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_message_list(cpfleet_command.name, format, arguments);
    va_end(arguments);
}

static bool run_init(struct job *job, struct error *err)
{
    struct fleet_init init = {&job->server, job->arguments.cluster, job->arguments.keep_days,
                              false};
    if (!fleet_init(&init, err))
        return false;
    if (!job->arguments.quiet)
        note("%s: the tables are ready", job->server.url);
    if (init.needs_expire)
        note("%s: this release of ClickHouse does not free expired rows by itself; run cpfleet "
             "expire against each node daily",
             job->server.url);
    return true;
}

static void report_push(const struct job *job, const char *path, const struct push_outcome *outcome)
{
    if (outcome->stored && !job->arguments.quiet)
        note("%s: stored %zu recording%s, with %zu stacks, of which %zu are new", path,
             outcome->stored, outcome->stored == 1 ? "" : "s", outcome->stacks,
             outcome->new_stacks);
    if (outcome->repeated && !job->arguments.quiet)
        note("%s: %zu already stored; a recording counts once, with the labels that it had first",
             path, outcome->repeated);
    if (outcome->differing)
        note("%s: %zu already stored from another export; a recording counts once, with the date, "
             "labels and stacks that it had first",
             path, outcome->differing);
    if (outcome->lacks_details)
        note("%s: " TABLES_ARE_OLDER, job->server.url);
}

// A database that cannot be stored does not keep the others from it.
static bool run_push(struct job *job, struct error *err)
{
    signal(SIGPIPE, SIG_IGN); // libcurl does so for each transfer, but here two run at once
    for (char **path = job->arguments.operands; *path; path++) {
        struct push_outcome outcome;
        bool ok = fleet_push(&job->server, *path, job->arguments.keeps_arguments, &outcome, err);
        report_push(job, *path, &outcome);
        if (!ok && outcome.blames_server) {
            struct error cause = *err;
            return FAIL(err, cause.kind, "%s: not stored%s: %s", *path,
                        path[1] ? ", nor those after it" : "", cause.message);
        }
        if (!ok)
            note("%s", err->message);
        job->has_failed |= !ok;
    }
    return true;
}

static bool run_pull(struct job *job, struct error *err)
{
    static const struct text_column columns[] = {{"Recordings", "recordings", STYLE_COUNT},
                                                 {"Samples", "samples", STYLE_COUNT},
                                                 {"Stacks", "stacks", STYLE_COUNT},
                                                 {0}};
    const struct fleet_arguments *arguments = &job->arguments;
    struct pull_outcome outcome;
    if (!fleet_pull(&job->server, &arguments->filters, arguments->output, arguments->replace,
                    &outcome, err))
        return false;
    if (outcome.has_mixed_chains)
        note("warning: " MIXED_CHAINS_REMARK);
    struct cell cells[] = {integer_cell((int64_t)outcome.recordings),
                           integer_cell((int64_t)outcome.samples),
                           integer_cell((int64_t)outcome.stacks)};
    struct result result = {.columns = "recordings, samples, stacks", .width = COUNT_OF(cells)};
    bool ok = arguments->quiet ||
              (result_add(&result, cells, err) &&
               result_print(&result, "SELECT * FROM result", columns, &job->printing, err));
    result_deinit(&result);
    return ok;
}

static bool run_forget(struct job *job, struct error *err)
{
    struct fleet_forget forget = {.server = &job->server, .filters = &job->arguments.filters};
    bool ok = fleet_forget(&forget, err);
    if (forget.count && !(ok && job->arguments.quiet))
        note("forgot %zu recording%s%s", forget.count, forget.count == 1 ? "" : "s",
             forget.needs_expire || !ok ? "; cpfleet expire against each node frees the rows" : "");
    return ok;
}

static bool run(struct job *job, struct error *err)
{
    const struct fleet_arguments *arguments = &job->arguments;
    switch (arguments->command) {
    case FLEET_INIT:
        return run_init(job, err);
    case FLEET_PUSH:
        return run_push(job, err);
    case FLEET_LIST:
        return fleet_list(&job->server, &arguments->filters, &job->printing, err);
    case FLEET_PULL:
        return run_pull(job, err);
    case FLEET_FORGET:
        return run_forget(job, err);
    case FLEET_TREND:
        return fleet_trend(&(struct trend_request){&job->server, &arguments->filters,
                                                   arguments->operands[0], arguments->key,
                                                   &job->printing},
                           err);
    default:
        return fleet_expire(&job->server, err);
    }
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "C.UTF-8"); // for the widths of characters
    signal(SIGXFSZ, SIG_IGN);       // a write past the size limit then fails like any other
    struct output output = {.write = terminal_print,
                            .note = note,
                            .width = terminal_width(),
                            .is_terminal = isatty(STDOUT_FILENO)};
    struct job job = {.arguments = fleet_arguments_parse(argc, argv)};
    job.printing = (struct printing){&output, job.arguments.format};
    struct error err;
    bool ok = server_open(&job.server, &job.arguments.server, &err) && run(&job, &err) &&
              terminal_flush(&err);
    server_close(&job.server);
    text_deinit(&output.pending);
    if (!ok && err.kind == ERROR_USAGE)
        exit_with_usage_error(&cpfleet_command, "%s", err.message);
    if (!ok)
        note("%s", err.message);
    return ok && !job.has_failed ? EXIT_SUCCESS : EXIT_FAILED;
}
