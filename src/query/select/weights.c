#include "query/select/weights.h"

#include "query/select/expressions.h"
#include "query/select/thinned.h"
#include "query/select/weighing.h"
#include "store/sql_text.h"

#include <inttypes.h>
#include <math.h>

// The part of the whole by which rounding may move the weights, all moves taken together.
#define MOST_ROUNDING 0.001

struct survey {
    int64_t sum;
    size_t nulls;
    bool has_reals;
    double rounding;
    int64_t most_rounded; // the item
    double its_weight;
};

static bool fail_at(const struct rows *rows, int64_t id, const char *fault, const char *value)
{
    return FAIL(rows->err, ERROR_INPUT, "%s: --weight of %s %" PRId64 " %s%.80s", rows->store->path,
                id < 0 ? "wait" : "sample", id < 0 ? -id : id, fault, value);
}

static bool survey_weight(struct survey *survey, const struct rows *row)
{
    int type = sqlite3_column_type(row->statement, 1);
    int64_t id = rows_integer(row, 0), weight = rows_integer(row, 1);
    double exact = sqlite3_column_double(row->statement, 1);
    if (type == SQLITE_TEXT || type == SQLITE_BLOB)
        return type == SQLITE_TEXT ? fail_at(row, id, "is text: ", rows_text(row, 1))
                                   : fail_at(row, id, "is a blob", "");
    if (exact < 0)
        return fail_at(row, id, "is negative: ", rows_text(row, 1));
    survey->nulls += type == SQLITE_NULL;
    if (type == SQLITE_FLOAT) {
        if (exact >= 0x1p63)
            return fail_at(row, id, "overflows: ", rows_text(row, 1));
        weight = llround(exact);
        double move = fabs(exact - round(exact));
        if (move > fabs(survey->its_weight - round(survey->its_weight))) {
            survey->most_rounded = id;
            survey->its_weight = exact;
        }
        survey->rounding += move;
        survey->has_reals = true;
    }
    return !__builtin_add_overflow(survey->sum, weight, &survey->sum) ||
           fail_at(row, id, "overflows the sum: ", rows_text(row, 1));
}

static bool judge(struct selection *selection, const struct survey *survey, const struct rows *rows)
{
    const char *what = weighs_time(selection) ? "waits" : "samples";
    const char *others = weighs_time(selection) ? "" : text_string(&selection->other_events);
    if (rows->count && survey->nulls == rows->count)
        return FAIL(rows->err, ERROR_INPUT, "%s: --weight is NULL for all the selected %s%s%s%s%s",
                    selection->store.path, what, weighs_time(selection) ? "" : " of ",
                    weighs_time(selection) ? "" : text_string(&selection->event),
                    *others ? "; --event chooses another: " : "", others);
    if (survey->rounding > MOST_ROUNDING * (double)survey->sum) {
        char weight[32];
        sqlite3_snprintf(sizeof weight, weight, "%g", survey->its_weight);
        return fail_at(
            rows, survey->most_rounded,
            "is too fine for reports, which count in whole units; multiply it: ", weight);
    }
    if (survey->nulls)
        selection_remark(selection, "--weight is NULL for %zu of %zu, which are left out",
                         survey->nulls, rows->count);
    return true;
}

// A weight that names the period has seen to that itself. Text stays text, for the survey to
// refuse.
static bool scale_if_thinned(struct selection *selection, struct text *weight, struct error *err)
{
    struct text occurrences = {0}, scaled = {.failed = weight->failed};
    bool ok = sql_names(selection->options.weight, "period") ||
              find_occurrences(selection, &occurrences, err);
    if (ok && occurrences.length) {
        text_format(&scaled,
                    "(SELECT iif(typeof(own) IN ('text', 'blob'), own, own * %s) "
                    "FROM (SELECT %s AS own))",
                    text_string(&occurrences), text_string(weight));
        text_deinit(weight);
        *weight = scaled;
        selection_remark(selection, "--weight is multiplied by the occurrences that each sample "
                                    "stands for, so its sums are estimates");
    }
    text_deinit(&occurrences);
    return ok;
}

bool weights_check(struct selection *selection, struct error *err)
{
    struct text weight = {0}, query = {0};
    struct survey survey = {0};
    const char *typed = selection->options.weight;
    bool ok = items_require(&selection->store, expression_reads(typed) | READS(ITEM_ID), "--",
                            "weight", err) &&
              append_expression(selection, "--weight", typed, &weight, err) &&
              scale_if_thinned(selection, &weight, err);
    if (ok) {
        text_format(&query, "SELECT id, %s FROM selected", text_string(&weight));
        struct rows rows = selection_rows(selection, text_string(&selection->items),
                                          weight.failed ? NULL : sql_string(&query), err);
        while (rows_next(&rows))
            rows.failed = !survey_weight(&survey, &rows);
        ok = rows_finish(&rows) && judge(selection, &survey, &rows);
    }
    text_format(&selection->weight, survey.has_reals ? "CAST(round(%s) AS INTEGER)" : "%s",
                text_string(&weight));
    selection->has_null_weights = survey.nulls;
    text_deinit(&weight);
    text_deinit(&query);
    return ok && (!selection->weight.failed || fail_no_memory(err));
}

void append_weighed(const struct selection *selection, struct text *sql)
{
    text_append_string(sql, ",\nselected AS NOT MATERIALIZED (\n    SELECT * FROM (SELECT ");
    for (enum item_field field = 0; field < ITEM_FIELD_COUNT; field++)
        if (field != ITEM_DURATION && field != ITEM_PERIOD)
            text_format(sql, "%s, ", item_columns[field].name);
    text_format(sql, "0 AS duration,\n        %s AS period\n    FROM unweighed)%s)",
                text_string(&selection->weight),
                selection->has_null_weights ? " WHERE period NOT NULL" : "");
}
