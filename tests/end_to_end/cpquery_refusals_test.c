// What cpquery says to wrong usage, to databases that are not sound, and about its output files.
#include "cpexport.h"
#include "support/sketch.h"

static void refused(struct scratch *scratch, const char *command, int status, const char *message)
{
    struct outcome outcome = scratch_expect(scratch, status, "%s", command);
    assert_contains(outcome.err, message);
    assert_string_equal(outcome.out, "");
}

static void wrong_usage(void **state)
{
    static const char *const cases[][2] = {
        {"", "needs a database and a command"},
        {"top out.db", "the database comes first"},
        {"out.db toppest", "unknown command 'toppest'"},
        {"out.db callers", "callers needs a function's name"},
        {"out.db top leaf", "unexpected argument 'leaf'"},
        {"out.db top -o x", "top does not take --output"},
        {"out.db info --pid 1", "info does not take --pid"},
        {"out.db diff out.db -o x --format csv", "diff -o does not take --format"},
        {"out.db flamegraph", "needs a file to write"},
        {"out.db top --format xml", "--format needs text, csv or json"},
        {"out.db top --sort name", "--sort needs self or total"},
        {"out.db top --limit -1", "--limit needs a number"},
        {"out.db tree --min-percent nan", "--min-percent needs a number"},
        {"out.db top --pid 1 --pid 2", "given twice"},
        {"out.db top --pid ''", "--pid needs numbers"},
        {"out.db top --tid '1) OR (1'", "--tid needs numbers"},
        {"out.db top --tid 99999999999999999999", "--tid needs numbers"},
        {"out.db top --cpu 3-1", "--cpu needs numbers"},
        {"out.db top --cpu $(seq -s, -f 0-%g 501)", "at most 500 ranges"},
        {"out.db top --time 5,4", "--time needs START,STOP"},
        {"out.db top --time 1.0000000001,", "--time needs"},
        {"out.db top --time 10%/11", "--time needs"},
        {"out.db top --time 10%/0", "--time needs"},
        {"out.db top --time 1,2,3", "--time needs"},
    };
    struct scratch *scratch = *state;
    sketch_example(scratch, "", "out.db");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        refused(scratch, arena_format(&scratch->strings, "cpquery %s", cases[i][0]), 2,
                cases[i][1]);
}

static void unknown_names_get_the_nearest(void **state)
{
    sketch_example(*state, "", "out.db");
    refused(*state, "cpquery out.db callers mian", 1, "called 'mian'; nearest: main");
    refused(*state, "cpquery out.db callees HELP", 1, "nearest: helper\n");
    refused(*state, "cpquery out.db probe laef+4", 1, "called 'laef'; nearest: leaf");
    refused(*state, "cpquery out.db top -e pagefaults", 1, "nearest: page-faults");
    refused(*state, "cpquery out.db top --comm wroker", 1, "nearest: worker");
    refused(*state, "cpquery out.db lines leaf", 1, "export the recording again with --lines");
    refused(*state, "cpquery out.db probe copy", 1, "it is kernel code");
    refused(*state, "cpquery out.db probe leaf", 1, "it is JIT code");
}

static void filters_on_fields_that_were_not_recorded(void **state)
{
    struct sketch sketch = {*state, builder_create(&(struct recording_spec){0}), 10, 0x100000, {0}};
    add_event(sketch.builder, .name = "bare", .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID);
    sketch_start(&sketch);
    sketch_sample(&sketch, "=main", .tid = 10);
    sketch_export(&sketch, "", "bare.db");
    refused(*state, "cpquery bare.db top --cpu 0", 1, "record with --sample-cpu");
    refused(*state, "cpquery bare.db top --time 10%", 1, "record with --timestamp");
    assert_string_equal(scratch_run(*state, "cpquery bare.db folded --comm app"), "main 1\n");
    sketch_example(*state, "", "out.db");
    refused(*state, "cpquery out.db diff bare.db", 1, "bare.db: no event is called 'cpu-clock:pH'");
}

