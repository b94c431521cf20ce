#include "query/compare/comparison.h"

#include "base/containers/sort.h"
#include "query/select/recordings.h"
#include "query/select/stable_functions.h"
#include "query/select/weighing.h"

#include <math.h>

bool comparison_choose_keys(struct comparison *comparison, const struct selection *before,
                            const struct selection *after, struct error *err)
{
    struct key_list *keys = &comparison->keys;
    struct key function = stable_function_key(comparison->stable), dso = *key_named("dso");
    if (!(comparison->is_grouped = before->keys.count)) {
        dso.sql = comparison->ignores_dso ? "''" : OF_SYMBOL("stable_dso", "''");
        *keys = (struct key_list){.items = {function, dso}, .count = 2};
        return true;
    }
    if (comparison->ignores_dso)
        return FAIL(err, ERROR_USAGE, "--ignore-dso does not go with --by; use --by function");
    if (before->keys.count != after->keys.count)
        return FAIL(err, ERROR_USAGE,
                    "a pid or tid of a merged database matches none of a single recording; use "
                    "--by process or --by thread");
    if (before->keys.count == MOST_KEYS) // one is left for the run
        return FAIL(err, ERROR_USAGE, "diff takes at most %d keys", MOST_KEYS - 1);
    dso.sql = OF_SYMBOL("stable_dso", MADE_NAME);
    for (; keys->count < before->keys.count; keys->count++) {
        struct key key = before->keys.items[keys->count];
        key.is_number &= after->keys.items[keys->count].is_number;
        keys->items[keys->count] = strcmp(key.name, "function") == 0 ? function
                                   : strcmp(key.name, "dso") == 0    ? dso
                                                                     : key;
    }
    return true;
}

// This and the next give NULL if memory ran out.
static const char *name_row(struct comparison *comparison, const uint64_t *values)
{
    if (!comparison->is_grouped)
        return text_of_word(values[0]);
    struct text name = {0};
    for (size_t i = 0; i < comparison->keys.count; i++)
        text_format(&name, "%s%s %s", i ? ", " : "", comparison->keys.items[i].name,
                    values[i] ? text_of_word(values[i]) : "(none)");
    const char *kept =
        name.failed ? NULL : string_pool_intern(&comparison->names, text_string(&name));
    text_deinit(&name);
    return kept;
}

static struct compared *find_function(struct comparison *comparison, const struct key_costs *costs,
                                      const struct keyed_row *row)
{
    uint64_t values[MOST_KEYS] = {0};
    comparison->by_name.width = comparison->keys.count;
    for (size_t i = 0; i < comparison->keys.count; i++) {
        const char *value = key_costs_value(costs, row, i);
        if (value && !(values[i] = word_of_text(string_pool_intern(&comparison->names, value))))
            return NULL;
    }
    uint32_t number = tuple_number(&comparison->by_name, values);
    if (number > comparison->functions.count) {
        struct compared named = {.function = name_row(comparison, values)};
        if (!named.function || !vector_push(&comparison->functions, named))
            return NULL;
    }
    return number ? &comparison->functions.items[number - 1] : NULL;
}

static void observe(struct observed *observed, struct cost cost, bool by_samples)
{
    observed_add(observed, (double)(by_samples ? cost.samples : cost.period), cost.samples);
}

bool comparison_observe(struct comparison *comparison, enum side side, struct compared *function,
                        double cost, uint64_t samples)
{
    struct run_cost in_run = {(uint32_t)(function - comparison->functions.items),
                              (uint32_t)comparison->whole.self[side].count, cost};
    if (!samples)
        return true;
    observed_add(&function->self[side], cost, samples);
    return vector_push(&comparison->run_costs[side], in_run);
}

// Each row's run and index, run by run in the order in which they are first seen; NULL if memory
// ran out.
static struct sort_pair *order_by_run(const struct key_costs *costs, bool are_apart)
{
    struct sort_pair *order = calloc(costs->rows.count + 1, sizeof *order);
    struct tuple_table runs = {.width = 1};
    bool ok = order;
    for (size_t i = 0; ok && i < costs->rows.count; i++) {
        const char *run =
            are_apart ? key_costs_value(costs, &costs->rows.items[i], costs->keys->count - 1)
                      : NULL;
        order[i] = (struct sort_pair){tuple_number(&runs, (uint64_t[]){word_of_text(run)}), i};
        ok = order[i].key;
    }
    tuple_table_deinit(&runs);
    if (ok && sort_pairs(order, costs->rows.count))
        return order;
    free(order);
    return NULL;
}

