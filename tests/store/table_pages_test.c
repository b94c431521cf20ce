// The short cut through a table's pages gives what SQL gives, or leaves the rest to it.
#include "store/table_pages.h"

#include "base/text.h"
#include "support/sketch.h"

#include <inttypes.h>

static bool note_row(void *text, int64_t id, const int64_t *cells, struct error *err)
{
    (void)err;
    text_format(text, "%s%" PRId64 "|%" PRId64 "|%" PRId64,
                ((struct text *)text)->length ? "\n" : "", id, cells[0], cells[1]);
    return true;
}

// Returns the last id that was read.
static int64_t read_after(struct scratch *scratch, const char *change)
{
    scratch_run(scratch, "cp base.db out.db && sqlite3 out.db \"%s\"", change);
    struct store store;
    struct error err;
    struct text rows = {0};
    int64_t last;
    assert_ok(store_open(&store, scratch_path(scratch, "out.db"), &err), err);
    assert_ok(table_pages_read(&store, "t", (const char *[]){"c", "a", NULL}, note_row, &rows,
                               &last, &err),
              err);
    store_close(&store);
    assert_string_equal(
        text_string(&rows),
        scratch_query(scratch, "out.db",
                      "SELECT id, coalesce(c, 0), a FROM t WHERE id BETWEEN 1 AND %" PRId64, last));
    text_deinit(&rows);
    return last;
}

static void it_reads_integers_of_every_size_and_stops_at_all_else(void **state)
{
    sketch_example(*state, "", "base.db");
    scratch_run(*state, "sqlite3 base.db 'CREATE TABLE t (id INTEGER PRIMARY KEY, a, b, c, d); "
                        "INSERT INTO t SELECT value, 1 << value %% 64, nullif(value %% 3, 2), -1 "
                        "<< value %% 65, NULL "
                        "FROM generate_series(0, 5000)'");
    static const struct {
        const char *change;
        int64_t last;
    } cases[] = {
        {"SELECT 1", 5000},
        {"PRAGMA page_size = 512; VACUUM", 5000},
        {"PRAGMA page_size = 65536; VACUUM", 5000},
        {"DELETE FROM t WHERE id % 3 = 1; UPDATE t SET c = NULL, d = 'x' WHERE id % 5", 5000},
        {"UPDATE t SET b = 'text' WHERE id = 700", 699},
        {"UPDATE t SET c = 0.5 WHERE id = 700", 699},
        {"UPDATE t SET d = zeroblob(9000) WHERE id = 700", 699},
        {"INSERT INTO t (id) VALUES (-1)", 0},
        {"PRAGMA journal_mode = WAL", 0},
        {"ALTER TABLE t RENAME c TO e; ALTER TABLE t ADD c DEFAULT 7", 0},
        {"ALTER TABLE t RENAME TO u; CREATE TABLE t AS SELECT * FROM u", 0},
        {"DELETE FROM t", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(read_after(*state, cases[i].change), cases[i].last);
}

static void sql_goes_on_where_it_stops(void **state)
{
    sketch_example(*state, "", "out.db");
    const char *command = "cpquery out.db top --by thread,function && cpquery out.db timeline";
    const char *before = scratch_run(*state, "%s", command);
    scratch_run(*state, "forge out.db \"UPDATE samples SET ip = 'text' WHERE id = 4\"");
    assert_string_equal(scratch_run(*state, "%s", command), before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(it_reads_integers_of_every_size_and_stops_at_all_else),
        scratch_test(sql_goes_on_where_it_stops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
