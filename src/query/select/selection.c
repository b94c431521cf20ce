#include "query/select/selection.h"

#include "base/embed.h"
#include "query/select/expressions.h"
#include "query/select/filter.h"
#include "query/select/function_names.h"
#include "query/select/nearest.h"
#include "query/select/rest.h"
#include "query/select/stable_functions.h"
#include "query/select/thinned.h"
#include "query/select/timing/during.h"
#include "query/select/timing/span_choice.h"
#include "query/select/weighing.h"
#include "query/select/weights.h"
#include "store/sql_text.h"

#include <string.h>

EMBED_FILE(choose_event_sql, "sql/reports/parts/choose_event.sql");
EMBED_FILE(summed_items_sql, "sql/reports/parts/summed_items.sql");

enum {
    EVENT_ID,
    EVENT_NAME,
    EVENT_MATCHES,
    EVENT_SAMPLES,
};

static bool read_events(struct selection *selection, const char *sql, bool *found,
                        struct error *err)
{
    struct text *others = &selection->other_events;
    struct rows rows = rows_start(&selection->store, sql, err);
    while (rows_next(&rows)) {
        if (rows.count == 1) {
            *found = rows_integer(&rows, EVENT_MATCHES);
            selection->event_id = rows_integer(&rows, EVENT_ID);
            text_append_string(&selection->event, rows_text(&rows, EVENT_NAME));
        } else if (rows_integer(&rows, EVENT_SAMPLES)) {
            text_format(others, "%s%s", others->length ? ", " : "", rows_text(&rows, EVENT_NAME));
        }
    }
    return rows_finish(&rows) &&
           (!(selection->event.failed || others->failed) || fail_no_memory(err));
}

static bool choose_event(struct selection *selection, struct error *err)
{
    const char *wanted = selection->options.event;
    if (!wanted && selection->options.weighing == WEIGH_ELAPSED)
        return choose_clock(selection, err);
    if (!wanted && selection->options.weighing != WEIGH_EVENT)
        return true;
    struct text literal = {0}, sql = {0};
    if (wanted)
        sql_quote(&literal, wanted, strlen(wanted));
    sql.failed = literal.failed;
    sql_expand(&sql, choose_event_sql,
               (struct sql_value[]){{"wanted", wanted ? text_string(&literal) : "NULL"}, {0}});
    bool found = false, ok = read_events(selection, sql_string(&sql), &found, err);
    text_deinit(&literal);
    text_deinit(&sql);
    return ok && (found || !wanted ||
                  fail_with_nearest(&selection->store, "event", wanted,
                                    "SELECT DISTINCT name FROM selected_events WHERE id > 0", err));
}

static bool define_items(struct selection *selection, bool summed, struct text *sql,
                         struct error *err)
{
    text_append_string(sql, text_string(&selection->tables));
    if (summed)
        selection_expand(selection, summed_items_sql, sql);
    else
        weigh_items(selection, sql);
    text_append_string(sql, ",\n");
    append_selected(selection, selection->weight.length ? "unweighed" : "selected", sql);
    if (selection->weight.length)
        append_weighed(selection, sql);
    return !(sql->failed || selection->tables.failed || selection->condition.failed ||
             selection->remarks.failed) ||
           fail_no_memory(err);
}

// Pids of different hosts are equal only by chance, so they come with their recording.
static bool choose_keys(struct selection *selection, struct error *err)
{
    struct key_list *keys = &selection->keys;
    int64_t recordings;
    if (!selection->options.keys)
        return true;
    if (!keys_add(keys, selection->options.keys, selection, err) ||
        !store_number(&selection->store, "SELECT count(*) FROM recordings", &recordings, err))
        return false;
    for (const struct key *key = keys->items; key < keys->items + keys->count; key++)
        if (!items_require(&selection->store, key->reads, "--by ", key->name, err))
            return false;
    selection->needs_single_items |= keys_reads(keys) != 0;
    int function = keys_find(keys, "function");
    if (recordings > 1 && function >= 0) {
        if (!stable_functions_load(&selection->stable, &selection->store, NULL, err))
            return false;
        keys->items[function] = stable_function_key(&selection->stable);
    }
    bool has_ids = keys_find(keys, "pid") >= 0 || keys_find(keys, "tid") >= 0;
    return recordings < 2 || !has_ids || keys_find(keys, "host") >= 0 ||
           keys_add(keys, "recording", selection, err);
}

static bool choose_shape(struct selection *selection, struct error *err)
{
    const struct selection_options *options = &selection->options;
    if (!match_hidden(selection, err))
        return false;
    return !options->start ||
           (match_functions(selection, options->start, &selection->start, err) &&
            (selection->start.ids.count || fail_as_no_function(selection, options->start, err)));
}

