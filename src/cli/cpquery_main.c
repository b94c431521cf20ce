// cpquery: reports on a database that cpexport made.
#include "cli/message.h"
#include "cli/query_arguments.h"
#include "cli/query_file.h"
#include "query/formats/pprof.h"
#include "web/flamegraph.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

struct job {
    struct query_arguments arguments;
    struct selection selection, after;
};

PRINTF_LIKE(1, 2) static void note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout); // so that it follows what it is about
    print_message_list(cpquery_command.name, format, arguments);
    va_end(arguments);
}

static bool fail_to_print(struct error *err)
{
    return FAIL_ERRNO(err, ERROR_OUTPUT, errno, "cannot write to standard output");
}

static bool print(const char *bytes, size_t size, struct error *err)
{
    return fwrite(bytes, 1, size, stdout) == size || fail_to_print(err);
}

// A pipe or a file gets whole names.
static size_t terminal_width(void)
{
    const char *columns = getenv("COLUMNS");
    unsigned short width = columns ? (unsigned short)strtoul(columns, NULL, 10) : 0;
    struct winsize window;
    if (!width && ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0)
        width = window.ws_col;
    return width ? width : SIZE_MAX;
}

static void note_no_samples(const struct selection *selection)
{
    const char *times = selection->options.filter.times;
    note("%s: no samples of %s were selected%s", selection->store.path,
         selection->event.length ? text_string(&selection->event) : "any event",
         times && !strchr(times, '%') ? "; info shows the time range that --time refers to" : "");
}

static bool note_if_empty(const struct selection *selection, bool *is_empty, struct error *err)
{
    if (!selection_is_empty(selection, is_empty, err))
        return false;
    if (*is_empty)
        note_no_samples(selection);
    return true;
}

static bool explain_no_rows(const struct job *job, struct error *err)
{
    const struct report_request *request = &job->arguments.request;
    const struct store *store = &job->selection.store;
    int64_t has_chains;
    if (!store_number(store, "SELECT 1 FROM call_paths WHERE id > 1", &has_chains, err))
        return false;
    if (request->kind == REPORT_TREE)
        note("no call path has %g%% of the selected samples; see --min-percent",
             request->min_percent);
    else if (!has_chains)
        note("%s: the samples have no call chains; record with -g", store->path);
    else if (request->name)
        note("%s has no %s in the selected samples", request->name,
             request->kind == REPORT_LINES     ? "lines"
             : request->kind == REPORT_CALLERS ? "callers"
                                               : "callees");
    return true;
}

static bool explain_rows(const struct job *job, size_t count, struct error *err)
{
    const struct report_request *request = &job->arguments.request;
    bool is_empty;
    if (request->format == FORMAT_SQL)
        return true;
    if (job->arguments.has_default_limit && count == request->limit)
        note("the list stops at %zu rows; --limit 0 shows all", count);
    if (job->arguments.after_database) // one side alone gives rows
        return note_if_empty(&job->selection, &is_empty, err) &&
               note_if_empty(&job->after, &is_empty, err);
    return count || (note_if_empty(&job->selection, &is_empty, err) &&
                     (is_empty || explain_no_rows(job, err)));
}

static bool print_report(const struct job *job, struct error *err)
{
    struct report_request request = job->arguments.request;
    request.selection = &job->selection;
    request.after = job->arguments.after_database ? &job->after : NULL;
    struct output output = {
        .write = print,
        .note = note,
        .width = job->arguments.width ? job->arguments.width : terminal_width(),
        .is_terminal = isatty(STDOUT_FILENO),
    };
    size_t row_count;
    bool ok = report_run(&request, &output, &row_count, err);
    text_deinit(&output.pending);
    return ok && explain_rows(job, row_count, err);
}

static bool load_profile(struct profile *profile, const struct selection *selection,
                         struct error *err)
{
    if (!profile_load(profile, selection, err))
        return false;
    if (!profile->nodes.items[0].total.samples)
        note_no_samples(selection);
    return true;
}

static bool render(const struct job *job, struct text *contents, struct error *err)
{
    struct profile profile = {0}, after = {0};
    bool ok = load_profile(&profile, &job->selection, err);
    if (ok && job->arguments.after_database)
        ok = load_profile(&after, &job->after, err) &&
             flamegraph_render_diff(&profile, &after, contents, err);
    else if (ok && job->arguments.product == PRODUCT_PPROF)
        ok = pprof_render(&profile, contents, err);
    else if (ok)
        ok = flamegraph_render(&profile, contents, err);
    profile_deinit(&profile);
    profile_deinit(&after);
    return ok;
}

// What is made from a database is no more readable than it.
static mode_t mode_allowed_by(const char *database)
{
    struct stat status;
    if (!database)
        return DEFFILEMODE;
    return S_IRUSR | S_IWUSR | (stat(database, &status) == 0 ? status.st_mode & DEFFILEMODE : 0);
}

static bool write_file(const struct job *job, struct error *err)
{
    const struct query_arguments *arguments = &job->arguments;
    const char *path = arguments->output;
    bool to_stdout = strcmp(path, "-") == 0;
    if (to_stdout && isatty(STDOUT_FILENO))
        return FAIL(err, ERROR_USAGE, "standard output is a terminal; name a file with -o");
    mode_t mode = mode_allowed_by(arguments->database) & mode_allowed_by(arguments->after_database);
    struct text contents = {0};
    bool ok = (to_stdout || query_file_check(path, err)) && render(job, &contents, err) &&
              (to_stdout ? print(contents.bytes, contents.length, err)
                         : query_file_write(path, &contents, mode, err));
    text_deinit(&contents);
    return ok;
}

// The second database is asked for the event that the first one gave.
static bool open_databases(struct job *job, struct error *err)
{
    const struct query_arguments *arguments = &job->arguments;
    struct selection_options options = arguments->selection;
    if (!selection_open(&job->selection, arguments->database, &options, err))
        return false;
    const char *event = text_string(&job->selection.event);
    bool was_named = options.event && strcmp(options.event, event) == 0;
    if (arguments->is_about_event && !was_named && job->selection.other_events.length)
        note("showing %s; --event chooses another: %s", event,
             text_string(&job->selection.other_events));
    if (!arguments->after_database)
        return true;
    if (!options.event && *event)
        options.event = event;
    return selection_open(&job->after, arguments->after_database, &options, err);
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "C.UTF-8"); // for the widths of characters; a database's text is UTF-8
    signal(SIGXFSZ, SIG_IGN);       // a write past the size limit then fails like any other
    struct job job = {.arguments = query_arguments_parse(argc, argv)};
    struct error err;
    bool ok = open_databases(&job, &err) &&
              (job.arguments.product == PRODUCT_REPORT ? print_report : write_file)(&job, &err) &&
              ((fflush(stdout) == 0 && !ferror(stdout)) || fail_to_print(&err));
    selection_close(&job.selection);
    selection_close(&job.after);
    if (!ok && err.kind == ERROR_USAGE)
        exit_with_usage_error(&cpquery_command, "%s", err.message);
    if (!ok)
        note("%s", err.message);
    return ok ? EXIT_SUCCESS : EXIT_FAILED;
}
