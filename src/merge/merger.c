#include "merge/merger.h"

#include "merge/copier.h"
#include "merge/events.h"
#include "merge/input_tree.h"
#include "store/contents.h"

struct merger {
    struct workers *workers;
    struct export_outcome *outcome;
    uint32_t input_count;
    bool has_samples, has_sums_alone; // of any input so far
    struct merged_recordings recordings;
    struct merged_events events;
    struct profile_writer profile;
    struct copier copiers[TABLE_COUNT];
};

struct merger *merger_create(struct row_sink *sink, const struct export_settings *given,
                             struct workers *workers, struct export_outcome *outcome,
                             struct error *err)
{
    struct merger *merger = malloc(sizeof *merger);
    if (!merger)
        return null_for_no_memory(err);
    *merger = (struct merger){
        .workers = workers,
        .outcome = outcome,
        .recordings = {.rows = &merger->profile.rows,
                       .given = given,
                       .remarks = &outcome->diagnostics},
        .events = {.rows = &merger->profile.rows, .remarks = &outcome->diagnostics},
    };
    for (size_t i = 0; i < copied_table_count; i++)
        merger->copiers[i] = (struct copier){
            .described = &copied_tables[i],
            .batch = {.sink = sink, .workers = workers, .table = copied_tables[i].table}};
    if (profile_writer_init(&merger->profile, sink, err))
        return merger;
    merger_destroy(merger);
    return NULL;
}

void merger_destroy(struct merger *merger)
{
    if (!merger)
        return;
    for (size_t i = 0; i < copied_table_count; i++) {
        row_batch_deinit(&merger->copiers[i].batch);
        hash_table_deinit(&merger->copiers[i].givers);
    }
    profile_writer_deinit(&merger->profile);
    merged_events_deinit(&merger->events);
    merged_recordings_deinit(&merger->recordings);
    free(merger);
}

// A report with a filter counts the samples anew, and would miss costs that have none.
static bool check_samples(struct merger *merger, const struct merge_input *input, struct error *err)
{
    int64_t has_samples;
    const struct store *store = input->store;
    if (!store_number(store, "SELECT 1 FROM samples WHERE id > 0", &has_samples, err) ||
        (has_samples && !store_check_samples(store, err)))
        return false;
    if (!store->has.samples && input->left_out)
        return FAIL(err, ERROR_INPUT,
                    "%s: shares some recordings with an earlier input, and has sums but no "
                    "samples, so those cannot be taken out",
                    store->path);
    merger->has_samples |= has_samples != 0;
    merger->has_sums_alone |= !store->has.samples;
    return !merger->has_samples || !merger->has_sums_alone ||
           FAIL(err, ERROR_INPUT,
                "%s: has %s, unlike an earlier input; a database with only some of its samples "
                "would give wrong reports",
                store->path, has_samples ? "samples" : "sums but no samples");
}

static bool copy_tables(struct merger *merger, struct merge_input *input, bool of_machines,
                        struct error *err)
{
    for (size_t i = 0; i < copied_table_count; i++)
        if (copied_tables[i].names_machines == of_machines &&
            !copier_copy(&merger->copiers[i], input, err))
            return false;
    return true;
}

// A warning names its recording. The notes of all recordings are summed.
static bool sum_diagnostics(struct merger *merger, const struct merge_input *input,
                            struct error *err)
{
    struct rows rows =
        rows_format(input->store, err,
                    "SELECT recording_id, kind, subject, count, message, "
                    "iif(subject = name, name, coalesce(name, %Q) || ': ' || subject) "
                    "FROM diagnostics JOIN recordings ON recordings.id = recording_id",
                    input->store->path);
    while (rows_next(&rows)) {
        enum diagnostic_kind kind = diagnostic_kind_named(rows_text(&rows, 1));
        const char *subject = rows_text(&rows, diagnostic_kind_is_warning(kind) ? 5 : 2);
        if (merge_input_refer(input, &rows, 0, TABLE_RECORDINGS) != ID_LEFT_OUT)
            diagnostics_add(&merger->outcome->diagnostics, kind, subject, rows_integer(&rows, 3),
                            "%s", rows_text(&rows, 4));
    }
    return rows_finish(&rows);
}

static bool add_rows(struct merger *merger, struct merge_input *input, struct error *err)
{
    return check_samples(merger, input, err) && merged_events_add(&merger->events, input, err) &&
           copy_tables(merger, input, true, err) &&
           merge_input_add_tree(input, &merger->recordings, &merger->profile, err) &&
           copy_tables(merger, input, false, err) &&
           merge_input_add_costs(input, &merger->profile, err) &&
           sum_diagnostics(merger, input, err);
}

bool merger_add(struct merger *merger, const struct store *store, bool keeps_labels,
                struct error *err)
{
    struct merge_input input = {
        .store = store, .number = ++merger->input_count, .keeps_labels = keeps_labels};
    bool ok = merged_recordings_add(&merger->recordings, &input, err) &&
              (!input.kept || add_rows(merger, &input, err));
    merge_input_deinit(&input);
    merger->outcome->samples = 0;
    vector_each (event, &merger->profile.rows.events)
        merger->outcome->samples += event->whole.samples.integer;
    return ok;
}

bool merger_finish(struct merger *merger, uint64_t *recording_count, bool *complete,
                   struct error *err)
{
    for (size_t i = 0; i < copied_table_count; i++)
        if (!row_batch_finish(&merger->copiers[i].batch, err))
            return false;
    *recording_count = merger->recordings.list.count;
    *complete = !merger->recordings.has_incomplete;
    return profile_writer_finish(&merger->profile, merger->workers, merger->outcome, err) &&
           (!merger->outcome->diagnostics.failed || fail_no_memory(err));
}
