#include "query/compare/pairs.h"

#include "query/group/sql_costs.h"

#include <math.h>

#define SHARE_COLUMNS "self_share_before, self_share_after, total_share_before, total_share_after"

enum {
    FIRST_CERTAIN = 4, // after the shares
    FIRST_MEAN = FIRST_CERTAIN + 2,
    P_VALUE = FIRST_MEAN + 4,
    FIRST_SPREAD,
    SHOWN_CHANGE = FIRST_SPREAD + 2,
    SHOWN_GROWTH,
    SHOWN_BEFORE,
    SHOWN_AFTER,
    SHOWN_P_VALUE,
    SHOWN_TOTAL_CHANGE,
    FIRST_KEY,
};

static bool has_row(void *source, size_t row)
{
    return row < ((struct pairs *)source)->gate->comparison->functions.count;
}

static struct estimate estimate_of(const struct comparison *comparison,
                                   const struct observed *costs, enum side side)
{
    return estimate_from(&costs[side], comparison->runs[side]);
}

static double number_in(const struct gate *gate, const struct compared *function, int column)
{
    const struct comparison *comparison = gate->comparison;
    if (column < FIRST_CERTAIN) {
        enum side side = column % 2;
        return comparison_share(comparison, side,
                                &(column < 2 ? function->self : function->total)[side]);
    }
    if (column < FIRST_MEAN) {
        // What is left of the change after its standard error, so that noise does not rank high.
        struct difference difference = comparison_difference(
            comparison, column == FIRST_CERTAIN ? function->self : function->total,
            gate->unevenness);
        return fmax(0, fabs(difference.change) - difference.error);
    }
    if (column < P_VALUE)
        return estimate_of(comparison, column < FIRST_MEAN + 2 ? function->self : function->total,
                           (column - FIRST_MEAN) % 2)
            .mean;
    return column == P_VALUE
               ? gate_measure(gate, function).p_value
               : estimate_of(comparison, function->self, column - FIRST_SPREAD).spread;
}

static void append_shown(struct text *text, const struct pairs *pairs,
                         const struct compared *function, int column)
{
    const struct comparison *comparison = pairs->gate->comparison;
    if (column == SHOWN_BEFORE || column == SHOWN_AFTER) {
        struct estimate estimate = estimate_of(comparison, function->self, column - SHOWN_BEFORE);
        append_estimate(text, pairs->wording, &estimate);
    } else if (column == SHOWN_GROWTH) {
        append_growth(text, gate_measure(pairs->gate, function).growth);
    } else if (column == SHOWN_P_VALUE) {
        append_p_value(text, gate_measure(pairs->gate, function).p_value);
    } else {
        append_cost(text, pairs->wording,
                    comparison_difference(
                        comparison, column == SHOWN_CHANGE ? function->self : function->total, 1)
                        .change,
                    true);
    }
}

// SQLite makes a NAN its NULL.
static void give_cell(void *source, size_t row, int column, sqlite3_context *result)
{
    const struct pairs *pairs = source;
    const struct comparison *comparison = pairs->gate->comparison;
    const struct compared *function = &comparison->functions.items[row];
    if (column >= FIRST_KEY) {
        const uint64_t *values = tuple_at(&comparison->by_name, (uint32_t)row + 1);
        give_text_or_number(result, text_of_word(values[column - FIRST_KEY]),
                            comparison->keys.items[column - FIRST_KEY].is_number);
    } else if (column < SHOWN_CHANGE) {
        sqlite3_result_double(result, number_in(pairs->gate, function, column));
    } else {
        struct text text = {0};
        append_shown(&text, pairs, function, column);
        if (text.failed)
            sqlite3_result_error_nomem(result);
        else
            sqlite3_result_text(result, text_string(&text), -1, SQLITE_TRANSIENT);
        text_deinit(&text);
    }
}

bool pairs_create(struct pairs *pairs, const struct store *store, struct error *err)
{
    struct text *columns = &pairs->columns;
    text_append_string(columns, SHARE_COLUMNS ", self_certain, total_certain, " ABSOLUTE_COLUMNS
                                              ", " SHOWN_COLUMNS ", ");
    append_key_names(&pairs->gate->comparison->keys, columns);
    pairs->table = (struct memory_table){"pairs", text_string(columns), pairs, has_row, give_cell};
    return (!columns->failed || fail_no_memory(err)) &&
           memory_table_create(store, &pairs->table, err);
}

void pairs_deinit(struct pairs *pairs)
{
    text_deinit(&pairs->columns);
}
