#include "cli/query_arguments.h"

#include "cli/terminal.h"
#include "naming/event_names.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    DEFAULT_TESTED_PERCENT = 1,
    MOST_GROWTH = 100000, // percent
    LEAST_WIDTH = 20,
    MOST_WIDTH = 10000,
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
    if (report->operand == OPERAND_SPANS)
        return WEIGH_SPANS;
    if (values[OPTION_ELAPSED] &&
        (values[OPTION_WALL] || values[OPTION_OFF_CPU] || values[OPTION_SAMPLES]))
        REFUSE("--elapsed goes with none of --samples, --off-cpu and --wall; choose one");
    if (values[OPTION_WALL] && values[OPTION_OFF_CPU])
        REFUSE("--wall includes --off-cpu; choose one");
    if (values[OPTION_WALL])
        return WEIGH_WALL;
    if (values[OPTION_OFF_CPU] || report->takes & TAKES_WAKERS)
        return WEIGH_OFF_CPU;
    if (values[OPTION_FILTER + FILTER_STATE])
        REFUSE("--state needs --off-cpu or --wall");
    return values[OPTION_ELAPSED] ? WEIGH_ELAPSED : WEIGH_EVENT;
}

// `values` has each option's text, or NULL.
static void read_selection(struct selection_options *selection,
                           const struct report_request *request, const char *const *values)
{
    selection->items_for = request->report->needs_single_items ? request->report->name : NULL;
    selection->compares = request->report->compares;
    selection->event = values[OPTION_EVENT];
    selection->by_samples = values[OPTION_SAMPLES];
    selection->weight = values[OPTION_WEIGHT];
    if (selection->weight && selection->by_samples)
        REFUSE("--samples and --weight are two ways to weigh; choose one");
    selection->weighing = choose_weighing(request->report, values);
    selection->spans = request->report->operand == OPERAND_SPANS ? request->name : NULL;
    selection->is_printed = values[OPTION_SQL];
    selection->keys = values[OPTION_BY];
    unsigned takes = request->report->takes; // one that takes keys both ways draws them as frames
    selection->keys_are_frames =
        takes & TAKES_KEYS_AS_FRAMES && (!(takes & TAKES_KEYS) || values[OPTION_OUTPUT]);
    selection->hides_kernel = values[OPTION_NO_KERNEL];
    selection->is_inverted = values[OPTION_INVERTED];
    selection->start = request->report->operand == OPERAND_START ? request->name : NULL;
}

// Ends a name where `end` is, without the blanks around it.
static char *cut_name(char *name, char *end)
{
    while (end > name && end[-1] == ' ')
        end--;
    *end = '\0';
    return name + strspn(name, " ");
}

// Takes A,B apart in the program's argument, and also a group as perf takes it: {A,B}:S.
static void split_events(struct query_arguments *arguments)
{
    char *list = (char *)arguments->selection.event;
    if (!list || !list[event_name_length(list)])
        return;
    const struct report *report = arguments->request.report;
    if (!report->pairs_events)
        REFUSE("%s takes one event; top takes two", report->name);
    if (arguments->selection.weighing != WEIGH_EVENT)
        REFUSE("two events go with none of --off-cpu, --wall and --elapsed");
    char *brace = *list == '{' ? strrchr(list, '}') : NULL;
    list = cut_name(list + !!brace, brace ? brace : strchr(list, '\0'));
    char *comma = list + event_name_length(list), *other = comma + (*comma == ',');
    other += strspn(other, " ");
    if (comma == list || !*other || other[event_name_length(other)])
        REFUSE("--event needs one event, or two as in cycles,instructions");
    arguments->selection.event = cut_name(list, comma);
    arguments->other_event = other;
}

