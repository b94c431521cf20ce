#include "query/compare/comparison.h"

#include "query/select/recordings.h"
#include "query/select/stable_functions.h"
#include "query/select/weighing.h"

#include <math.h>

struct key_list comparison_keys(const struct comparison *comparison)
{
    return (struct key_list){
        .items = {stable_function_key(comparison->stable),
                  {"dso", comparison->ignores_dso ? "''" : OF_SYMBOL("stable_dso", "''"), 0, false,
                   NULL}},
        .count = 2,
    };
}

// NULL if memory ran out.
static struct compared *find_function(struct comparison *comparison, const char *function,
                                      const char *dso)
{
    struct compared named = {.function = string_pool_intern(&comparison->names, function),
                             .dso = string_pool_intern(&comparison->names, dso)};
    comparison->by_name.width = 2;
    uint32_t number =
        named.function && named.dso
            ? tuple_number(&comparison->by_name,
                           (uint64_t[]){word_of_text(named.function), word_of_text(named.dso)})
            : 0;
    if (!number ||
        (number > comparison->functions.count && !vector_push(&comparison->functions, named)))
        return NULL;
    return &comparison->functions.items[number - 1];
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

// The rows come run by run.
static bool add_rows(struct comparison *comparison, enum side side, const struct key_costs *costs,
                     bool by_samples)
{
    struct cost whole = {0};
    vector_each (row, &costs->rows) {
        struct compared *function = find_function(comparison, key_costs_value(costs, row, 0),
                                                  key_costs_value(costs, row, 1));
        struct cost self = row->costs.self;
        if (!function ||
            !comparison_observe(comparison, side, function,
                                (double)(by_samples ? self.samples : self.period), self.samples))
            return false;
        observe(&function->total[side], row->costs.total, by_samples);
        cost_add(&whole, row->costs.self);
        if (row + 1 == costs->rows.items + costs->rows.count || row[1].series != row->series) {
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
    struct key_list keys = comparison_keys(comparison);
    if (runs->are_apart)
        keys.items[keys.count++] =
            (struct key){"run", RECORDING_OF_ITEM, 1U << ITEM_MACHINE, true, NULL};

    struct key_costs costs = {0};
    bool ok =
        key_costs_count(&costs, selection, &keys, err) &&
        (add_rows(comparison, side, &costs, selection->options.by_samples) || fail_no_memory(err));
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
