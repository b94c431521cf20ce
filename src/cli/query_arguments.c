#include "cli/query_arguments.h"

#include "cli/terminal.h"
#include "web/page_reports.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct report *const reports[] = {
    &info_report,       &top_report,   &tree_report,     &callers_report,
    &callees_report,    &lines_report, &annotate_report, &folded_report,
    &flamegraph_report, &pprof_report, &firefox_report,  &diff_report,
    &probe_report,      &waits_report, &timeline_report, &processes_report,
};

enum option {
    OPTION_EVENT = 1,
    OPTION_FILTER, // and on, in the order of `enum filter_kind`
    OPTION_SAMPLES = OPTION_FILTER + FILTER_COUNT,
    OPTION_OFF_CPU,
    OPTION_WALL,
    OPTION_WAKERS,
    OPTION_BY,
    OPTION_NO_KERNEL,
    OPTION_INVERTED,
    OPTION_STEP,
    OPTION_BEFORE_TIME,
    OPTION_AFTER_TIME,
    OPTION_ABSOLUTE,
    OPTION_IGNORE_DSO,
    OPTION_FAIL_ABOVE,
    OPTION_FORMAT,
    OPTION_SQL,
    OPTION_WIDTH,
    OPTION_LIMIT,
    OPTION_SORT,
    OPTION_MIN_PERCENT,
    OPTION_MAX_DEPTH,
    OPTION_SOURCE_DIR,
    OPTION_OUTPUT,
    OPTION_COUNT,
};

// What a report must take for each option to apply. Those that are left out are of the selection.
static const unsigned groups[OPTION_COUNT] = {
    [OPTION_BY] = TAKES_KEYS | TAKES_KEYS_AS_FRAMES,
    [OPTION_FILTER + FILTER_HIDE] = TAKES_HIDING,
    [OPTION_NO_KERNEL] = TAKES_HIDING,
    [OPTION_WAKERS] = TAKES_WAKERS,
    [OPTION_STEP] = TAKES_STEP,
    [OPTION_INVERTED] = TAKES_INVERTED,
    [OPTION_BEFORE_TIME] = TAKES_COMPARISON,
    [OPTION_AFTER_TIME] = TAKES_COMPARISON,
    [OPTION_ABSOLUTE] = TAKES_COMPARISON,
    [OPTION_IGNORE_DSO] = TAKES_COMPARISON,
    [OPTION_FAIL_ABOVE] = TAKES_GATE,
    [OPTION_FORMAT] = TAKES_FORMAT,
    [OPTION_SQL] = TAKES_SQL,
    [OPTION_WIDTH] = TAKES_FORMAT,
    [OPTION_LIMIT] = TAKES_LIMIT,
    [OPTION_SORT] = TAKES_SORT,
    [OPTION_MIN_PERCENT] = TAKES_MIN_PERCENT,
    [OPTION_MAX_DEPTH] = TAKES_MAX_DEPTH,
    [OPTION_SOURCE_DIR] = TAKES_SOURCE,
    [OPTION_OUTPUT] = TAKES_OUTPUT,
};

enum {
    DEFAULT_TESTED_PERCENT = 1,
    MOST_GROWTH = 100000, // percent
    SUMMARY_COLUMN = 22,
    LEAST_WIDTH = 20,
    MOST_WIDTH = 10000,
};

