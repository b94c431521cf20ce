#include "fleet/pull.h"

#include "base/embed.h"
#include "fleet/pulled_tree.h"
#include "merge/events.h"
#include "sqlite/database.h"

#include <sys/stat.h>
#include <unistd.h>

EMBED_FILE(fleet_sums_sql, "sql/clickhouse/sums.sql");

enum {
    MOST_RECORDING_COLUMNS = 32,
};

struct request {
    struct server *server;
    const struct fleet_filters *filters;
    struct database_options output;
    struct pull_outcome *outcome;
};

struct pull {
    struct row_sink *sink;
    struct choice choice;
    struct merged_events events; // in the order of the choice's
    struct pulled_tree tree;
    struct tallies sums; // by event id and stack number
    int64_t last_label_id, last_diagnostic_id;
};

static bool write_lists(struct pull *pull, struct chosen_recording *recording, struct error *err)
{
    struct cell id = integer_cell(recording->id);
    bool ok = true;
    for (uint64_t left = recording->label_count; ok && left; left--) {
        const char *key = take_string(&recording->labels), *value = take_string(&recording->labels);
        int64_t row_id = ++pull->last_label_id;
        ok = WRITE_ROW(pull->sink, TABLE_RECORDING_LABELS, err, integer_cell(row_id), id,
                       string_cell(key), string_cell(value));
    }
    for (uint64_t left = recording->diagnostic_count; ok && left; left--) {
        struct reply_row *row = &recording->diagnostics;
        const char *kind = take_string(row), *subject = take_string(row);
        int64_t count = (int64_t)cursor_u64(&row->bytes), row_id = ++pull->last_diagnostic_id;
        const char *message = take_string(row);
        ok = WRITE_ROW(pull->sink, TABLE_DIAGNOSTICS, err, integer_cell(row_id), string_cell(kind),
                       string_cell(subject), integer_cell(count), string_cell(message), id);
    }
    return ok;
}

// It has no calls or instructions, and only its host as a machine.
static bool write_recording(void *context, struct chosen_recording *recording, struct error *err)
{
    struct pull *pull = context;
    const struct cell *fact = recording->facts;
    struct cell cells[] = {integer_cell(recording->id),
                           fact[FACT_HOSTNAME],
                           fact[FACT_OS_RELEASE],
                           fact[FACT_ARCH],
                           fact[FACT_PERF_VERSION],
                           fact[FACT_COMMAND_LINE],
                           fact[FACT_EXPORT_OPTIONS],
                           fact[FACT_FIRST_TIME],
                           fact[FACT_LAST_TIME],
                           fact[FACT_WALL_CLOCK_OFFSET],
                           fact[FACT_LOST_SAMPLES],
                           fact[FACT_COMPLETE],
                           fact[FACT_HAS_LINES],
                           fact[FACT_HAS_INLINES],
                           integer_cell(false),
                           fact[FACT_DEMANGLED],
                           fact[FACT_MAX_STACK],
                           fact[FACT_NAME],
                           integer_cell(recording->recorded_at),
                           string_cell(recording->fingerprint),
                           integer_cell(false),
                           [MOST_RECORDING_COLUMNS - 1] = {0}};
    return write_cells(pull->sink, TABLE_RECORDINGS, cells,
                       table_describe(TABLE_RECORDINGS)->column_count, err) &&
           WRITE_ROW(pull->sink, TABLE_MACHINES, err, cells[0], integer_cell(-1),
                     string_cell("")) &&
           WRITE_ROW(pull->sink, TABLE_MACHINE_INFO, err, cells[0], cells[0]) &&
           write_lists(pull, recording, err);
}

static bool write_events(struct pull *pull, struct error *err)
{
    struct merged_events *events = &pull->events;
    vector_each (chosen, &pull->choice.events) {
        struct merged_event event = {
            .name = chosen->name, .unit = chosen->unit, .position = (int64_t)events->list.count};
        if (!vector_push(&events->list, event))
            return fail_no_memory(err);
    }
    int64_t id = 0, position = 0;
    vector_each (part, &pull->choice.parts) {
        struct merged_event *event = &events->list.items[part->event];
        merged_event_add_recording(event, part->recording_id, (int64_t)part->frequency,
                                   (int64_t)part->interval);
        cost_add(&event->cost, part->cost);
        position = id++ && part[-1].recording_id == part->recording_id ? position + 1 : 0;
        if (!WRITE_ROW(pull->sink, TABLE_RECORDING_EVENTS, err, integer_cell(id),
                       integer_cell(part->recording_id), integer_cell(part->event + 1),
                       optional_integer_cell(part->frequency, part->frequency),
                       optional_integer_cell(part->interval, part->interval),
                       integer_cell(part->cost.samples), integer_cell(part->cost.period),
                       integer_cell(position)))
            return false;
    }
    return merged_events_write(events, err);
}