// `order` ends with a run 0.
static bool add_rows(struct comparison *comparison, enum side side, const struct key_costs *costs,
                     const struct sort_pair *order, bool by_samples)
{
    for (struct cost whole = {0}; order->key; order++) {
        const struct keyed_row *row = &costs->rows.items[order->value];
        struct compared *function = find_function(comparison, costs, row);
        struct cost self = row->costs.self;
        if (!function ||
            !comparison_observe(comparison, side, function,
                                (double)(by_samples ? self.samples : self.period), self.samples))
            return false;
        observe(&function->total[side], row->costs.total, by_samples);
        cost_add(&whole, row->costs.self);
        if (order[1].key != order->key) {
            observe(&comparison->whole.self[side], whole, by_samples);
            whole = (struct cost){0};
        }
    }
    return true;
}

bool comparison_add_side(struct comparison *comparison, enum side side,
                         const struct selection *selection, struct error *err)
{
    struct runs *runs = &comparison->runs[side];
    bool are_sums;
    if (!count_selected_recordings(selection, &runs->count, err) ||
        !items_are_sums(selection, &are_sums, err))
        return false;
    // The error of a sum of weights follows how many items it has, whatever the weights' scale.
    runs->are_sampled = !weighs_lengths(selection) && !are_sums;
    runs->are_apart =
        comparison->keeps_runs_apart && runs->count > 1 && selection->store.has.samples;
    struct key_list keys = comparison->keys;
    if (runs->are_apart)
        keys.items[keys.count++] =
            (struct key){"run", RECORDING_OF_ITEM, 1U << ITEM_MACHINE, true, NULL};

    struct key_costs costs = {0};
    bool ok = key_costs_count(&costs, selection, &keys, err);
    struct sort_pair *order = ok ? order_by_run(&costs, runs->are_apart) : NULL;
    ok = ok &&
         ((order && add_rows(comparison, side, &costs, order, selection->options.by_samples)) ||
          fail_no_memory(err));
    free(order);
    key_costs_deinit(&costs);
    runs->count = max_u64(runs->count, (size_t)comparison->whole.self[side].count);
    return ok;
}

void comparison_deinit(struct comparison *comparison)
{
    vector_free(&comparison->functions);
    vector_free(&comparison->run_costs[BEFORE]);
    vector_free(&comparison->run_costs[AFTER]);
    tuple_table_deinit(&comparison->by_name);
    string_pool_deinit(&comparison->names);
}

double comparison_share(const struct comparison *comparison, enum side side,
                        const struct observed *cost)
{
    return 100.0 * cost->sum / fmax(comparison->whole.self[side].sum, 1);
}

struct difference comparison_difference(const struct comparison *comparison,
                                        const struct observed costs[SIDE_COUNT], double unevenness)
{
    struct estimate before = estimate_from(&costs[BEFORE], comparison->runs[BEFORE]);
    struct estimate after = estimate_from(&costs[AFTER], comparison->runs[AFTER]);
    return difference_of(&before, &after, unevenness);
}

bool comparison_share_of_moved(const struct comparison *comparison, double *percent)
{
    struct hash_table only_after = {0};
    bool ok = true;
    vector_each (function, &comparison->functions)
        if (!function->total[BEFORE].samples &&
            !hash_table_find(&only_after, word_of_text(function->function)))
            ok = ok && hash_table_add_number(&only_after, word_of_text(function->function), 1);
    *percent = 0;
    vector_each (function, &comparison->functions)
        if (!function->total[AFTER].samples &&
            hash_table_find(&only_after, word_of_text(function->function)))
            *percent += comparison_share(comparison, BEFORE, &function->self[BEFORE]);
    hash_table_deinit(&only_after);
    return ok;
}
