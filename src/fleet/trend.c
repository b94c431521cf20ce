#include "fleet/trend.h"

#include "base/embed.h"
#include "fleet/same_function.h"

#include <time.h>

EMBED_FILE(fleet_in_function_sql, "sql/clickhouse/in_function.sql");

#define LABEL_PREFIX "label:"

#define COLUMNS                                                                      \
    "value, recordings, samples, period, self_samples, self_period, total_samples, " \
    "total_period"
// Values that are numbers, such as releases, are in their order.
#define QUERY                                                                                      \
    "SELECT value AS \"%w\", recordings, round(100.0 * self_period / period, 2) AS self_percent, " \
    "round(100.0 * total_period / period, 2) AS total_percent, self_samples, self_period, "        \
    "total_samples, total_period, samples, period FROM result "                                    \
    "ORDER BY CAST(value AS INTEGER), value"

struct group {
    const char *value; // NULL for recordings that have none
    uint64_t recordings;
    struct cost whole, self, total;
};

struct trend {
    const struct trend_request *request;
    struct fleet_selection selection;
    VECTOR(struct group) groups;
    struct hash_table by_value; // the pooled one
    VECTOR(uint32_t) group_of;  // by the recording's id, less one
};

static bool is_time(const char *key)
{
    return strcasecmp(key, "hour") == 0 || strcasecmp(key, "day") == 0;
}

static const char *label_of(const char *key)
{
    size_t length = strlen(LABEL_PREFIX);
    return strncasecmp(key, LABEL_PREFIX, length) == 0 && key[length] ? key + length : NULL;
}

static const char *find_label(struct selected_recording *recording, const char *wanted)
{
    for (uint64_t left = recording->label_count; left; left--) {
        const char *key = take_string(&recording->labels), *value = take_string(&recording->labels);
        if (strcmp(key, wanted) == 0)
            return value;
    }
    return NULL;
}

static bool place_recording(void *context, struct selected_recording *recording, struct error *err)
{
    struct trend *trend = context;
    const char *key = trend->request->key, *value = recording->row.hostname.bytes;
    char time[32];
    struct tm date;
    gmtime_r(&(time_t){recording->recorded_at}, &date);
    if (is_time(key)) {
        strftime(time, sizeof time, strcasecmp(key, "hour") == 0 ? "%FT%H:00Z" : "%F", &date);
        value = time;
    } else if (label_of(key)) {
        value = find_label(recording, label_of(key));
    }
    if (value && !(value = string_pool_intern(&trend->selection.strings, value)))
        return fail_no_memory(err);
    uint64_t number = hash_table_number(&trend->by_value, (uintptr_t)value);
    if (!number && vector_push(&trend->groups, (struct group){.value = value}) &&
        hash_table_add_number(&trend->by_value, (uintptr_t)value, trend->groups.count))
        number = trend->groups.count;
    return (number && vector_push(&trend->group_of, (uint32_t)number - 1)) || fail_no_memory(err);
}

static bool count_function(struct trend *trend, struct error *err)
{
    struct fleet_selection *selection = &trend->selection;
    struct statements *sql = &selection->sql;
    const char *function;
    if (!find_same_function(selection->server, sql, trend->request->function, &function, err))
        return false;
    const char *self =
        STATEMENT(sql, fleet_in_function_sql, {"function", function}, {"frames", "[frames[-1]]"});
    const char *total =
        STATEMENT(sql, fleet_in_function_sql, {"function", function}, {"frames", "frames"});
    fleet_selection_keep_first_event(selection);
    return total ? fleet_selection_count_parts(selection, self, total, err) : fail_no_memory(err);
}

static bool make_result(struct trend *trend, struct result *result, struct error *err)
{
    vector_each (part, &trend->selection.parts) {
        struct group *group = &trend->groups.items[trend->group_of.items[part->recording_id - 1]];
        if (part->event)
            continue;
        group->recordings++;
        cost_add(&group->whole, part->cost);
        cost_add(&group->self, part->self);
        cost_add(&group->total, part->total);
    }
    vector_each (group, &trend->groups) {
        struct cell cells[] = {string_cell(group->value),
                               integer_cell((int64_t)group->recordings),
                               integer_cell((int64_t)group->whole.samples),
                               integer_cell((int64_t)group->whole.period),
                               integer_cell((int64_t)group->self.samples),
                               integer_cell((int64_t)group->self.period),
                               integer_cell((int64_t)group->total.samples),
                               integer_cell((int64_t)group->total.period)};
        result->width = COUNT_OF(cells);
        if (group->whole.samples && !result_add(result, cells, err))
            return false;
    }
    return true;
}

static void remark_on_choice(struct fleet_selection *selection, const struct output *output)
{
    struct text others = {0};
    for (size_t i = 1; i < selection->events.count; i++)
        text_format(&others, "%s%s", i > 1 ? ", " : "", selection->events.items[i].name);
    if (others.length)
        output->note("showing %s; --event chooses another: %s", selection->events.items[0].name,
                     text_string(&others));
    if (selection->other_options)
        output->note("%s, which may change a function's cost", selection->other_options);
    text_deinit(&others);
}

static bool print_trend(struct trend *trend, struct error *err)
{
    const struct trend_request *request = trend->request;
    const struct text_column columns[] = {
        {request->key, request->key, STYLE_KEY},
        {"Recordings", "recordings", STYLE_COUNT},
        {"Self", "self_percent", STYLE_PERCENT},
        {"Samples", "self_samples", STYLE_COUNT},
        {"Total", "total_percent", STYLE_PERCENT},
        {"Samples", "total_samples", STYLE_COUNT},
        {0},
    };
    struct result result = {.columns = COLUMNS};
    char *query = sqlite3_mprintf(QUERY, request->key);
    remark_on_choice(&trend->selection, request->printing->output);
    bool ok = make_result(trend, &result, err) &&
              result_print(&result, query, columns, request->printing, err);
    sqlite3_free(query);
    result_deinit(&result);
    return ok;
}

static bool try_trend(void *context, struct error *err)
{
    const struct trend_request *request = context;
    struct trend trend = {.request = request,
                          .selection = {.server = request->server,
                                        .filters = request->filters,
                                        .visit = place_recording,
                                        .context = &trend}};
    bool ok = fleet_selection_read(&trend.selection, err) &&
              fleet_selection_has_samples(&trend.selection, err) && count_function(&trend, err) &&
              print_trend(&trend, err);
    fleet_selection_deinit(&trend.selection);
    vector_free(&trend.groups);
    hash_table_deinit(&trend.by_value);
    vector_free(&trend.group_of);
    return ok;
}

bool fleet_trend(struct trend_request *request, struct error *err)
{
    const char *key = request->key;
    if (!is_time(key) && !label_of(key) && strcasecmp(key, "host") != 0)
        return FAIL(err, ERROR_USAGE, "--by needs hour, day, host or label:KEY, not '%s'", key);
    return server_retry(request->server, try_trend, request, err);
}
