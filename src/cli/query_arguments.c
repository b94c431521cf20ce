#include "cli/query_arguments.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum option {
    OPTION_EVENT = 1,
    OPTION_PID,
    OPTION_TID,
    OPTION_COMM,
    OPTION_CPU,
    OPTION_TIME,
    OPTION_SAMPLES,
    OPTION_FORMAT,
    OPTION_SQL,
    OPTION_WIDTH,
    OPTION_LIMIT,
    OPTION_SORT,
    OPTION_MIN_PERCENT,
    OPTION_MAX_DEPTH,
    OPTION_OUTPUT,
};

// Sets of options.
#define ONLY(option) (1U << (option))
enum {
    SELECTING = ONLY(OPTION_EVENT) | ONLY(OPTION_PID) | ONLY(OPTION_TID) | ONLY(OPTION_COMM) |
                ONLY(OPTION_CPU) | ONLY(OPTION_TIME) | ONLY(OPTION_SAMPLES),
    FORMATTING = ONLY(OPTION_FORMAT) | ONLY(OPTION_SQL) | ONLY(OPTION_WIDTH),
    LISTING = SELECTING | FORMATTING | ONLY(OPTION_LIMIT),
    RANKING = LISTING | ONLY(OPTION_SORT),
    PRUNING = LISTING | ONLY(OPTION_MIN_PERCENT) | ONLY(OPTION_MAX_DEPTH),
    DRAWING = SELECTING | ONLY(OPTION_OUTPUT),
};

enum {
    DEFAULT_TEXT_ROWS = 30,
    LEAST_WIDTH = 20,
    MOST_WIDTH = 10000,
};
#define DEFAULT_MIN_PERCENT 0.5

static const struct option_spec options[] = {
    {0, 0, NULL, NULL, "Which samples:"},
    {OPTION_EVENT, 'e', "event", "NAME", "by default the first event that has samples"},
    {OPTION_PID, 0, "pid", "LIST", "these processes, as in 812,900-910"},
    {OPTION_TID, 0, "tid", "LIST", "these threads"},
    {OPTION_COMM, 'c', "comm", "LIST", "processes or threads with these names"},
    {OPTION_CPU, 'C', "cpu", "LIST", "these CPUs, as in 0,2-3"},
    {OPTION_TIME, 0, "time", "RANGES", "START,STOP in seconds, or 10%/2, or 0%-10%"},
    {OPTION_SAMPLES, 0, "samples", NULL, "weigh by number of samples, not by period"},
    {0, 0, NULL, NULL, "Output:"},
    {OPTION_FORMAT, 0, "format", "FORMAT", "text, csv or json"},
    {OPTION_SQL, 0, "sql", NULL, "print the report's query instead of running it"},
    {OPTION_LIMIT, 'n', "limit", "N", "rows, or 0 for all; top and diff show 30 as text"},
    {OPTION_SORT, 's', "sort", "KEY", "top, lines, diff: self (the default) or total"},
    {OPTION_MIN_PERCENT, 0, "min-percent", "P", "tree: hide smaller nodes; by default 0.5"},
    {OPTION_MAX_DEPTH, 0, "max-depth", "N", "tree: hide deeper nodes"},
    {OPTION_WIDTH, 0, "width", "N", "fit text to N columns, not to the terminal"},
    {OPTION_OUTPUT, 'o', "output", "FILE", "flamegraph, pprof, diff: the file, or - for stdout"},
};

const struct command_spec cpquery_command = {
    .name = "cpquery",
    .usage = "Usage: cpquery DB COMMAND [options]\n"
             "Answers questions about a database that cpexport made.\n"
             "\n"
             "Commands:\n"
             "  info                 what was recorded, and what is missing and why\n"
             "  top                  functions by cost\n"
             "  tree                 the call tree\n"
             "  callers NAME         what calls a function\n"
             "  callees NAME         what a function calls\n"
             "  lines NAME           a function's cost by source line (cpexport --lines)\n"
             "  folded               stacks for FlameGraph, inferno and speedscope\n"
             "  flamegraph           a flame graph as one HTML page, with -o\n"
             "  pprof                a profile for pprof, with -o\n"
             "  diff AFTER.db        functions by change in share; with -o, a flame graph\n"
             "  probe NAME[+OFFSET]  uprobe_events lines for the functions of that name\n",
    .notes = "Exit status: 0 done, 1 failed, 2 wrong usage. See cpquery(1).\n",
    .options = options,
    .option_count = COUNT_OF(options),
};

struct command {
    const char *name;
    const char *operand; // what it is, if there is one
    unsigned options;
    enum report_kind report;
    enum query_product product;
};

static const struct command commands[] = {
    {"info", NULL, FORMATTING, .report = REPORT_INFO},
    {"top", NULL, RANKING, .report = REPORT_TOP},
    {"tree", NULL, PRUNING, .report = REPORT_TREE},
    {"callers", "a function's name", LISTING, .report = REPORT_CALLERS},
    {"callees", "a function's name", LISTING, .report = REPORT_CALLEES},
    {"lines", "a function's name", RANKING, .report = REPORT_LINES},
    {"folded", NULL, SELECTING | FORMATTING, .report = REPORT_FOLDED},
    {"flamegraph", NULL, DRAWING, .product = PRODUCT_FLAMEGRAPH},
    {"pprof", NULL, DRAWING, .product = PRODUCT_PPROF},
    {"diff", "a second database", RANKING, .report = REPORT_DIFF},
    {"probe", "a function's name", ONLY(OPTION_SQL), .report = REPORT_PROBE},
};

