#include "fleet/pull.h"

#include "base/embed.h"
#include "fleet/pulled_tree.h"
#include "sqlite/database.h"

#include <sys/stat.h>
#include <unistd.h>

EMBED_FILE(fleet_sums_sql, "sql/clickhouse/sums.sql");

struct request {
    struct server *server;
    const struct fleet_filters *filters;
    struct database_options output;
    struct pull_outcome *outcome;
};

struct pull {
    struct fleet_selection selection;
    struct pulled_tree tree;       // its profile's events are in the order of the selection's
    struct tallies sums;           // by event id and stack number
    bool has_mended, has_unmended; // chains
};

static bool write_lists(struct pull *pull, struct selected_recording *recording, struct error *err)
{
    bool ok = true;
    for (uint64_t left = recording->label_count; ok && left; left--) {
        const char *key = take_string(&recording->labels), *value = take_string(&recording->labels);
        ok = write_label_row(&pull->tree.profile.rows, recording->id, key, value, err);
    }
    for (uint64_t left = recording->diagnostic_count; ok && left; left--) {
        struct reply_row *reply = &recording->diagnostics;
        diagnostic_row row = {.recording_id = integer_cell(recording->id)};
        row.kind = string_cell(take_string(reply));
        row.subject = string_cell(take_string(reply));
        row.count = integer_cell((int64_t)cursor_u64(&reply->bytes));
        row.message = string_cell(take_string(reply));
        ok = write_diagnostic_row(&pull->tree.profile.rows, row, err);
    }
    return ok;
}

// It has no calls or instructions, and only its host as a machine.
static bool write_recording(void *context, struct selected_recording *recording, struct error *err)
{
    struct pull *pull = context;
    recording_row row = recording->row;
    row.has_calls = row.has_instructions = integer_cell(false);
    bool is_mended = row.as_recorded.type != CELL_NULL && !row.as_recorded.integer;
    pull->has_mended |= is_mended;
    pull->has_unmended |= !is_mended;
    row.recorded_at = integer_cell(recording->recorded_at);
    row.fingerprint = string_cell(recording->fingerprint);
    return profile_recording(&pull->tree.profile, row, err) && write_lists(pull, recording, err);
}

static bool write_events(struct pull *pull, struct error *err)
{
    vector_each (chosen, &pull->selection.events) {
        struct written_event event = {.name = chosen->name,
                                      .unit = chosen->unit,
                                      .position = (int64_t)pull->tree.profile.rows.events.count};
        if (!add_event_row(&pull->tree.profile.rows, event, err))
            return false;
    }
    int64_t position = 0;
    vector_each (part, &pull->selection.parts) {
        bool is_next =
            part > pull->selection.parts.items && part[-1].recording_id == part->recording_id;
        position = is_next ? position + 1 : 0;
        event_part_row row = {.recording_id = integer_cell(part->recording_id),
                              .evsel_id = integer_cell(part->event + 1),
                              .sample_freq = nonzero_cell((int64_t)part->frequency),
                              .sample_period = nonzero_cell((int64_t)part->interval),
                              .samples = integer_cell((int64_t)part->cost.samples),
                              .period = integer_cell((int64_t)part->cost.period),
                              .position = integer_cell(position),
                              .thinned = part->thinned};
        if (!write_event_part(&pull->tree.profile.rows, row, err))
            return false;
    }
    return true;
}

static bool take_sum(void *context, struct reply_row *row, struct error *err)
{
    struct pull *pull = context;
    uint32_t stack = tuple_number(&pull->tree.stack_keys, take_key(row).words);
    const char *name = take_string(row), *unit = take_string(row);
    int64_t event = fleet_selection_find_event(&pull->selection, name, unit);
    struct cost cost = {.samples = cursor_u64(&row->bytes)};
    cost.period = cursor_u64(&row->bytes);
    if (event < 0)
        return server_fail_incomplete(pull->selection.server, ALL_SUMS, err);
    cost_add(&pull->selection.events.items[event].fetched, cost);
    return (stack &&
            vector_push(&pull->sums.list, (struct tally){(uint32_t)event + 1, stack, cost})) ||
           fail_no_memory(err);
}

static bool fetch_sums(struct pull *pull, struct error *err)
{
    struct fleet_selection *selection = &pull->selection;
    if (!fleet_selection_ask_sums(selection, fleet_sums_sql, ROW_READER("kss88", take_sum, pull),
                                  err))
        return false;
    for (size_t i = 0; i < selection->events.count; i++) {
        const event_part_row *whole = &pull->tree.profile.rows.events.items[i].whole;
        struct cost fetched = selection->events.items[i].fetched;
        if (fetched.samples != (uint64_t)whole->samples.integer ||
            fetched.period != (uint64_t)whole->period.integer) // the count names the recording
            return (selection->filters->processes ||
                    fleet_selection_count_parts(selection, "0", "0", err)) &&
                   server_fail_incomplete(selection->server, ALL_SUMS, err);
    }
    return pull->sums.list.count ||
           FAIL(err, ERROR_INPUT, "%s: the selected processes have no samples of that event",
                selection->server->url);
}

static bool write_tree(struct pull *pull, struct pull_outcome *outcome, struct error *err)
{
    *outcome = (struct pull_outcome){.recordings = pull->selection.count,
                                     .stacks = tuple_count(&pull->tree.stack_keys),
                                     .has_mixed_chains = pull->has_mended && pull->has_unmended};
    vector_each (sum, &pull->sums.list) {
        outcome->samples += sum->cost.samples;
        if (!pulled_tree_count(&pull->tree, sum->series, sum->subject, sum->cost, err))
            return false;
    }
    struct workers *workers = workers_create(2, err);
    bool ok = workers &&
              profile_writer_finish(&pull->tree.profile, workers, &(struct export_outcome){0}, err);
    if (workers)
        workers_destroy(workers);
    return ok;
}

static bool check_selection(const struct fleet_selection *selection, struct error *err)
{
    if (selection->other_options)
        return FAIL(err, ERROR_INPUT,
                    "%s, so their stacks cannot be added; select some with --since, --host or "
                    "--label",
                    selection->other_options);
    return fleet_selection_has_samples(selection, err);
}

static bool try_pull(void *context, struct error *err)
{
    struct request *request = context;
    struct database *database = database_create(&request->output, err);
    if (!database)
        return false;
    struct pull pull = {.selection = {.server = request->server,
                                      .filters = request->filters,
                                      .visit = write_recording,
                                      .context = &pull,
                                      .wants_details = true}};
    bool ok = pulled_tree_init(&pull.tree, request->server, database_sink(database), err) &&
              fleet_selection_read(&pull.selection, err) && check_selection(&pull.selection, err) &&
              (!request->filters->processes ||
               fleet_selection_count_parts(&pull.selection, "0", "0", err)) &&
              write_events(&pull, err) && fetch_sums(&pull, err) &&
              pulled_tree_fetch(&pull.tree, err) && write_tree(&pull, request->outcome, err) &&
              database_commit(database, err);
    fleet_selection_deinit(&pull.selection);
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
        {.path = path, .replace = replace, .mode = S_IRUSR | S_IWUSR, .group = getegid()},
        outcome};
    return server_retry(server, try_pull, &request, err);
}
