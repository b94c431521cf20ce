#include "cli/query_commands.h"

#include "web/page_reports.h"

#include <stdio.h>
#include <string.h>

enum {
    SUMMARY_COLUMN = 22,
};

static const struct report *const reports[] = {
    &info_report,     &top_report,       &tree_report,     &callers_report,    &callees_report,
    &lines_report,    &annotate_report,  &folded_report,   &flamegraph_report, &pprof_report,
    &firefox_report,  &diff_report,      &probe_report,    &waits_report,      &latency_report,
    &timeline_report, &processes_report, &outliers_report, &sql_report,
};

// What a report must take for each option to apply. Those that are left out are of the selection.
static const unsigned groups[OPTION_COUNT] = {
    [OPTION_BY] = TAKES_KEYS | TAKES_KEYS_AS_FRAMES,
    [OPTION_FILTER + FILTER_HIDE] = TAKES_HIDING,
    [OPTION_FILTER + FILTER_HIDE_DSO] = TAKES_HIDING,
    [OPTION_FILTER + FILTER_ONLY] = TAKES_HIDING,
    [OPTION_FILTER + FILTER_ONLY_DSO] = TAKES_HIDING,
    [OPTION_NO_KERNEL] = TAKES_HIDING,
    [OPTION_WAKERS] = TAKES_WAKERS,
    [OPTION_STEP] = TAKES_STEP,
    [OPTION_INVERTED] = TAKES_INVERTED,
    [OPTION_BEFORE_REST] = TAKES_COMPARISON,
    [OPTION_ABSOLUTE] = TAKES_COMPARISON,
    [OPTION_IGNORE_DSO] = TAKES_COMPARISON,
    [OPTION_FAIL_ABOVE] = TAKES_GATE,
    [OPTION_STRICT] = TAKES_GATE,
    [OPTION_FORMAT] = TAKES_FORMAT,
    [OPTION_SQL] = TAKES_SQL,
    [OPTION_WIDTH] = TAKES_FORMAT,
    [OPTION_LIMIT] = TAKES_LIMIT,
    [OPTION_SORT] = TAKES_SORT | TAKES_ORDER,
    [OPTION_LONGEST] = TAKES_LONGEST,
    [OPTION_RETURN] = TAKES_RETURN,
    [OPTION_MIN_PERCENT] = TAKES_MIN_PERCENT,
    [OPTION_MAX_DEPTH] = TAKES_MAX_DEPTH,
    [OPTION_SOURCE_DIR] = TAKES_SOURCE,
    [OPTION_OUTPUT] = TAKES_OUTPUT,
};

static const struct option_spec options[] = {
    {0, 0, NULL, NULL, "Which samples:"},
    {OPTION_EVENT, 'e', "event", "NAME", "by default the first with samples; top: also A,B"},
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
     "waits or spans, as in sleeping,preempted or failed"},
    {OPTION_FILTER + FILTER_DURING, 0, "during", "NAME",
     "within spans of these names, which latency lists"},
    {OPTION_FILTER + FILTER_SLOWER_THAN, 0, "slower-than", "TIME",
     "only the spans slower than 10ms, or than p99"},
    {OPTION_FILTER + FILTER_WHERE, 0, "where", "CONDITION",
     "SQL on a row of sampled, waits_view or spans_view"},

    {OPTION_SAMPLES, 0, "samples", NULL, "weigh by number of samples, not by period"},
    {OPTION_WEIGHT, 0, "weight", "EXPRESSION", "weigh by SQL, as in \"field('count')\""},
    {OPTION_OFF_CPU, 0, "off-cpu", NULL, "weigh by the time that threads waited"},
    {OPTION_WALL, 0, "wall", NULL, "weigh by the time that they waited or ran"},
    {OPTION_ELAPSED, 0, "elapsed", NULL, "weigh by period over the threads that ran then"},
    {0, 0, NULL, NULL, "Shape:"},
    {OPTION_BY, 0, "by", "KEYS", "group, as in thread,dso or package or field:fd"},
    {OPTION_FILTER + FILTER_HIDE, 0, "hide", "PATTERN",
     "give these functions' cost to their callers"},
    {OPTION_FILTER + FILTER_HIDE_DSO, 0, "hide-dso", "PATTERN", "the same for those of these DSOs"},
    {OPTION_NO_KERNEL, 0, "no-kernel", NULL, "and for all of the kernel's"},
    {OPTION_FILTER + FILTER_ONLY, 0, "only", "PATTERN", "hide all functions but these"},
    {OPTION_FILTER + FILTER_ONLY_DSO, 0, "only-dso", "PATTERN", "or but those of these DSOs"},
    {OPTION_INVERTED, 0, "inverted", NULL, "tree: from the leaves up"},
    {OPTION_STEP, 0, "step", "TIME", "timeline: a slice's length, as in 100ms"},
    {OPTION_WAKERS, 0, "wakers", NULL, "waits: add who ended them"},
    {OPTION_LONGEST, 0, "longest", "N", "latency, waits: the N longest single ones"},
    {OPTION_RETURN, 0, "return", NULL, "probe: also the line for its return"},
    {0, 0, NULL, NULL, "Comparing:"},
    {FOR_BEFORE + OPTION_FILTER + FILTER_TIME, 0, "before-time", "RANGES",
     "--time for one side; likewise any filter, and -e"},
    {FOR_AFTER + OPTION_FILTER + FILTER_TIME, 0, "after-time", "RANGES",
     "the same for the other side"},
    {OPTION_BEFORE_REST, 0, "before-rest", NULL, "before is all that after leaves out"},
    {OPTION_ABSOLUTE, 0, "absolute", NULL, "a recording's mean cost, not shares"},
    {OPTION_FAIL_ABOVE, 0, "fail-above", "P%", "exit with 3 if a cost truly grew by more"},
    {OPTION_STRICT, 0, "strict", NULL, "and with 4 if the runs cannot tell"},
    {OPTION_IGNORE_DSO, 0, "ignore-dso", NULL, "match functions by name alone"},
    {0, 0, NULL, NULL, "Output:"},
    {OPTION_FORMAT, 0, "format", "FORMAT", "text, csv, json or markdown"},
    {OPTION_SQL, 0, "sql", NULL, "print the report's query instead of running it"},
    {OPTION_LIMIT, 'n', "limit", "N", "rows, or 0 for all; top and diff show 30 as text"},
    {OPTION_SORT, 's', "sort", "KEY", "self or total; latency, waits: a column, as in max"},
    {OPTION_MIN_PERCENT, 0, "min-percent", "P", "hide smaller rows; diff: test no smaller ones"},
    {OPTION_MAX_DEPTH, 0, "max-depth", "N", "hide deeper nodes"},
    {OPTION_SOURCE_DIR, 0, "source-dir", "DIR", "annotate, lines: where the source files are now"},
    {OPTION_WIDTH, 0, "width", "N", "fit text to N columns, not to the terminal"},
    {OPTION_OUTPUT, 'o', "output", "FILE", "the file to write, or - for stdout"},
};