// What diff is when it has -o.
static const struct command differential_flamegraph = {"diff -o", "a second database", DRAWING,
                                                       REPORT_DIFF, PRODUCT_FLAMEGRAPH};

#define REFUSE(...) exit_with_usage_error(&cpquery_command, __VA_ARGS__)

static enum report_format parse_format(const char *value)
{
    static const char *const names[] = {
        [FORMAT_TEXT] = "text", [FORMAT_CSV] = "csv", [FORMAT_JSON] = "json"};
    for (enum report_format format = 0; format < COUNT_OF(names); format++)
        if (strcasecmp(value, names[format]) == 0)
            return format;
    REFUSE("--format needs text, csv or json, not '%s'", value);
}

static bool parse_sort(const char *value)
{
    if (strcasecmp(value, "self") != 0 && strcasecmp(value, "total") != 0)
        REFUSE("--sort needs self or total, not '%s'", value);
    return strcasecmp(value, "total") == 0;
}

static double parse_percent(const char *value)
{
    char *end;
    double percent = strtod(value, &end);
    if (end == value || end[*end == '%'] || !(percent >= 0 && percent <= 100))
        REFUSE("--min-percent needs a number from 0 to 100, not '%s'", value);
    return percent;
}

// `values` has each option's text, or NULL.
static void read_values(struct query_arguments *arguments, const char *const *values)
{
    const struct command_spec *spec = &cpquery_command;
    struct report_request *request = &arguments->request;
    arguments->output = values[OPTION_OUTPUT];
    arguments->selection = (struct selection_options){
        .event = values[OPTION_EVENT],
        .filter = {.pids = values[OPTION_PID],
                   .tids = values[OPTION_TID],
                   .comms = values[OPTION_COMM],
                   .cpus = values[OPTION_CPU],
                   .times = values[OPTION_TIME]},
        .by_samples = values[OPTION_SAMPLES],
    };
    const char *value;
    if ((value = values[OPTION_FORMAT]))
        request->format = parse_format(value);
    if ((value = values[OPTION_SORT]))
        request->sort_by_total = parse_sort(value);
    if ((value = values[OPTION_WIDTH]))
        arguments->width = options_number(spec, "--width", value, LEAST_WIDTH, MOST_WIDTH);
    if ((value = values[OPTION_MAX_DEPTH]))
        request->max_depth = options_number(spec, "--max-depth", value, 0, INT32_MAX);
    value = values[OPTION_MIN_PERCENT];
    request->min_percent = value ? parse_percent(value) : DEFAULT_MIN_PERCENT;

    if ((value = values[OPTION_LIMIT])) {
        request->limit = options_number(spec, "--limit", value, 0, INT32_MAX);
    } else if (request->format == FORMAT_TEXT &&
               (request->kind == REPORT_TOP || request->kind == REPORT_DIFF)) {
        request->limit = DEFAULT_TEXT_ROWS;
        arguments->has_default_limit = true;
    }
    if (values[OPTION_SQL])
        request->format = FORMAT_SQL;
}

static const struct command *command_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(name, commands[i].name) == 0)
            return &commands[i];
    return NULL;
}

static const struct command *find_command(char **operands, int count)
{
    const struct command *command = count > 1 ? command_named(operands[1]) : NULL;
    if (!command && count && command_named(operands[0]))
        REFUSE("the database comes first, as in: cpquery out.db %s", operands[0]);
    if (count < 2)
        REFUSE("needs a database and a command, as in: cpquery out.db top");
    if (!command)
        REFUSE("unknown command '%s'", operands[1]);
    int expected = command->operand ? 3 : 2;
    if (count < expected)
        REFUSE("%s needs %s", command->name, command->operand);
    if (count > expected)
        REFUSE("unexpected argument '%s'", operands[expected]);
    return command;
}

static void check_options(const struct command *command, const char *const *values)
{
    for (const struct option_spec *option = options; option < options + COUNT_OF(options); option++)
        if (option->name && values[option->id] && !(command->options & ONLY(option->id)))
            REFUSE("%s does not take --%s", command->name, option->name);
    if (command->product != PRODUCT_REPORT && !(values[OPTION_OUTPUT] && *values[OPTION_OUTPUT]))
        REFUSE("%s needs a file to write: -o FILE", command->name);
}

struct query_arguments query_arguments_parse(int argc, char **argv)
{
    const char *values[OPTION_OUTPUT + 1] = {0}, *value;
    for (int id; (id = options_next(&cpquery_command, argc, argv, &value));) {
        // Taking the last of two would silently drop samples that the user asked for.
        if (values[id] && id <= OPTION_TIME)
            REFUSE("a filter is given twice; write its values as one list, and choose one event");
        values[id] = value ? value : "";
    }
    char **operands = argv + optind;
    const struct command *command = find_command(operands, argc - optind);
    bool is_diff = command->report == REPORT_DIFF;
    if (is_diff && values[OPTION_OUTPUT])
        command = &differential_flamegraph;
    check_options(command, values);

    struct query_arguments arguments = {
        .database = operands[0],
        .after_database = is_diff ? operands[2] : NULL,
        .product = command->product,
        .request = {.kind = command->report, .name = is_diff ? NULL : operands[2]},
        .is_about_event = command->options & ONLY(OPTION_EVENT),
    };
    read_values(&arguments, values);
    return arguments;
}
