// cpquery: reports on a database that cpexport made.
#include "base/file.h"
#include "cli/message.h"
#include "cli/query_arguments.h"
#include "cli/query_file.h"
#include "cli/terminal.h"
#include "query/select/recordings.h"

#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    EXIT_REGRESSION = 3,
    EXIT_INCONCLUSIVE = 4,
    LONGEST_QUERY = 16 << 20,
};

struct job {
    struct query_arguments arguments;
    struct selection selection, after; // or of the other event
    struct text query;                 // from stdin
};

PRINTF_LIKE(1, 2) static void note(const char *format, ...)
{
    fflush(stdout); // so that it follows what it is about
    PASS_FORMAT(format, print_message_list, cpquery_command.name);
}

// What is made from a database is no more readable than it.
static mode_t mode_allowed_by(const char *database)
{
    struct stat status;
    if (!database)
        return DEFFILEMODE;
    return S_IRUSR | S_IWUSR | (stat(database, &status) == 0 ? status.st_mode & DEFFILEMODE : 0);
}

static bool write_file(const struct job *job, const struct output *output, struct error *err)
{
    const struct query_arguments *arguments = &job->arguments;
    const char *path = arguments->output;
    bool to_stdout = strcmp(path, "-") == 0;
    if (to_stdout && isatty(STDOUT_FILENO))
        return FAIL(err, ERROR_USAGE, "standard output is a terminal; name a file with -o");
    mode_t mode = mode_allowed_by(arguments->database) & mode_allowed_by(arguments->after_database);
    struct text contents = {0};
    bool ok = (to_stdout || query_file_check(path, err)) &&
              renderer_of(arguments->request.report)
                  ->render(&arguments->request, output, &contents, err) &&
              (to_stdout ? terminal_print(contents.bytes, contents.length, err)
                         : query_file_write(path, &contents, mode, err));
    text_deinit(&contents);
    return ok;
}

static void note_remarks(const struct text *remarks, const struct text *noted)
{
    for (size_t at = 0, size; at < remarks->length; at += size) {
        size = strlen(remarks->bytes + at) + 1;
        if (!memmem(text_string(noted), noted->length, remarks->bytes + at, size))
            note("%s", remarks->bytes + at);
    }
}

// `before` is the other side, if that is open.
static bool open_side(struct selection *selection, const char *path,
                      const struct selection_options *options, const struct selection *before,
                      struct error *err)
{
    if (!selection_open(selection, path, options, err) ||
        (before && !remark_on_unlike_chains(before, selection, err)))
        return false;
    note_remarks(&selection->remarks, &(struct text){0});
    return true;
}

static bool select_other_event(struct job *job, struct error *err)
{
    job->arguments.request.other_event = &job->after;
    if (!selection_of_event(&job->after, &job->selection, job->arguments.other_event, err))
        return false;
    note_remarks(&job->after.remarks, &job->selection.remarks);
    const char *first = text_string(&job->selection.event), *other = text_string(&job->after.event);
    if (job->after.event_id == job->selection.event_id)
        return FAIL(err, ERROR_USAGE, "--event names %s twice", other);
    // A short name may fit several events, as on a CPU with two kinds of core.
    bool were_named = strcmp(first, job->selection.options.event) == 0 &&
                      strcmp(other, job->after.options.event) == 0;
    if (!were_named && strcmp(text_string(&job->selection.other_events), other) != 0)
        note("showing %s and %s; info lists the other events", first, other);
    return true;
}

// The second database is asked for the event that the first one gave.
static bool open_databases(struct job *job, struct error *err)
{
    struct query_arguments *arguments = &job->arguments;
    arguments->request.selection = &job->selection;
    struct selection_options options = arguments->selection;
    options.without = arguments->is_before_rest ? &arguments->after : NULL;
    if (!open_side(&job->selection, arguments->database, &options, NULL, err))
        return false;
    if (arguments->other_event)
        return select_other_event(job, err);
    const char *event = text_string(&job->selection.event);
    bool was_named = options.event && strcmp(options.event, event) == 0;
    if (arguments->request.report->takes & TAKES_SELECTION && !was_named &&
        job->selection.other_events.length)
        note("showing %s; --event chooses another: %s", event,
             text_string(&job->selection.other_events));
    if (!arguments->after_database)
        return true;
    if (!arguments->after.event && *event)
        arguments->after.event = event;
    arguments->request.after = &job->after;
    return open_side(&job->after, arguments->after_database, &arguments->after, &job->selection,
                     err);
}

static bool read_query(struct job *job, struct error *err)
{
    struct report_request *request = &job->arguments.request;
    if (request->report->operand != OPERAND_QUERY ||
        (request->query && strcmp(request->query, "-") != 0))
        return true;
    if (isatty(STDIN_FILENO))
        note("reading the query from the terminal; end it with Ctrl-D");
    int code = file_read_all(STDIN_FILENO, LONGEST_QUERY, &job->query);
    if (code)
        return FAIL(err, ERROR_INPUT, "standard input: %s", file_failure(code));
    request->query = text_string(&job->query);
    return strlen(request->query) == job->query.length ||
           FAIL(err, ERROR_USAGE, "the query has a NUL byte; save it as UTF-8, not as UTF-16");
}

static bool wants_colour(void)
{
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return !(refusal && *refusal) && !(terminal && strcmp(terminal, "dumb") == 0);
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "C.UTF-8"); // for the widths of characters; a database's text is UTF-8
    signal(SIGXFSZ, SIG_IGN);       // a write past the size limit then fails like any other
    struct job job = {.arguments = query_arguments_parse(argc, argv)};
    struct output output = {
        .write = terminal_print,
        .note = note,
        .width = job.arguments.width ? job.arguments.width : terminal_width(),
        .is_terminal = isatty(STDOUT_FILENO),
        .has_colour = isatty(STDOUT_FILENO) && wants_colour(),
    };
    struct error err;
    bool ok = open_databases(&job, &err) && read_query(&job, &err) &&
              (job.arguments.output ? write_file(&job, &output, &err)
                                    : report_run(&job.arguments.request, &output, &err)) &&
              terminal_flush(&err);
    text_deinit(&output.pending);
    text_deinit(&job.query);
    selection_close(&job.selection);
    selection_close(&job.after);
    if (!ok && err.kind == ERROR_USAGE)
        exit_with_usage_error(&cpquery_command, "%s", err.message);
    if (!ok)
        note("%s", err.message);
    return !ok                                                 ? EXIT_FAILED
           : output.has_regression                             ? EXIT_REGRESSION
           : output.is_inconclusive && job.arguments.is_strict ? EXIT_INCONCLUSIVE
                                                               : EXIT_SUCCESS;
}