const struct report *report_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(reports); i++)
        if (strcmp(name, reports[i]->name) == 0)
            return reports[i];
    return NULL;
}

const struct report *renderer_of(const struct report *report)
{
    return report->render ? report : report->ending ? &flamegraph_report : NULL;
}

void sided_command_init(struct sided_command *command)
{
    size_t count = 0;
    for (const struct option_spec *option = options; option < options + COUNT_OF(options);
         option++) {
        if (!option->value || !option_applies(option->id, TAKES_SELECTION | TAKES_HIDING))
            continue;
        for (int side = FOR_BEFORE; side <= FOR_AFTER; side += OPTION_COUNT, count++) {
            snprintf(command->names[count], sizeof *command->names, "%s-%s",
                     side == FOR_BEFORE ? "before" : "after", option->name);
            command->options[count] = (struct option_spec){
                side + option->id, 0, command->names[count], option->value, NULL};
        }
    }
    command->list = (struct option_list){.items = command->options, .count = count};
    command->spec = cpquery_command;
    command->spec.shared_options = &command->list;
}

bool option_applies(int option, unsigned takes)
{
    if (option >= OPTION_COUNT)
        return takes & TAKES_COMPARISON;
    return takes & (groups[option] ? groups[option] : TAKES_SELECTION);
}

bool option_is_beside_the_point(int option, const struct report *report)
{
    if (option == OPTION_WALL || option == OPTION_ELAPSED)
        return report->takes & TAKES_WAKERS || report->operand == OPERAND_SPANS;
    return report->operand == OPERAND_SPANS &&
           (option == OPTION_EVENT || option == OPTION_SAMPLES || option == OPTION_WEIGHT ||
            option == OPTION_OFF_CPU);
}

static void print_commands(void)
{
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        int width =
            printf("  %s %s", reports[i]->name, reports[i]->synopsis ? reports[i]->synopsis : "");
        printf("%*s %s\n", width < SUMMARY_COLUMN ? SUMMARY_COLUMN - width : 0, "",
               reports[i]->summary);
    }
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
        } else if (option_applies(option->id, report->takes) &&
                   !option_is_beside_the_point(option->id, report)) {
            if (heading)
                option_print(heading);
            heading = NULL;
            option_print(option);
        }
    }
    printf("\nSee cpquery(1).\n");
    return true;
}

const struct command_spec cpquery_command = {
    .name = "cpquery",
    .usage = "Usage: cpquery DB COMMAND [options]\n"
             "Answers questions about a database that cpexport made.\n"
             "\n"
             "Commands:\n",
    .print_commands = print_commands,
    .print_own_help = print_help_of_report,
    .notes = "cpquery COMMAND --help explains the options that a command takes.\n"
             "Exit status: 0 done, 1 failed, 2 wrong usage, 3 a regression, 4 inconclusive.\n"
             "See cpquery(1).\n",
    .options = options,
    .option_count = COUNT_OF(options),
};