// A side has the common values, and its own in their place.
static void read_sides(struct query_arguments *arguments, const char *const *values)
{
    const char *const *times = &values[OPTION_FILTER + FILTER_TIME];
    bool has_own = false;
    for (int side = FOR_BEFORE; side <= FOR_AFTER; side += OPTION_COUNT) {
        const char *own[OPTION_COUNT];
        for (int id = 0; id < OPTION_COUNT; id++) {
            own[id] = values[side + id] ? values[side + id] : values[id];
            has_own |=
                side == FOR_AFTER && id != OPTION_EVENT && id != OPTION_WEIGHT && values[side + id];
        }
        read_selection(side == FOR_BEFORE ? &arguments->selection : &arguments->after,
                       &arguments->request, own);
    }
    arguments->is_before_rest = values[OPTION_BEFORE_REST];
    for (int id = OPTION_FILTER; arguments->is_before_rest && id < OPTION_FILTER + FILTER_COUNT;
         id++)
        if (values[FOR_BEFORE + id])
            REFUSE("--before-rest says what the before side is; give other filters for both sides");
    if (arguments->is_before_rest && !has_own)
        REFUSE("--before-rest needs a filter for the after side, as in --after-host web3");
    if (*times && (times[FOR_BEFORE] || (times[FOR_AFTER] && !arguments->is_before_rest)))
        REFUSE("--time is for both sides; use it, or --before-time and --after-time");
}

static void read_values(struct query_arguments *arguments, const char *const *values)
{
    const struct command_spec *spec = &cpquery_command;
    struct report_request *request = &arguments->request;
    arguments->output = values[OPTION_OUTPUT];
    request->source_dir = values[OPTION_SOURCE_DIR];
    read_sides(arguments, values);
    split_events(arguments);
    request->step = values[OPTION_STEP];
    request->probes_return = values[OPTION_RETURN];
    request->shows_wakers = values[OPTION_WAKERS];
    const char *value;
    if ((value = values[OPTION_FORMAT]))
        request->format = parse_format(spec, value);
    request->order = values[OPTION_SORT];
    if (request->order && request->report->takes & TAKES_SORT)
        request->sort_by_total = parse_sort(request->order);
    if ((value = values[OPTION_LONGEST])) {
        request->longest = options_number(spec, "--longest", value, 1, INT32_MAX);
        if (request->order || values[OPTION_LIMIT])
            REFUSE("--longest says which rows come, and how many; leave out --sort and --limit");
    }
    if ((value = values[OPTION_WIDTH]))
        arguments->width = options_number(spec, "--width", value, LEAST_WIDTH, MOST_WIDTH);
    if ((value = values[OPTION_MAX_DEPTH]))
        request->max_depth = options_number(spec, "--max-depth", value, 0, INT32_MAX);
    value = values[OPTION_MIN_PERCENT];
    request->min_percent = value ? parse_percent("--min-percent", value, 100)
                           : request->report->takes & TAKES_GATE ? DEFAULT_TESTED_PERCENT
                                                                 : request->report->min_percent;
    arguments->selection.least_percent = request->min_percent;
    arguments->selection.most_depth = request->max_depth;
    request->is_gate = values[OPTION_FAIL_ABOVE];
    request->is_absolute = values[OPTION_ABSOLUTE] || request->is_gate;
    request->ignores_dso = values[OPTION_IGNORE_DSO];
    arguments->is_strict = values[OPTION_STRICT];
    if (arguments->is_strict && !request->is_gate)
        REFUSE("--strict needs --fail-above");
    if (request->is_gate)
        request->allowed_growth =
            parse_percent("--fail-above", values[OPTION_FAIL_ABOVE], MOST_GROWTH);
    if (value && request->report->takes & TAKES_GATE && !request->is_absolute)
        REFUSE("diff does not take --min-percent without --absolute or --fail-above");

    if ((value = values[OPTION_LIMIT])) {
        request->limit = options_number(spec, "--limit", value, 0, INT32_MAX);
    } else if (format_is_for_people(request->format) && request->report->text_rows &&
               !request->longest) {
        request->limit = request->report->text_rows;
        request->has_default_limit = true;
    }
    if (values[OPTION_SQL])
        request->format = FORMAT_SQL;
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
    if (count < expected && report->operand != OPERAND_START && report->operand != OPERAND_SPANS &&
        report->operand != OPERAND_QUERY)
        REFUSE("%s needs %s", report->name,
               report->operand == OPERAND_DATABASE ? "a second database" : "a function's name");
    if (count > expected)
        REFUSE("unexpected argument '%s'%s", operands[expected],
               report->operand == OPERAND_QUERY ? "; put the whole query in quotes" : "");
    return report;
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

static void check_options(const struct report *report, const struct option_list *sided,
                          const char *const *values)
{
    const char *output = values[OPTION_OUTPUT];
    bool renders = renderer_of(report) && (output || !report->run);
    const char *suffix = renders && report->run ? " -o" : "";
    unsigned takes = report->takes & (renders ? ~(unsigned)TAKES_ONLY_FOR_ROWS : ~0U);
    size_t count = cpquery_command.option_count;
    for (size_t i = 0; i < count + sided->count; i++) {
        const struct option_spec *option =
            i < count ? &cpquery_command.options[i] : &sided->items[i - count];
        if (option->name && values[option->id] &&
            (!option_applies(option->id, takes) || option_is_beside_the_point(option->id, report)))
            REFUSE("%s%s does not take --%s", report->name, suffix, option->name);
    }
    if (renders && !(output && *output))
        REFUSE("%s%s needs a file to write: -o FILE", report->name, suffix);
    if (renders && report->ending)
        check_ending(report, output);
}

// Taking the last of two would silently drop samples that the user asked for.
static void refuse_repeat(int id)
{
    if (id < OPTION_FILTER + FILTER_LABEL)
        REFUSE("a filter is given twice; write its values as one list, and choose one event");
    if (id == OPTION_WEIGHT)
        REFUSE("--weight is given twice; write one expression");
    if (id == OPTION_BY)
        REFUSE("--by is given twice; write its keys as one list, as in --by process,function");
}

// A query that starts with a comment would pass for an option. It loses the comment instead.
static void skip_leading_comments(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        size_t name = strcspn(argv[i], "= \r\n");
        bool has_value = name > strlen("--") && argv[i][name] == '=';
        if (has_prefix(argv[i], "--") && !has_value && strchr(argv[i], '\n'))
            argv[i] = strchr(argv[i], '\n');
    }
}