static const struct option_spec options[] = {
    {0, 0, NULL, NULL, "Which samples:"},
    {OPTION_EVENT, 'e', "event", "NAME", "by default the first event that has samples"},
    {OPTION_FILTER + FILTER_PID, 0, "pid", "LIST", "these processes, as in 812,900-910"},
    {OPTION_FILTER + FILTER_TID, 0, "tid", "LIST", "these threads"},
    {OPTION_FILTER + FILTER_COMM, 'c', "comm", "LIST", "processes or threads with these names"},
    {OPTION_FILTER + FILTER_CPU, 'C', "cpu", "LIST", "these CPUs, as in 0,2-3"},
    {OPTION_FILTER + FILTER_TIME, 0, "time", "RANGES",
     "as in +2s,+2500ms or 14:02:00,14:02:30 or 10%/2"},
    {OPTION_FILTER + FILTER_FOCUS, 0, "focus", "PATTERN", "with such a function on the stack"},
    {OPTION_FILTER + FILTER_IGNORE, 0, "ignore", "PATTERN", "with none"},
    {OPTION_FILTER + FILTER_DSO, 0, "dso", "PATTERN", "whose own function is in such a DSO"},
    {OPTION_FILTER + FILTER_HOST, 0, "host", "LIST", "in a merged database, of these hosts"},
    {OPTION_FILTER + FILTER_RECORDING, 0, "recording", "LIST", "of these recordings"},
    {OPTION_FILTER + FILTER_LABEL, 0, "label", "KEY=VALUE", "of recordings with this label"},
    {OPTION_FILTER + FILTER_STATE, 0, "state", "LIST",
     "waits in these states, as in sleeping,preempted"},
    {OPTION_BEFORE_TIME, 0, "before-time", "RANGES", "diff: --time for the first database"},
    {OPTION_AFTER_TIME, 0, "after-time", "RANGES", "diff: --time for the second"},
    {OPTION_SAMPLES, 0, "samples", NULL, "weigh by number of samples, not by period"},
    {OPTION_OFF_CPU, 0, "off-cpu", NULL, "weigh by the time that threads waited"},
    {OPTION_WALL, 0, "wall", NULL, "weigh by the time that they waited or ran"},
    {0, 0, NULL, NULL, "Shape:"},
    {OPTION_BY, 0, "by", "KEYS", "group, as in process,function or thread,dso"},
    {OPTION_FILTER + FILTER_HIDE, 0, "hide", "PATTERN",
     "give these functions' cost to their callers"},
    {OPTION_NO_KERNEL, 0, "no-kernel", NULL, "the same for all of the kernel's"},
    {OPTION_INVERTED, 0, "inverted", NULL, "tree: from the leaves up"},
    {OPTION_STEP, 0, "step", "TIME", "timeline: a slice's length, as in 100ms"},
    {OPTION_WAKERS, 0, "wakers", NULL, "waits: add who ended them"},
    {0, 0, NULL, NULL, "Comparing:"},
    {OPTION_ABSOLUTE, 0, "absolute", NULL, "a recording's mean cost, not shares"},
    {OPTION_FAIL_ABOVE, 0, "fail-above", "P%", "exit with 3 if a cost truly grew by more"},
    {OPTION_IGNORE_DSO, 0, "ignore-dso", NULL, "match functions by name alone"},
    {0, 0, NULL, NULL, "Output:"},
    {OPTION_FORMAT, 0, "format", "FORMAT", "text, csv, json or markdown"},
    {OPTION_SQL, 0, "sql", NULL, "print the report's query instead of running it"},
    {OPTION_LIMIT, 'n', "limit", "N", "rows, or 0 for all; top and diff show 30 as text"},
    {OPTION_SORT, 's', "sort", "KEY", "top, lines, diff: self (the default) or total"},
    {OPTION_MIN_PERCENT, 0, "min-percent", "P", "hide smaller rows; diff: test no smaller ones"},
    {OPTION_MAX_DEPTH, 0, "max-depth", "N", "hide deeper nodes"},
    {OPTION_SOURCE_DIR, 0, "source-dir", "DIR", "annotate, lines: where the source files are now"},
    {OPTION_WIDTH, 0, "width", "N", "fit text to N columns, not to the terminal"},
    {OPTION_OUTPUT, 'o', "output", "FILE", "the file to write, or - for stdout"},
};

static void print_commands(void)
{
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        int width =
            printf("  %s %s", reports[i]->name, reports[i]->synopsis ? reports[i]->synopsis : "");
        printf("%*s %s\n", width < SUMMARY_COLUMN ? SUMMARY_COLUMN - width : 0, "",
               reports[i]->summary);
    }
}

static bool print_help_of_report(char **operands, int count);

const struct command_spec cpquery_command = {
    .name = "cpquery",
    .usage = "Usage: cpquery DB COMMAND [options]\n"
             "Answers questions about a database that cpexport made.\n"
             "\n"
             "Commands:\n",
    .print_commands = print_commands,
    .print_own_help = print_help_of_report,
    .notes = "cpquery COMMAND --help shows only what that command takes.\n"
             "Exit status: 0 done, 1 failed, 2 wrong usage, 3 a regression. See cpquery(1).\n",
    .options = options,
    .option_count = COUNT_OF(options),
};

#define REFUSE(...) exit_with_usage_error(&cpquery_command, __VA_ARGS__)

static bool parse_sort(const char *value)
{
    const char *key = key_meant_by(value, strcspn(value, ","));
    if (key)
        REFUSE("--sort orders by self or total; to group by %s, use --by %s", key, key);
    if (strcasecmp(value, "self") != 0 && strcasecmp(value, "total") != 0)
        REFUSE("--sort needs self or total, not '%s'", value);
    return strcasecmp(value, "total") == 0;
}

static double parse_percent(const char *option, const char *value, double most)
{
    char *end;
    double percent = strtod(value, &end);
    if (end == value || end[*end == '%'] || !(percent >= 0 && percent <= most))
        REFUSE("%s needs a number from 0 to %g, not '%s'", option, most, value);
    return percent;
}