static void files_that_are_not_our_databases(void **state)
{
    sketch_example(*state, "", "out.db");
    refused(*state, "cpquery none.db top", 1, "none.db: No such file");
    refused(*state, "cpquery out.db diff none.db", 1, "none.db: No such file");
    scratch_run(*state, "test ! -e none.db");
    refused(*state, "mkfifo pipe; cpquery pipe top", 1, "pipe: Not a regular file");
    refused(*state, "cpquery sketch.data top", 1, "is a perf recording");
    refused(*state, ": > empty; cpquery empty top", 1, "empty: not an SQLite database");
    refused(*state, "sqlite3 t.db 'CREATE TABLE samples (id)'; cpquery t.db top", 1,
            "t.db: not a cpexport database");
    refused(*state, "cp out.db v.db; sqlite3 v.db 'PRAGMA user_version = 9'; cpquery v.db info", 1,
            "format version 9");
    refused(*state, "head -c 20000 out.db > cut.db; cpquery cut.db top", 1, "is damaged");
    assert_contains(scratch_run(*state, "cp out.db 'file:a?b'; cpquery 'file:a?b' diff 'file:a?b'"),
                    "leaf");
}

static void damaged_databases(void **state)
{
    static const char *const cases[][2] = {
        {"UPDATE call_paths SET parent_id = 3 WHERE id = 2", "tree"},
        {"UPDATE call_paths SET parent_id = 3 WHERE id = 1", "folded --format csv"},
        {"UPDATE call_paths SET parent_id = id WHERE id = 3", "top --pid 10"},
        {"UPDATE call_paths SET parent_id = 4 WHERE id = 2", "flamegraph -o f"},
        {"DELETE FROM symbols WHERE name = 'walk'", "pprof -o f"},
        {"UPDATE call_path_totals SET call_path_id = 999", "folded"},
        {"DROP TABLE call_path_totals", "tree"},
        {"DROP TABLE event_info; CREATE VIEW event_info (id, samples, period) AS WITH RECURSIVE "
         "n (i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT i, i, i FROM n",
         "top"},
    };
    struct scratch *scratch = *state;
    sketch_example(scratch, "", "out.db");
    sketch_pass_as_compiled(scratch, "out.db"); // or the stored sums would not be read
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        refused(scratch,
                arena_format(&scratch->strings,
                             "cp out.db bad.db && forge bad.db \"%s\" && cpquery bad.db %s",
                             cases[i][0], cases[i][1]),
                1, "bad.db: the database is damaged");
    scratch_run(scratch, "test ! -e f; forge out.db \"%s\"", cases[0][0]);
    assert_string_equal(scratch_query(scratch, "out.db", "SELECT stack FROM stacks WHERE id = 3"),
                        "main;parse");
}

static void output_files_are_whole_and_cost_nothing(void **state)
{
    sketch_example(*state, "", "out.db");
    scratch_run(*state, "echo old > f.html; ln -s out.db link; mkdir rec; cp sketch.data rec/data; "
                        "echo records > rec/data.0");
    const char *snapshot = "ls -A . rec; cksum out.db sketch.data f.html rec/*";
    const char *before = scratch_run(*state, "%s", snapshot);
    refused(*state, "cpquery out.db flamegraph -o out.db", 1, "out.db: is a database");
    refused(*state, "cpquery out.db pprof -o sketch.data", 1, "is a perf recording");
    refused(*state, "cpquery out.db pprof -o rec/data.0", 1, "is a perf recording");
    refused(*state, "cpquery out.db diff out.db -o link", 1, "link: is not a regular file");
    refused(*state, "cpquery out.db pprof -o none/f", 1, "none/f: cannot be written: No such file");
    refused(*state, "ulimit -f 2; cpquery out.db flamegraph -o f.html", 1, "File too large");
    refused(*state, "cpquery out.db top > /dev/full", 1, "standard output: No space left");
    assert_string_equal(scratch_run(*state, "%s", snapshot), before);

    assert_string_equal(scratch_run(*state, "umask 22; chmod 640 out.db; "
                                            "cpquery out.db flamegraph -o f.html --comm child && "
                                            "stat -c %%a f.html"),
                        "640\n");
    const char *page = scratch_run(*state, "cat f.html");
    assert_contains(page, "\"leaf\"");
    assert_contains(page, "--comm child");
    assert_lacks(page, "\"walk\"");
    scratch_run(*state, "cpquery out.db pprof -o p.gz && zcat p.gz | grep -c walk");
}

static void the_version_is_the_librarys(void **state)
{
    assert_contains(scratch_run(*state, "cpquery --version"), "cpquery " CPEXPORT_VERSION "\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(wrong_usage),
        scratch_test(unknown_names_get_the_nearest),
        scratch_test(filters_on_fields_that_were_not_recorded),
        scratch_test(files_that_are_not_our_databases),
        scratch_test(damaged_databases),
        scratch_test(output_files_are_whole_and_cost_nothing),
        scratch_test(the_version_is_the_librarys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
