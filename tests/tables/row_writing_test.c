#include "support/test.h"
#include "tables/row_writing.h"

struct counting_sink {
    struct row_sink sink;
    size_t rows;
    int64_t sum;
};

static bool count_row(struct row_sink *sink, enum table table, const struct cell *cells,
                      size_t column_count, struct error *err)
{
    (void)table, (void)cells, (void)column_count, (void)err;
    ((struct counting_sink *)sink)->rows++;
    return true;
}

static bool count_rows(struct row_sink *sink, enum table table, const int64_t *values,
                       size_t column_count, size_t row_count, struct error *err)
{
    (void)table, (void)err;
    struct counting_sink *counts = (struct counting_sink *)sink;
    counts->rows += row_count;
    for (size_t i = 0; i < row_count * column_count; i++)
        counts->sum += values[i];
    return true;
}

static bool end_table(struct row_sink *sink, enum table table, struct error *err)
{
    (void)sink, (void)table, (void)err;
    return true;
}

static const struct counting_sink no_rows = {.sink = {count_row, count_rows, end_table}};

static void tables_are_described_as_the_schema_has_them(void **state)
{
    (void)state;
    const struct table_description *samples = table_describe(TABLE_SAMPLES);
    assert_string_equal(samples->name, "samples");
    assert_int_equal(samples->column_count, 25);
    assert_int_equal(samples->targets[table_find_column(TABLE_SAMPLES, "to_dso_id")], TABLE_DSOS);
    assert_int_equal(samples->targets[table_find_column(TABLE_SAMPLES, "time")], TABLE_COUNT);
}

// Enough rows to try every place in a buffer, of which the last is where a long row would overrun.
static void a_batch_refuses_a_row_of_the_wrong_width(void **state)
{
    (void)state;
    struct counting_sink counts = no_rows;
    struct row_batch batch = {.sink = &counts.sink, .table = TABLE_CALL_PATHS};
    struct error err = {0};
    for (int i = 0; i < 5000; i++) {
        assert_false(ADD_ROW(&batch, &err, 9, 9, 9, 9, 9));
        assert_false(ADD_ROW(&batch, &err, 9, 9, 9));
        assert_ok(ADD_ROW(&batch, &err, 1, 2, 3, 4), err);
    }
    assert_contains(err.message, "table call_paths has 4 columns, but was given a row of 3");
    assert_ok(row_batch_finish(&batch, &err), err);
    assert_int_equal(counts.rows, 5000);
    assert_int_equal(counts.sum, 5000 * 10);
    row_batch_deinit(&batch);
}

static void a_mixed_row_of_the_wrong_width_does_not_reach_the_sink(void **state)
{
    (void)state;
    struct counting_sink counts = no_rows;
    struct cell id = integer_cell(1), name = string_cell("cycles");
    struct error err = {0};
    assert_false(WRITE_ROW(&counts.sink, TABLE_SELECTED_EVENTS, &err, id));
    assert_false(WRITE_ROW(&counts.sink, TABLE_SELECTED_EVENTS, &err, id, name, name));
    assert_contains(err.message, "table selected_events has 2 columns, but was given a row of 3");
    assert_ok(WRITE_ROW(&counts.sink, TABLE_SELECTED_EVENTS, &err, id, name), err);
    assert_int_equal(counts.rows, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tables_are_described_as_the_schema_has_them),
        cmocka_unit_test(a_batch_refuses_a_row_of_the_wrong_width),
        cmocka_unit_test(a_mixed_row_of_the_wrong_width_does_not_reach_the_sink),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