// Each event's cost is counted down, and must end at nothing.
static bool take_sum(void *context, struct reply_row *row, struct error *err)
{
    struct pull *pull = context;
    uint32_t stack = tuple_number(&pull->tree.stack_keys, take_key(row).words);
    const char *name = take_string(row), *unit = take_string(row);
    int64_t event = choice_find_event(&pull->choice, name, unit);
    struct cost cost = {.samples = cursor_u64(&row->bytes)};
    cost.period = cursor_u64(&row->bytes);
    if (event < 0)
        return server_fail_incomplete(pull->choice.server, ALL_SUMS, err);
    cost_add(&pull->events.list.items[event].cost, (struct cost){-cost.samples, -cost.period});
    return (stack &&
            vector_push(&pull->sums.list, (struct tally){(uint32_t)event + 1, stack, cost})) ||
           fail_no_memory(err);
}

static bool fetch_sums(struct pull *pull, struct error *err)
{
    struct choice *choice = &pull->choice;
    if (!server_select(choice->server,
                       statement_expand(&choice->sql, fleet_sums_sql, choice->values),
                       &choice->contents, ROW_READER("kss88", take_sum, pull), err))
        return false;
    vector_each (event, &pull->events.list)
        if (event->cost.samples || event->cost.period)
            return server_fail_incomplete(choice->server, ALL_SUMS, err);
    return pull->sums.list.count ||
           FAIL(err, ERROR_INPUT, "%s: the selected processes have no samples of that event",
                choice->server->url);
}

static bool write_tree(struct pull *pull, struct pull_outcome *outcome, struct error *err)
{
    *outcome = (struct pull_outcome){.recordings = pull->choice.count,
                                     .stacks = tuple_count(&pull->tree.stack_keys)};
    vector_each (sum, &pull->sums.list) {
        outcome->samples += sum->cost.samples;
        if (!pulled_tree_count(&pull->tree, sum->series, sum->subject, sum->cost, err))
            return false;
    }
    struct workers *workers = workers_create(2, err);
    bool ok =
        workers && merged_tree_write(&pull->tree.tree, workers, &(struct export_outcome){0}, err);
    if (workers)
        workers_destroy(workers);
    return ok;
}

static bool check_choice(const struct choice *choice, struct error *err)
{
    if (choice->other_options)
        return FAIL(err, ERROR_INPUT,
                    "%s, so their stacks cannot be added; select some with --since, --host or "
                    "--label",
                    choice->other_options);
    return choice_has_samples(choice, err);
}

static bool try_pull(void *context, struct error *err)
{
    struct request *request = context;
    struct database *database = database_create(&request->output, err);
    if (!database)
        return false;
    struct pull pull = {.sink = database_sink(database),
                        .choice = {.server = request->server,
                                   .filters = request->filters,
                                   .visit = write_recording,
                                   .context = &pull},
                        .events.sink = database_sink(database)};
    bool ok = pulled_tree_init(&pull.tree, request->server, pull.sink, err) &&
              choice_read(&pull.choice, err) && check_choice(&pull.choice, err) &&
              (!request->filters->processes || choice_count_parts(&pull.choice, "0", "0", err)) &&
              write_events(&pull, err) && fetch_sums(&pull, err) &&
              pulled_tree_fetch(&pull.tree, err) && write_tree(&pull, request->outcome, err) &&
              database_commit(database, err);
    choice_deinit(&pull.choice);
    merged_events_deinit(&pull.events);
    pulled_tree_deinit(&pull.tree);
    tallies_deinit(&pull.sums);
    database_destroy(database);
    return ok;
}

bool fleet_pull(struct server *server, const struct fleet_filters *filters, const char *path,
                bool replace, struct pull_outcome *outcome, struct error *err)
{
    struct request request = {
        server,
        filters,
        {.path = path, .replace = replace, .mode = DEFFILEMODE, .group = getegid()},
        outcome};
    return server_retry(server, try_pull, &request, err);
}