static enum weighing choose_weighing(const struct report *report, const char *const *values)
{
    bool is_of_waits = report->takes & TAKES_WAKERS;
    if (values[OPTION_WALL] && is_of_waits)
        REFUSE("%s does not take --wall", report->name);
    if (values[OPTION_WALL] && values[OPTION_OFF_CPU])
        REFUSE("--wall includes --off-cpu; choose one");
    if (values[OPTION_WALL])
        return WEIGH_WALL;
    if (values[OPTION_OFF_CPU] || is_of_waits)
        return WEIGH_OFF_CPU;
    if (values[OPTION_FILTER + FILTER_STATE])
        REFUSE("--state needs --off-cpu or --wall");
    return WEIGH_EVENT;
}

// `values` has each option's text, or NULL.
static void read_values(struct query_arguments *arguments, const char *const *values)
{
    const struct command_spec *spec = &cpquery_command;
    struct report_request *request = &arguments->request;
    arguments->output = values[OPTION_OUTPUT];
    request->source_dir = values[OPTION_SOURCE_DIR];
    arguments->before_time = values[OPTION_BEFORE_TIME];
    arguments->after_time = values[OPTION_AFTER_TIME];
    if (values[OPTION_FILTER + FILTER_TIME] && (arguments->before_time || arguments->after_time))
        REFUSE("--time is for both sides; use it, or --before-time and --after-time");
    struct selection_options *selection = &arguments->selection;
    selection->items_for = request->report->needs_single_items ? request->report->name : NULL;
    selection->event = values[OPTION_EVENT];
    selection->by_samples = values[OPTION_SAMPLES];
    selection->weighing = choose_weighing(request->report, values);
    request->step = values[OPTION_STEP];
    request->shows_wakers = values[OPTION_WAKERS];
    selection->keys = values[OPTION_BY];
    selection->keys_are_frames = request->report->takes & TAKES_KEYS_AS_FRAMES;
    selection->hides_kernel = values[OPTION_NO_KERNEL];
    selection->is_inverted = values[OPTION_INVERTED];
    selection->start = request->report->operand == OPERAND_START ? request->name : NULL;
    const char *value;
    if ((value = values[OPTION_FORMAT]))
        request->format = parse_format(spec, value);
    if ((value = values[OPTION_SORT]))
        request->sort_by_total = parse_sort(value);
    if ((value = values[OPTION_WIDTH]))
        arguments->width = options_number(spec, "--width", value, LEAST_WIDTH, MOST_WIDTH);
    if ((value = values[OPTION_MAX_DEPTH]))
        request->max_depth = options_number(spec, "--max-depth", value, 0, INT32_MAX);
    value = values[OPTION_MIN_PERCENT];
    request->min_percent = value ? parse_percent("--min-percent", value, 100)
                           : request->report->takes & TAKES_GATE ? DEFAULT_TESTED_PERCENT
                                                                 : request->report->min_percent;
    request->is_gate = values[OPTION_FAIL_ABOVE];
    request->is_absolute = values[OPTION_ABSOLUTE] || request->is_gate;
    request->ignores_dso = values[OPTION_IGNORE_DSO];
    if (request->is_gate)
        request->allowed_growth =
            parse_percent("--fail-above", values[OPTION_FAIL_ABOVE], MOST_GROWTH);
    if (value && request->report->takes & TAKES_GATE && !request->is_absolute)
        REFUSE("diff does not take --min-percent without --absolute or --fail-above");

    if ((value = values[OPTION_LIMIT])) {
        request->limit = options_number(spec, "--limit", value, 0, INT32_MAX);
    } else if (format_is_for_people(request->format) && request->report->text_rows) {
        request->limit = request->report->text_rows;
        request->has_default_limit = true;
    }
    if (values[OPTION_SQL])
        request->format = FORMAT_SQL;
}

static const struct report *report_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(reports); i++)
        if (strcmp(name, reports[i]->name) == 0)
            return reports[i];
    return NULL;
}

static const struct report *find_report(char **operands, int count)
{
    const struct report *report = count > 1 ? report_named(operands[1]) : NULL;
    if (!report && count && report_named(operands[0]))
        REFUSE("the database comes first, as in: cpquery out.db %s", operands[0]);
    if (count < 2)
        REFUSE("needs a database and a command, as in: cpquery out.db top");
    if (!report)
        REFUSE("unknown command '%s'", operands[1]);
    int expected = report->operand == OPERAND_NONE ? 2 : 3;
    if (count < expected && report->operand != OPERAND_START)
        REFUSE("%s needs %s", report->name,
               report->operand == OPERAND_DATABASE ? "a second database" : "a function's name");
    if (count > expected)
        REFUSE("unexpected argument '%s'", operands[expected]);
    return report;
}

static bool is_in_groups(int option, unsigned takes)
{
    return takes & (groups[option] ? groups[option] : TAKES_SELECTION);
}

