#include "query/select/expressions.h"

#include "cpstack/user_sql.h"
#include "query/select/fields.h"
#include "store/sql_text.h"
#include "store/views.h"

#define OF_WAIT(column) "(SELECT " column " FROM waits WHERE id = -item.id)"
#define OF_SPAN(column) "(SELECT " column " FROM spans WHERE id = item.span_id)"
#define OF_EVENT(column)                                                                          \
    "coalesce((SELECT " column " FROM samples CROSS JOIN event_info ON event_info.id = evsel_id " \
    "CROSS JOIN selected_events ON selected_events.id = evsel_id WHERE samples.id = item.id), "   \
    "'" OFF_CPU_EVENT "')"
#define OF_LEAF(column)                                                                        \
    "(SELECT " column " FROM symbols CROSS JOIN dsos ON dsos.id = dso_id WHERE symbols.id = "  \
    "iif(item.call_path_id, (SELECT symbol_id FROM call_paths WHERE id = item.call_path_id), " \
    "item.symbol_id))"
#define LEAF (READS(ITEM_PATH) | READS(ITEM_SYMBOL))

enum {
    WAITS = 1,
    SPANS = 2,
};

static const struct column {
    const char *name;
    const char *key; // that gives the rest; or NULL
    const char *sql;
    unsigned reads;
    unsigned only_of; // the items that have it, if `sampled` does not
} columns[] = {
    {"id", .sql = "item.id", READS(ITEM_ID)},
    {"recording_id", .sql = RECORDING_OF_ITEM, READS(ITEM_MACHINE)},
    {"host", .key = "host"},
    {"event", .sql = OF_EVENT("bare_name"), READS(ITEM_ID)},
    {"full_event", .sql = OF_EVENT("name"), READS(ITEM_ID)},
    {"time", .sql = "item.time", READS(ITEM_TIME)},
    {"seconds",
     .sql = "(nullif(item.time, -1) - (SELECT start_time FROM recordings WHERE id "
            "= " RECORDING_OF_ITEM ")) / 1e9",
     READS(ITEM_TIME) | READS(ITEM_MACHINE)},
    {"pid", .key = "pid"},
    {"tid", .key = "tid"},
    {"process", .key = "process"},
    {"thread", .key = "thread"},
    {"cpu", .sql = "item.cpu", READS(ITEM_CPU)},
    {"period", .sql = "item.period", READS(ITEM_PERIOD) | READS(ITEM_ID)}, // and not a stack's sum
    {"call_path_id", .sql = "item.call_path_id", READS(ITEM_PATH)},
    {"function", .sql = OF_LEAF("name"), LEAF},
    {"dso", .sql = OF_LEAF("short_name"), LEAF},

    {"thread_id", .sql = "item.thread_id", READS(ITEM_THREAD), WAITS | SPANS},
    {"comm_id", .sql = "item.comm_id", READS(ITEM_COMM), WAITS | SPANS},
    {"thread_name", .key = "thread", .only_of = WAITS | SPANS},
    {"state", .key = "state", .only_of = WAITS | SPANS},
    {"sample_id", .sql = SAMPLE_OF("item.id"), READS(ITEM_ID), WAITS},
    // These are of the whole wait, which --time may have clipped.
    {"start_time", .sql = "coalesce(" OF_WAIT("start_time") ", item.time)",
     READS(ITEM_ID) | READS(ITEM_TIME), WAITS | SPANS},
    {"end_time", .sql = "coalesce(" OF_WAIT("end_time") ", item.time + item.duration)",
     READS(ITEM_ID) | READS(ITEM_TIME) | READS(ITEM_DURATION), WAITS | SPANS},
    {"duration", .sql = "coalesce(" OF_WAIT("end_time - start_time") ", item.duration)",
     READS(ITEM_ID) | READS(ITEM_DURATION), WAITS | SPANS},
    {"ready_time", .sql = OF_WAIT("ready_time"), READS(ITEM_ID), WAITS},
    {"open", .sql = "coalesce(" OF_WAIT("open") ", 0)", READS(ITEM_ID), WAITS},
    {"waker_sample_id", .sql = OF_WAIT("waker_sample_id"), READS(ITEM_ID), WAITS},
    {"by_interrupt", .sql = OF_WAIT("by_interrupt"), READS(ITEM_ID), WAITS},

    // Spans are always single items, so these need not say what they read.
    {"kind", .sql = "item.kind", .only_of = SPANS},
    {"name", .sql = "item.name", .only_of = SPANS},
    {"result", .sql = "item.result", .only_of = SPANS},
    {"open", .sql = OF_SPAN("open"), .only_of = SPANS},
    {"start_sample_id", .sql = OF_SPAN("start_sample_id"), .only_of = SPANS},
    {"end_sample_id", .sql = OF_SPAN("end_sample_id"), .only_of = SPANS},
};