static void add_filter(struct selection_options *selection, enum filter_kind kind,
                       const char *value)
{
    size_t count = 0;
    while (selection->filters[count].value)
        count++;
    if (count == MOST_FILTERS)
        REFUSE("takes at most %d filters", MOST_FILTERS);
    selection->filters[count] = (struct filter){kind, value};
}

struct query_arguments query_arguments_parse(int argc, char **argv)
{
    skip_leading_comments(argc, argv);
    struct query_arguments arguments = {0};
    struct sided_command command;
    sided_command_init(&command);
    const char *values[ALL_OPTION_COUNT] = {0}, *value;
    for (int id; (id = options_next(&command.spec, argc, argv, &value));) {
        int common = id % OPTION_COUNT, side = id - common;
        if (values[id])
            refuse_repeat(common);
        values[id] = value ? value : "";
        if (common < OPTION_FILTER || common >= OPTION_FILTER + FILTER_COUNT)
            continue;
        if (side != FOR_AFTER)
            add_filter(&arguments.selection, common - OPTION_FILTER, value);
        if (side != FOR_BEFORE)
            add_filter(&arguments.after, common - OPTION_FILTER, value);
    }
    char **operands = argv + optind;
    const struct report *report = find_report(operands, argc - optind);
    check_options(report, &command.list, values);

    bool compares = report->operand == OPERAND_DATABASE;
    arguments.database = operands[0];
    arguments.after_database = compares ? operands[2] : NULL;
    arguments.request = (struct report_request){.report = report};
    if (report->operand == OPERAND_QUERY)
        arguments.request.query = operands[2];
    else if (!compares)
        arguments.request.name = operands[2];
    read_values(&arguments, values);
    return arguments;
}