static bool print_help_of_report(char **operands, int count)
{
    const struct report *report = count > 1 ? report_named(operands[1]) : NULL;
    if (!report && !(count && (report = report_named(operands[0]))))
        return false;
    printf("Usage: cpquery DB %s %s%s[options]\nGives %s.\n", report->name,
           report->synopsis ? report->synopsis : "", report->synopsis ? " " : "", report->summary);
    const struct option_spec *heading = NULL;
    for (const struct option_spec *option = options; option < options + COUNT_OF(options);
         option++) {
        if (!option->name) {
            heading = option;
        } else if (is_in_groups(option->id, report->takes) &&
                   !(option->id == OPTION_WALL && report->takes & TAKES_WAKERS)) {
            if (heading)
                option_print(heading);
            heading = NULL;
            option_print(option);
        }
    }
    printf("\nSee cpquery(1).\n");
    return true;
}

// A file's name must not promise another format than the one that is written.
static void check_ending(const struct report *report, const char *output)
{
    static const char *const pictures[] = {".svg",  ".svgz", ".png", ".jpg",
                                           ".jpeg", ".gif",  ".pdf"};
    static const char *const rows[] = {".txt", ".csv", ".json", ".md", ".folded"};
    const char *ending = strrchr(output, '.');
    if (!ending)
        return;
    for (size_t i = 0; i < COUNT_OF(pictures); i++)
        if (strcasecmp(ending, pictures[i]) == 0)
            REFUSE("%s writes no picture, so name a file that ends in %s; for SVG: cpquery DB "
                   "folded | flamegraph.pl > flame.svg",
                   report->name, report->ending);
    bool is_page = strcmp(report->ending, ".html") == 0;
    bool is_wrong = is_page ? !strcasecmp(ending, ".gz") || !strcasecmp(ending, ".pb") ||
                                  !strcasecmp(ending, ".pprof")
                            : !strcasecmp(ending, ".html") || !strcasecmp(ending, ".htm");
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        is_wrong |= strcasecmp(ending, rows[i]) == 0;
    if (is_wrong)
        REFUSE("%s -o writes a %s file, not %s; name one that ends so%s", report->name,
               report->ending, ending,
               report->run ? ", or redirect the rows: --format csv > FILE" : "");
}

static void check_options(const struct report *report, const char *const *values)
{
    const char *output = values[OPTION_OUTPUT];
    bool renders = report->render && (output || !report->run);
    const char *suffix = renders && report->run ? " -o" : "";
    unsigned takes = report->takes & (renders ? ~(unsigned)TAKES_ONLY_FOR_ROWS : ~0U);
    for (const struct option_spec *option = options; option < options + COUNT_OF(options); option++)
        if (option->name && values[option->id] && !is_in_groups(option->id, takes))
            REFUSE("%s%s does not take --%s", report->name, suffix, option->name);
    if (renders && !(output && *output))
        REFUSE("%s%s needs a file to write: -o FILE", report->name, suffix);
    if (renders && report->ending)
        check_ending(report, output);
}

// Taking the last of two would silently drop samples that the user asked for.
static void refuse_repeat(int id)
{
    if (id < OPTION_FILTER + FILTER_LABEL || id == OPTION_BEFORE_TIME || id == OPTION_AFTER_TIME)
        REFUSE("a filter is given twice; write its values as one list, and choose one event");
    if (id == OPTION_BY)
        REFUSE("--by is given twice; write its keys as one list, as in --by process,function");
}

struct query_arguments query_arguments_parse(int argc, char **argv)
{
    struct query_arguments arguments = {0};
    const char *values[OPTION_COUNT] = {0}, *value;
    for (int id; (id = options_next(&cpquery_command, argc, argv, &value));) {
        if (values[id])
            refuse_repeat(id);
        values[id] = value ? value : "";
        if (id >= OPTION_FILTER && id < OPTION_FILTER + FILTER_COUNT)
            add_filter(&arguments.selection, id - OPTION_FILTER, value);
    }
    char **operands = argv + optind;
    const struct report *report = find_report(operands, argc - optind);
    check_options(report, values);

    bool compares = report->operand == OPERAND_DATABASE;
    arguments.database = operands[0];
    arguments.after_database = compares ? operands[2] : NULL;
    arguments.request =
        (struct report_request){.report = report, .name = compares ? NULL : operands[2]};
    read_values(&arguments, values);
    return arguments;
}

void add_filter(struct selection_options *selection, enum filter_kind kind, const char *value)
{
    size_t count = 0;
    while (selection->filters[count].value)
        count++;
    if (count == MOST_FILTERS)
        REFUSE("takes at most %d filters", MOST_FILTERS);
    selection->filters[count] = (struct filter){kind, value};
}