static const char *first_condition(const struct selection_options *options)
{
    for (const struct filter *filter = options->filters; filter->value; filter++)
        if (filter->kind == FILTER_WHERE)
            return filter->value;
    return options->without ? first_condition(options->without) : NULL;
}

bool expressions_enable(struct store *store, const struct selection_options *options,
                        struct error *err)
{
    bool has_condition = first_condition(options);
    return !(has_condition || options->weight) ||
           user_sql_enable_within(store,
                                  !options->weight ? "--where"
                                  : has_condition  ? "--where or --weight"
                                                   : "--weight",
                                  err);
}

static bool calls_stack_function(const char *typed)
{
    for (const char *at = typed; at && *at; at = sql_token_end(at))
        if (strncasecmp(at + (*at == '"'), "stack_", strlen("stack_")) == 0)
            return true;
    return false;
}

bool expressions_call_stack_functions(const struct selection_options *options)
{
    for (const struct filter *filter = options->filters; filter->value; filter++)
        if (filter->kind == FILTER_WHERE && calls_stack_function(filter->value))
            return true;
    return calls_stack_function(options->weight) ||
           (options->without && expressions_call_stack_functions(options->without));
}

static unsigned column_reads(const struct column *column)
{
    return column->key ? key_named(column->key)->reads : column->reads;
}

unsigned expression_reads(const char *typed)
{
    // Chance is to strike each item, and not each stack.
    unsigned reads = sql_names(typed, "field") || sql_names(typed, "random") ? READS(ITEM_ID) : 0;
    for (const struct column *column = columns; column < columns + COUNT_OF(columns); column++)
        reads |= sql_names(typed, column->name) ? column_reads(column) : 0;
    return reads;
}

struct expression {
    const struct selection *selection;
    const char *option;
    struct text sql; // the user's, on one line and without field()
    struct error *err;
};

static bool is_of_waits(const struct expression *expression)
{
    return expression->selection->options.weighing == WEIGH_OFF_CPU;
}

static bool is_of_spans(const struct expression *expression)
{
    return expression->selection->options.weighing == WEIGH_SPANS;
}

static const char *row_name(const struct expression *expression)
{
    return is_of_waits(expression)   ? "waits_view"
           : is_of_spans(expression) ? "spans_view"
                                     : "sampled";
}

// `at` is past "field(". Gives what follows the call, or NULL. The row goes by its name, so that in
// a subquery on `sampled` the field is that of the subquery's row.
static const char *take_field(struct expression *expression, const char *at)
{
    const char *quote = sql_skip_blanks(at), *end = sql_token_end(quote);
    const char *bracket = end && (*quote == '\'' || *quote == '"') ? sql_skip_blanks(end) : "";
    if (*bracket != ')') {
        error_set(expression->err, ERROR_USAGE,
                  "%s: field needs a name in quotes, as in field('count')", expression->option);
        return NULL;
    }
    struct text name = {0};
    for (at = quote + 1; at < end - 1; at += 1 + (*at == *quote))
        text_append(&name, at, 1);
    const char *sample = is_of_waits(expression)              ? "waits_view.sample_id"
                         : is_of_spans(expression)            ? "spans_view.start_sample_id"
                         : weighs_time(expression->selection) ? SAMPLE_OF("sampled.id")
                                                              : "sampled.id";
    bool ok = field_require(&expression->selection->store, text_string(&name), expression->err);
    append_field(&expression->sql, "value", sample, text_string(&name));
    expression->sql.failed |= name.failed;
    text_deinit(&name);
    return ok ? bracket + 1 : NULL;
}

