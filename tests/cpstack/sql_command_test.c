// cpquery DB sql, as a user runs it.
#include "support/sketch.h"

#define COUNT                                                                                  \
    "SELECT count(*) AS n FROM sampled WHERE event = 'cpu-clock' AND stack_has(call_path_id, " \
    "'walk')"

static const char *ask(struct scratch *scratch, const char *options, const char *query)
{
    scratch_write_text(scratch, "query.sql", query);
    const char *rows = scratch_run(scratch, "cpquery out.db sql %s < query.sql", options);
    assert_string_equal(scratch_run(scratch, "cpquery out.db sql \"$(cat query.sql)\" %s", options),
                        rows);
    return rows;
}

static void a_query_may_be_saved_in_any_way(void **state)
{
    static const char *const forms[] = {
        COUNT,
        COUNT ";\r\n\r\n;; -- done\r\n",
        "\xef\xbb\xbf" COUNT ";",
        "\xef\xbb\xbf-- a comment\r\n" COUNT,
        "-- a = b; 'c\n-- d\n/* e; */ " COUNT " /* f */;\n",
        "--comment\n;WITH symbols AS (" COUNT ") select * from symbols",
    };
    sketch_example(*state, "", "out.db");
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        assert_string_equal(ask(*state, "", forms[i]), "n\n2\n");
}

static void every_format_has_every_column(void **state)
{
    const char *query = "SELECT 1 AS a, 'x' || char(27) AS a, NULL AS b, x'00ff' AS c "
                        "UNION ALL SELECT 2.5, '=y', NULL, NULL";
    sketch_example(*state, "", "out.db");
    assert_string_equal(ask(*state, "", query),
                        "  a  a      b  c\n  1  x\\x1b     00FF\n2.5  =y\n");
    assert_string_equal(ask(*state, "--format csv", query), "a,a,b,c\n1,x\x1b,,00FF\n2.5,'=y,,\n");
    assert_contains(ask(*state, "--format json", query),
                    "{\"a\": 1, \"a\": \"x\\u001b\", \"b\": null, \"c\": \"00FF\"}");
    assert_contains(ask(*state, "--format markdown", query), "| 1 | `x\\x1b` |  | `00FF` |\n");
    assert_contains(ask(*state, "", "SELECT * FROM samples"), "cyc_count  flags\n");
    assert_string_equal(ask(*state, "--format json", "SELECT 1 WHERE 0"), "[\n]\n");
    assert_string_equal(scratch_run(*state, "cpquery out.db sql 'WITH RECURSIVE r (n) AS (SELECT 1 "
                                            "UNION ALL SELECT n + 1 FROM r LIMIT 100002) SELECT n "
                                            "FROM r' | tail -n 4"),
                        "100000\n     n\n100001\n100002\n");
}

static void nothing_can_be_written(void **state)
{
    static const char *const statements[] = {
        "DELETE FROM diagnostics",
        "WITH x AS (SELECT 1) DELETE FROM diagnostics RETURNING id",
        "CREATE TEMP TABLE x (a)",
        "ATTACH 'new.db' AS new",
        "VACUUM INTO 'new.db'",
        "PRAGMA journal_mode = WAL",
        "EXPLAIN PRAGMA query_only = 0",
        "COMMIT",
    };
    sketch_example(*state, "", "out.db");
    scratch_run(*state, "cp out.db before.db");
    for (size_t i = 0; i < COUNT_OF(statements); i++) {
        assert_contains(scratch_expect(*state, 2, "cpquery out.db sql \"%s\"", statements[i]).err,
                        "the query may only read");
        assert_contains(
            scratch_expect(*state, 2, "cpquery out.db sql \"SELECT 1; %s\"", statements[i]).err,
            "must be one statement");
    }
    assert_contains(
        scratch_expect(*state, 2, "cpquery out.db sql \"SELECT load_extension('x')\"").err,
        "not authorized");
    scratch_run(*state, "cmp out.db before.db && test ! -e new.db");
    assert_string_equal(ask(*state, "", "SELECT name FROM pragma_table_info('sampled') LIMIT 1"),
                        "name\nid\n");
}

