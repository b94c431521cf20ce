#include "fleet/local_sums.h"

#include "query/group/series.h"
#include "query/select/weighing.h"

#include <inttypes.h>
#include <stdio.h>

// As --by recording, but the id alone.
static const struct key recording_key = {
    .name = "recording_id",
    .sql = "(SELECT recording_id FROM machine_info WHERE id = item.machine_id)",
    .reads = 1U << ITEM_MACHINE,
    .is_number = true,
};

struct counting {
    struct keyed_tree *keyed;
    struct series series;
    struct tallies tallies; // by series and stack
};

static bool count_item(void *context, const struct item *item, struct error *err)
{
    struct counting *counting = context;
    uint32_t stack =
        keyed_tree_stack(counting->keyed, (int64_t)item->path, (int64_t)item->symbol_id, err);
    uint32_t tally = stack ? tallies_find(&counting->tallies, item->series, stack, err) : 0;
    if (tally)
        tallies_count(&counting->tallies, tally, item->cost);
    return tally;
}

static bool add_sums(struct local_sums *sums, const struct counting *counting,
                     const char *sole_process, struct error *err)
{
    const struct merge_input *input = &counting->keyed->input;
    uint32_t series = 0;
    uint64_t recording = 1;
    const char *process = sole_process;
    vector_each (tally, &counting->tallies.list) {
        if (!sole_process && tally->series != series) {
            series = tally->series;
            const char *id = series_value(&counting->series, series, recording_key.name);
            const char *name = series_value(&counting->series, series, "process");
            recording = id ? strtoull(id, NULL, 10) : 1;
            process = string_pool_intern(&sums->strings, name ? name : "");
        }
        if (recording - 1 >= input->recordings.count)
            return store_fail_damaged(input->store, "a machine has no recording", err);
        struct local_sum sum = {(uint32_t)sums->events.count - 1, tally->subject, process,
                                tally->cost};
        if (!process ||
            !vector_push(&sums->by_recording, (struct sort_pair){recording, sums->list.count}) ||
            !vector_push(&sums->list, sum))
            return fail_no_memory(err);
    }
    return true;
}

// With `sole_process`, the roll-ups serve, and no sample is read.
static bool count_event(struct local_sums *sums, struct keyed_tree *keyed, struct local_event event,
                        const char *sole_process, struct error *err)
{
    char id[24];
    snprintf(id, sizeof id, "%" PRId64, event.id);
    struct selection whole = {.store = *keyed->input.store}, selection = {0};
    struct key_list keys = {.items = {recording_key}, .count = 1};
    struct counting counting = {.keyed = keyed};
    bool ok =
        ((event.name && event.unit && vector_push(&sums->events, event)) || fail_no_memory(err)) &&
        selection_reweigh(&selection, &whole, event.id ? WEIGH_EVENT : WEIGH_OFF_CPU,
                          event.id ? id : NULL, err) &&
        keys_add(&keys, "process", &selection, err);
    if (!sole_process)
        series_add_keys(&counting.series, &keys);
    ok = ok && series_scan(&counting.series, &selection, false, count_item, &counting, err) &&
         add_sums(sums, &counting, sole_process, err);
    series_deinit(&counting.series);
    tallies_deinit(&counting.tallies);
    keys_deinit(&keys);
    selection_close(&selection);
    return ok;
}

// The name that all processes of a database with one recording have, or NULL.
static bool find_sole_process(struct local_sums *sums, const struct merge_input *input,
                              const char **name, struct error *err)
{
    struct rows rows = merge_input_rows(
        input, err,
        "SELECT min(comm) FROM comms WHERE id IN (SELECT comm_id FROM comm_threads) "
        "HAVING min(comm) = max(comm) AND (SELECT count(*) FROM recordings) = 1");
    if (rows_next(&rows) && !(*name = string_pool_intern(&sums->strings, rows_text(&rows, 0))))
        rows.failed = !fail_no_memory(err);
    return rows_finish(&rows);
}

// Linear in the cost, so that the checksums of parts add up to that of their whole.
static uint64_t checksum(uint64_t recording, int64_t event, struct cost cost)
{
    uint64_t factor = hash_integer(pack_u32((uint32_t)recording, (uint32_t)event)) | 1;
    return cost.samples * factor + cost.period * (hash_integer(factor) | 1);
}

// Each recording must have the cost in each event that its export stated.
static bool check_totals(const struct local_sums *sums, const struct merge_input *input,
                         struct error *err)
{
    uint64_t difference = 0;
    vector_each (pair, &sums->by_recording) {
        const struct local_sum *sum = &sums->list.items[pair->value];
        difference += checksum(pair->key, sums->events.items[sum->event].id, sum->cost);
    }
    struct rows rows = merge_input_rows(
        input, err, "SELECT recording_id, evsel_id, samples, period FROM recording_events");
    while (rows_next(&rows))
        difference -= checksum(rows_integer(&rows, 0), rows_integer(&rows, 1),
                               (struct cost){rows_integer(&rows, 2), rows_integer(&rows, 3)});
    return rows_finish(&rows) &&
           (!difference ||
            store_fail_damaged(input->store, "its stacks do not add up to its recordings' totals",
                               err));
}

bool local_sums_count(struct local_sums *sums, struct keyed_tree *keyed, struct error *err)
{
    const struct merge_input *input = &keyed->input;
    const char *sole_process = NULL;
    if (!find_sole_process(sums, input, &sole_process, err))
        return false;
    struct rows rows =
        merge_input_rows(input, err,
                         "SELECT id, name, unit FROM selected_events JOIN event_info USING (id) "
                         "WHERE samples > 0 ORDER BY position, id");
    while (rows_next(&rows)) {
        struct local_event event = {string_pool_intern(&sums->strings, rows_text(&rows, 1)),
                                    string_pool_intern(&sums->strings, rows_text(&rows, 2)),
                                    rows_integer(&rows, 0)};
        rows.failed = !count_event(sums, keyed, event, sole_process, err);
    }
    return rows_finish(&rows) && check_totals(sums, input, err) &&
           (!input->store->has.waits ||
            count_event(sums, keyed, (struct local_event){OFF_CPU_EVENT, "nanoseconds", 0}, NULL,
                        err)) &&
           (sort_pairs(sums->by_recording.items, sums->by_recording.count) || fail_no_memory(err));
}

void local_sums_deinit(struct local_sums *sums)
{
    vector_free(&sums->events);
    vector_free(&sums->list);
    vector_free(&sums->by_recording);
    string_pool_deinit(&sums->strings);
}