// What has no semicolon, and closes only its own brackets, quotes and comments, stays in its place.
static bool read_typed(struct expression *expression, const char *typed)
{
    int depth = 0;
    for (const char *at = sql_skip_blanks(typed), *end; *at; at = sql_skip_blanks(end)) {
        if (!(end = sql_token_end(at)))
            return FAIL(expression->err, ERROR_USAGE, "%s does not close a quote or a comment: %s",
                        expression->option, at);
        const char *next = sql_skip_blanks(end);
        if (*at == ';' && !*next)
            break;
        depth += (*at == '(') - (*at == ')');
        if (*at == ';' || depth < 0)
            return FAIL(expression->err, ERROR_USAGE, "%s must be one expression, but goes on: %s",
                        expression->option, at);
        if (*next != '(' || !sql_token_is(at, end, "field"))
            text_append(&expression->sql, at, (size_t)(end - at));
        else if (!(end = take_field(expression, next + 1)))
            return false;
        text_append_string(&expression->sql, sql_skip_blanks(end) > end ? " " : "");
    }
    if (!expression->sql.length && !expression->sql.failed)
        return FAIL(expression->err, ERROR_USAGE, "%s is empty", expression->option);
    return !depth || FAIL(expression->err, ERROR_USAGE, "%s does not close a bracket: %s",
                          expression->option, typed);
}

// Appends the columns that are named, and gives the fields that they read.
static unsigned append_columns(const struct expression *expression, bool are_null, struct text *sql)
{
    unsigned reads = 0;
    unsigned items = weighs_time(expression->selection) ? WAITS
                     : is_of_spans(expression)          ? SPANS
                                                        : 0;
    text_append_string(sql, "(SELECT ");
    size_t start = sql->length;
    for (const struct column *column = columns; column < columns + COUNT_OF(columns); column++) {
        if ((column->only_of && !(column->only_of & items)) ||
            !sql_names(text_string(&expression->sql), column->name))
            continue;
        // Only among samples does a wait keep the sign that tells it from them.
        const char *value = are_null                                       ? "NULL"
                            : column == columns && is_of_waits(expression) ? "abs(item.id)"
                            : column == columns && items == SPANS          ? "item.span_id"
                            : column->key ? key_named(column->key)->sql
                                          : column->sql;
        text_format(sql, "%s%s AS %s", sql->length > start ? ", " : "", value, column->name);
        reads |= column_reads(column);
    }
    text_append_string(sql, sql->length > start ? "" : "NULL");
    return reads;
}

// Alone, it can name nothing of the report's query. In a WHERE, it can be no aggregate.
static bool check_alone(const struct expression *expression)
{
    struct text sql = {.failed = expression->sql.failed};
    text_append_string(&sql, "SELECT 1 FROM ");
    append_columns(expression, true, &sql);
    text_format(&sql, ") AS %s WHERE (%s)", row_name(expression), text_string(&expression->sql));
    struct rows rows = sql.failed
                           ? (struct rows){.failed = !fail_no_memory(expression->err)}
                           : user_sql_start(&expression->selection->store, expression->option,
                                            text_string(&sql), expression->err);
    text_deinit(&sql);
    if (rows.failed)
        return false;
    rows.failed = sqlite3_bind_parameter_count(rows.statement) &&
                  !FAIL(rows.err, ERROR_USAGE, "%s has a parameter, which nothing fills in",
                        expression->option);
    return rows_finish(&rows);
}

static void append_on_item(const struct expression *expression, struct text *sql)
{
    const char *own = text_string(&expression->sql);
    text_append_string(sql, "(");
    store_append_views(own, sql);
    text_format(sql, "SELECT (%s)\n        FROM ", own);
    unsigned reads = append_columns(expression, false, sql);
    const char *comma = " FROM (SELECT ";
    if (is_of_spans(expression)) {
        text_format(sql, "%sspan_id, kind, name, result", comma);
        comma = ", ";
    }
    for (enum item_field field = 0; field < ITEM_FIELD_COUNT; field++) {
        if (reads & READS(field)) {
            text_format(sql, "%s%s", comma, item_columns[field].name);
            comma = ", ";
        }
    }
    text_format(sql, "%s) AS %s)", *comma == ',' ? ") AS item" : "", row_name(expression));
}

bool append_expression(const struct selection *selection, const char *option, const char *typed,
                       struct text *sql, struct error *err)
{
    struct expression expression = {.selection = selection, .option = option, .err = err};
    bool ok = read_typed(&expression, typed) && check_alone(&expression);
    if (ok)
        append_on_item(&expression, sql);
    text_deinit(&expression.sql);
    return ok;
}