// The roll-ups have a sample without a chain under the first copy of its function, which may be
// another process's.
static bool find_copies(struct selection *selection, struct error *err)
{
    struct rows rows =
        rows_start(&selection->store,
                   "SELECT EXISTS (SELECT 1 FROM function_totals WHERE chainless_samples) "
                   "FROM symbol_facts WHERE code = 'jit' AND kind = 'function' "
                   "GROUP BY name HAVING count(*) > 1",
                   err);
    selection->has_copies = rows_next(&rows);
    selection->needs_single_items |=
        selection->has_copies && rows_integer(&rows, 0) && selection->store.has.samples;
    return rows_finish(&rows);
}

static bool apply_weight(struct selection *selection, struct error *err)
{
    if (!selection->options.weight)
        return true;
    selection->needs_single_items = true;
    bool ok =
        define_items(selection, false, &selection->items, err) && weights_check(selection, err);
    text_clear(&selection->items);
    return ok;
}

static bool apply_options(struct selection *selection, struct error *err);

static bool leave_out_others(struct selection *selection, struct error *err)
{
    if (!selection->options.without)
        return true;
    struct selection taken = {
        .store = selection->store, .borrows_store = true, .options = *selection->options.without};
    taken.options.weighing = selection->options.weighing;
    taken.options.event = selection->options.event;
    taken.options.weight = NULL;
    taken.options.is_printed = selection->options.is_printed;
    bool ok = apply_options(&taken, err);
    if (ok)
        leave_out(selection, &taken);
    selection_close(&taken);
    return ok;
}

static bool apply_options(struct selection *selection, struct error *err)
{
    const char *report = selection->options.items_for;
    return (!report || store_require(&selection->store, STORE_SAMPLES, "", report, err)) &&
           choose_event(selection, err) && find_copies(selection, err) &&
           weighing_prepare(selection, err) && apply_filters(selection, err) &&
           remark_on_thinned_events(selection, err) && leave_out_others(selection, err) &&
           apply_during(selection, err) && choose_keys(selection, err) &&
           choose_shape(selection, err) && apply_weight(selection, err) &&
           define_items(selection, false, &selection->items, err) &&
           define_items(selection, !selection->needs_single_items, &selection->summed_items, err);
}

bool selection_open(struct selection *selection, const char *path,
                    const struct selection_options *options, struct error *err)
{
    *selection = (struct selection){.options = *options};
    return store_open(&selection->store, path, err) &&
           expressions_enable(&selection->store, options, err) && apply_options(selection, err);
}

static void borrow(struct selection *other, const struct selection *selection, const char *event)
{
    *other = (struct selection){
        .store = selection->store, .borrows_store = true, .options = selection->options};
    other->options.event = event;
}

bool selection_of_event(struct selection *other, const struct selection *selection,
                        const char *event, struct error *err)
{
    borrow(other, selection, event);
    return apply_options(other, err);
}

bool selection_reweigh(struct selection *other, const struct selection *selection,
                       enum weighing weighing, const char *event, struct error *err)
{
    borrow(other, selection, event);
    other->options.weighing = weighing;
    other->options.weight = NULL;
    if (apply_options(other, err))
        return true;
    if (err->kind == ERROR_USAGE) // the options were sound, so these items lack what they name
        err->kind = ERROR_INPUT;
    return false;
}

static bool borrow_for(enum weighing weighing, struct selection *other,
                       const struct selection *selection, struct error *err)
{
    *other = *selection;
    other->options.weighing = weighing;
    other->options.weight = NULL;
    other->items = other->weight = (struct text){0};
    return define_items(other, false, &other->items, err);
}

bool selection_borrow_for_spans(struct selection *spans, const struct selection *selection,
                                struct error *err)
{
    return borrow_for(WEIGH_SPANS, spans, selection, err);
}

bool selection_borrow_for_waits(struct selection *waits, const struct selection *selection,
                                struct error *err)
{
    return borrow_for(WEIGH_OFF_CPU, waits, selection, err);
}

void selection_close(struct selection *selection)
{
    if (!selection->borrows_store)
        store_close(&selection->store);
    text_deinit(&selection->event);
    text_deinit(&selection->other_events);
    text_deinit(&selection->remarks);
    text_deinit(&selection->tables);
    text_deinit(&selection->condition);
    text_deinit(&selection->recording_condition);
    text_deinit(&selection->condition_on_items);
    text_deinit(&selection->weight);
    text_deinit(&selection->items);
    text_deinit(&selection->summed_items);
    span_list_deinit(&selection->spans);
    span_choice_deinit(&selection->chosen_spans);
    keys_deinit(&selection->keys);
    stable_names_deinit(&selection->stable);
    vector_free(&selection->hidden.ids);
    vector_free(&selection->start.ids);
}