static void the_one_at_fault_is_blamed(void **state)
{
    static const char *const cases[][2] = {
        {"SELECT nonsense FROM sampled", "the query failed: no such column: nonsense; "},
        {"SELECT nonsense FROM sampled", " (at: nonsense FROM"},
        {"SELECT * FORM sampled", "syntax error"},
        {"SELECT 1 FROM sampled WHERE event = \"cpu-clock\"", "no such column: cpu-clock"},
        {"SELECT abs(-9223372036854775808)", "the query failed: integer overflow"},
        {"SELECT stack_text(999)",
         "the query failed: stack_text: the main database has no call path"},
        {"SELECT * FROM samples s, stack_top(stack_profile(s.call_path_id, 1))", "in a subquery"},
        {"SELECT * FROM sampled, stack_frames(call_path_id)", "name its table"},
        {" -- nothing\n;", "the query is empty"},
    };
    sketch_example(*state, "", "out.db");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scratch_write_text(*state, "query.sql", cases[i][0]);
        const char *message = scratch_expect(*state, 2, "cpquery out.db sql - < query.sql").err;
        assert_contains(message, cases[i][1]);
        assert_lacks(message, "damaged");
    }
    assert_contains(
        scratch_expect(*state, 2, "echo 'SELECT 1' | iconv -t UTF-16 | cpquery out.db sql").err,
        "save it as UTF-8");
    scratch_run(*state, "forge out.db 'UPDATE call_paths SET parent_id = id WHERE id = 3'");
    assert_contains(scratch_expect(*state, 1, "cpquery out.db sql 'SELECT stack_text(2)'").err,
                    "cpquery: out.db: the database is damaged (its call paths");
}

static void missing_samples_are_told(void **state)
{
    sketch_example(*state, "", "out.db");
    scratch_run(*state, "forge out.db 'DROP TABLE samples'");
    assert_contains(
        scratch_expect(*state, 0, "cpquery out.db sql 'SELECT count(*) FROM sampled'").err,
        "the view `sampled` needs single samples");
}

static void the_views_are_todays_in_every_format(void **state)
{
    for (int format = 1; format <= 2; format++) {
        scratch_run(*state, "xz -dc \"$PROJECT\"/fixtures/formats/version-%d.db.xz > out.db",
                    format);
        scratch_run(*state, "sqlite3 out.db 'CREATE VIEW mine AS SELECT 7 AS n'");
        assert_string_equal(ask(*state, "", "SELECT * FROM mine"), "n\n7\n");
        assert_string_equal(
            ask(*state, "--format csv",
                "WITH hot AS (SELECT function FROM functions ORDER BY total_samples DESC LIMIT 1) "
                "SELECT count(*) = (SELECT sum(samples) FROM event_info) AS all_there, "
                "  count(event) = count(*) AND min(seconds) >= 0 AS named, "
                "  min(stack_has(call_path_id, (SELECT * FROM hot)) = (call_path_id IN (SELECT "
                "  call_path_id FROM paths_under WHERE function IN hot))) AS agree FROM sampled"),
            "all_there,named,agree\n1,1,1\n");
        scratch_run(*state, "for view in $(cpquery out.db sql --format csv 'SELECT name FROM "
                            "temp.sqlite_schema' | tail -n +2); do cpquery out.db sql "
                            "\"SELECT * FROM $view LIMIT 3\" > rows 2>&1 || exit; done");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_query_may_be_saved_in_any_way),
        scratch_test(every_format_has_every_column),
        scratch_test(nothing_can_be_written),
        scratch_test(the_one_at_fault_is_blamed),
        scratch_test(missing_samples_are_told),
        scratch_test(the_views_are_todays_in_every_format),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
