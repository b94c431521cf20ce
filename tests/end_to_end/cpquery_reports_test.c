// Each report of cpquery, in each format, on databases whose answers are known.
#include "base/columns.h"
#include "support/sketch.h"

static const char *ask(struct scratch *scratch, const char *arguments)
{
    return scratch_run(scratch, "unset COLUMNS; cpquery out.db %s", arguments);
}

static struct sketch start_plain(struct scratch *scratch, int32_t pid, uint64_t base)
{
    struct sketch sketch = {scratch, builder_create(&(struct recording_spec){0}), pid, base, {0}};
    sketch_start(&sketch);
    return sketch;
}

static void top_keeps_twins_and_unknown_places_apart(void **state)
{
    sketch_example(*state, "", "out.db");
    sketch_pass_as_compiled(*state, "out.db");
    assert_string_equal(ask(*state, "top -n 5"),
                        "  Self   Total  Samples  DSO                Function\n"
                        "64.00%  64.00%        3  [JIT] tid 10       leaf\n"
                        "12.00%  12.00%        1  [JIT] tid 10       helper@0x10000500\n"
                        "10.00%  10.00%        1  [kernel.kallsyms]  copy\n"
                        " 8.00%   8.00%        1  [JIT] tid 10       helper@0x10000600\n"
                        " 6.00%   6.00%        2  [JIT] tid 10       unknown@0x10000910\n");
    assert_string_equal(ask(*state, "top -n 1 --sort total --samples --format csv"),
                        "self_percent,total_percent,self_samples,self_period,total_samples,"
                        "total_period,function,dso,label,symbol_id\n"
                        "0.0,87.5,0,0,7,96,main,[JIT] tid 10,main,2\n");
    assert_string_equal(ask(*state, "top -n 1 --format json"),
                        "[\n{\"self_percent\": 64.0, \"total_percent\": 64.0, \"self_samples\": 3, "
                        "\"self_period\": 64, \"total_samples\": 3, \"total_period\": 64, "
                        "\"function\": \"leaf\", \"dso\": \"[JIT] tid 10\", \"label\": \"leaf\", "
                        "\"symbol_id\": 1}\n]\n");
}

static void tree_is_depth_first_and_can_be_pruned(void **state)
{
    sketch_example(*state, "", "out.db");
    sketch_pass_as_compiled(*state, "out.db");
    assert_string_equal(ask(*state, "tree --min-percent 12 --max-depth 4"),
                        " Total    Self  DSO           Depth  Function\n"
                        "96.00%   0.00%  [JIT] tid 10      1  main\n"
                        "58.00%   0.00%  [JIT] tid 10      2    parse\n"
                        "40.00%  40.00%  [JIT] tid 10      3      leaf\n"
                        "32.00%   0.00%  [JIT] tid 10      2    walk\n"
                        "20.00%   0.00%  [JIT] tid 10      3      walk\n"
                        "20.00%   0.00%  [JIT] tid 10      4        walk\n"
                        "12.00%  12.00%  [JIT] tid 10      3      helper@0x10000500\n");
    assert_contains(ask(*state, "tree"), " 4.00%   4.00%  [JIT] tid 10           1  leaf\n");
}

static void callers_and_callees(void **state)
{
    sketch_example(*state, "", "out.db");
    sketch_pass_as_compiled(*state, "out.db");
    assert_string_equal(ask(*state, "callers helper"),
                        "Callers of helper@0x10000500 in [JIT] tid 10\n"
                        " Share  Of callee  Samples  DSO           Caller\n"
                        "12.00%    100.00%        1  [JIT] tid 10  walk\n\n"
                        "Callers of helper@0x10000600 in [JIT] tid 10\n"
                        " Share  Of callee  Samples  DSO           Caller\n"
                        " 8.00%    100.00%        1  [JIT] tid 10  parse\n");
    assert_lacks(ask(*state, "callers helper@0x10000600"), "walk");
    assert_string_equal(ask(*state, "callees walk"),
                        "Callees of walk in [JIT] tid 10\n"
                        " Share  Of caller  Samples  DSO           Callee\n"
                        "20.00%     62.50%        1  [JIT] tid 10  leaf\n"
                        "20.00%     62.50%        1  [JIT] tid 10  walk\n"
                        "12.00%     37.50%        1  [JIT] tid 10  helper@0x10000500\n");
    struct outcome none = scratch_expect(*state, 0, "cpquery out.db callers main --format json");
    assert_string_equal(none.out, "[\n]\n");
    assert_contains(none.err, "main has no callers");
}

static void info_tells_what_is_missing(void **state)
{
    sketch_example(*state, "--max-stack 3", "out.db");
    const char *info = ask(*state, "info");
    assert_contains(info, "Recording\n  command             perf record -g ./app\n");
    assert_contains(info, "  time range          1.000000000,10.000000000\n");
    assert_contains(info, "  alignment-faults    0 samples");
    assert_contains(info,
                    "  cpu-clock:pH        8 samples, with a period of 100 nanoseconds in all; "
                    "99 a second\n");
    assert_contains(strstr(info, "\nMissing\n"), "(truncated_stack: 2)\n");
    assert_contains(ask(*state, "info --format csv"), "\nrecording,,host,box,\n");
    assert_contains(ask(*state, "info --sql | sqlite3 out.db"), "\nrecording||host|box|\n");
    assert_string_equal(ask(*state, "info --width 40 | wc -L"), "40\n");
}

static void events_are_chosen_and_never_added(void **state)
{
    sketch_example(*state, "", "out.db");
    struct outcome chosen = scratch_expect(*state, 0, "cpquery out.db folded");
    assert_string_equal(chosen.out, "leaf 4\nmain;parse;entry;copy 10\nmain;parse;helper 8\n"
                                    "main;parse;leaf 40\nmain;unknown 6\nmain;walk;helper 12\n"
                                    "main;walk;walk;walk;leaf 20\n");
    assert_string_equal(chosen.err,
                        "cpquery: showing cpu-clock:pH; --event chooses another: page-faults\n");
    assert_string_equal(ask(*state, "folded -e cpu-clock:pH 2>&1"), chosen.out);
    assert_string_equal(ask(*state, "folded -e cpu-clock"), chosen.out);
    assert_string_equal(ask(*state, "folded -e Page-Faults"), "main;parse 3\nmain;walk;leaf 1\n");
    assert_string_equal(ask(*state, "folded -e 2 --samples"), "main;parse 1\nmain;walk;leaf 1\n");
    assert_string_equal(ask(*state, "top -e alignment-faults 2>&1"),
                        "cpquery: out.db: no samples of alignment-faults were selected\n");
}

static void an_empty_result_gets_its_true_cause(void **state)
{
    static const char *const cases[][2] = {
        {"out.db tree --pid 99", "out.db: no samples of cpu-clock:pH were selected\n"},
        {"out.db callers leaf --pid 99", "out.db: no samples of cpu-clock:pH were selected\n"},
        {"out.db top --time 50,60",
         "the window lies outside the recording, whose time range info shows\n"},
        {"out.db tree --min-percent 99", "no call path has 99% of the selected samples"},
        {"flat.db callers main", "flat.db: the samples have no call chains; record with -g\n"},
        {"flat.db diff none.db", "none.db: no samples of "},
        {"none.db diff flat.db", "none.db: no samples of "},
        {"none.db top --cpu 0 --time 10%", "none.db: no samples of "},
    };
    sketch_example(*state, "", "out.db");
    struct sketch sketch = start_plain(*state, 10, 0x100000);
    sketch_sample(&sketch, "=main", .period = 1);
    sketch_export(&sketch, "", "flat.db");
    sketch = start_plain(*state, 10, 0x100000);
    sketch_export(&sketch, "", "none.db");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(scratch_run(*state, "cpquery %s 2>&1", cases[i][0]), cases[i][1]);
}

static void the_default_event_is_the_first_that_was_asked_for(void **state)
{
    struct sketch sketch = {*state, builder_create(&(struct recording_spec){0}), 10, 0x100000, {0}};
    add_event(sketch.builder, .name = "cpu_atom/cycles/");
    add_event(sketch.builder, .name = "cpu_core/cycles/");
    add_event(sketch.builder, .name = "early");
    add_event(sketch.builder, .name = "cpu_core/branches:ppp/");
    add_event(sketch.builder, .name = "cpu/slots,period=9/");
    add_event(sketch.builder, .name = "faults/freq=9/u");
    sketch_start(&sketch);
    sketch_sample(&sketch, "loader", .event = 2, .time = 1);
    sketch_sample(&sketch, "main", .event = 1, .time = 2);
    sketch_export(&sketch, "", "out.db");
    assert_string_equal(ask(*state, "folded"), "main 1\n");
    assert_string_equal(ask(*state, "folded -e cycles"), "main 1\n");
    assert_contains(ask(*state, "top -e branches 2>&1"), "samples of cpu_core/branches:ppp/ ");
    assert_contains(ask(*state, "top -e slots 2>&1"), "samples of cpu/slots,period=9/ ");
    assert_contains(ask(*state, "top -e faults 2>&1"), "samples of faults/freq=9/u ");
}

static void filters_choose_samples(void **state)
{
    // The periods of the samples, in time order, are 40 20 12 8 10 3 3 4.
    static const char *const sums[][2] = {
        {"--pid 20", "10"},
        {"--pid '10, 20'", "100"},
        {"--tid 11-20", "40"},
        {"--comm app", "100"},
        {"--comm child", "10"},
        {"--comm worker", "10"},
        {"-c worker,child", "20"},
        {"-C 1,2-3", "50"},
        {"--time 2,3", "32"},
        {"--time '2, 3'", "32"},
        {"--time ,1.999999999", "40"},
        {"--time 7", "7"},
        {"--time '1,1 8,'", "44"},
        {"--time 50%", "90"},
        {"--time 50%/2", "10"},
        {"--time 10%/1,40%-50%", "50"},
        {"--tid 11 --cpu 2", "20"},
        {"--pid 99", "0"},
    };
    sketch_example(*state, "", "out.db");
    for (size_t i = 0; i < COUNT_OF(sums); i++)
        assert_string_equal(
            scratch_run(*state,
                        "cpquery out.db folded %s | awk '{s += $2} END {printf \"%%d\", s}'",
                        sums[i][0]),
            sums[i][1]);
}

static void diff_matches_names_across_pids_and_addresses(void **state)
{
    struct sketch sketch = start_plain(*state, 10, 0x100000);
    sketch_sample(&sketch, "main|same", .period = 1);
    sketch_sample(&sketch, "main|gone", .period = 2);
    sketch_sample(&sketch, "main|twin|twin#2", .period = 1);
    sketch_export(&sketch, "", "out.db");
    sketch = start_plain(*state, 77, 0x5000000);
    sketch_sample(&sketch, "main|twin", .period = 50);
    sketch_sample(&sketch, "main|new", .period = 25);
    sketch_sample(&sketch, "main|twin#2", .period = 75);
    sketch_sample(&sketch, "main|same", .period = 50);
    sketch_export(&sketch, "", "\"it's.db\"");
    assert_string_equal(ask(*state, "diff \"it's.db\""),
                        "Before: 4 ns of cpu-clock in 1 recording\n"
                        "After:  200 ns of cpu-clock in 1 recording (+4900.0%)\n\n"
                        "  Self  Before   After   Total  DSO    Function\n"
                        "-50.00  50.00%   0.00%  -50.00  [JIT]  gone\n"
                        "+37.50  25.00%  62.50%  +37.50  [JIT]  twin\n"
                        "+12.50   0.00%  12.50%  +12.50  [JIT]  new\n"
                        " +0.00  25.00%  25.00%   +0.00  [JIT]  same\n"
                        " +0.00   0.00%   0.00%   +0.00  [JIT]  main\n");
    const char *page = ask(*state, "diff \"it's.db\" -o -");
    assert_contains(page, "\"gone\"");
    assert_contains(page, "\"new\"");
}

static void the_printed_query_gives_the_report(void **state)
{
    static const char *const commands[] = {
        "top",
        "top --comm \"worker,it's\" --samples",
        "tree --cpu 0-2",
        "callers helper",
        "callees walk --pid 10",
        "folded",
        "lines leaf",
        "diff out.db --time 2,6",
    };
    sketch_example(*state, "--lines", "out.db");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *report = scratch_run(*state,
                                         "cpquery out.db %s --format csv > report.csv && sqlite3 "
                                         ":memory: '.import --csv report.csv r' 'SELECT * FROM r'",
                                         commands[i]);
        assert_true(*report);
        assert_string_equal(scratch_run(*state,
                                        "cpquery out.db %s --sql | sqlite3 -bail -readonly out.db",
                                        commands[i]),
                            report);
    }
}

static void reports_without_filters_read_no_samples(void **state)
{
    const char *all = "for c in info top tree 'callers leaf' 'callees main' folded 'diff out.db'; "
                      "do cpquery out.db $c || exit; done";
    sketch_example(*state, "", "out.db");
    const char *before = scratch_run(*state, "%s", all);
    assert_string_equal(scratch_run(*state, "sqlite3 out.db 'DROP TABLE samples'; %s", all),
                        before);
}

static void names_stay_text(void **state)
{
    struct sketch sketch = start_plain(*state, 10, 0x100000);
    sketch_sample(&sketch, "=cmd", .period = 1);
    sketch_sample(&sketch, "main|other", .period = 2);
    sketch_export(&sketch, "", "out.db");
    scratch_run(*state, "sqlite3 out.db \"UPDATE symbols SET name = '=cmd' WHERE name = 'cmd'; "
                        "UPDATE symbols SET name = 'a;''b' || char(34, 44, 10, 27, 155, 92) || "
                        "CAST(x'ff' AS TEXT) WHERE name = 'other'\"");
    assert_contains(ask(*state, "top"), "  a;'b\",\\x0a\\x1b\\x9b\\\xef\xbf\xbd\n");
    assert_string_equal(ask(*state, "folded"),
                        "=cmd 1\nmain;a:'b\",\\x0a\\x1b\\x9b\\\xef\xbf\xbd 2\n");
    const char *csv = ask(*state, "top --format csv");
    assert_contains(csv, ",'=cmd,");
    assert_contains(csv, ",\"a;'b\"\",\n\x1b\xc2\x9b\\\xef\xbf\xbd\",");
    assert_string_equal(ask(*state, "top --format json > top.json; sqlite3 :memory: \"SELECT "
                                    "CAST(readfile('top.json') AS TEXT) ->> '\\$[0].function'\""),
                        "a;'b\",\n\x1b\xc2\x9b\\\xef\xbf\xbd\n");
    assert_contains(ask(*state, "callers \"$(sqlite3 out.db \"SELECT name FROM symbols WHERE name "
                                "GLOB 'a*'\")\""),
                    "  main\n");
}

static void text_fits_the_terminal(void **state)
{
    struct sketch sketch = start_plain(*state, 10, 0x100000);
    sketch_sample(&sketch, "std::vector<std::pair<std::string, int>>::push_back", .period = 3);
    sketch_sample(&sketch, "関数関数関数関数関数関数関数関数関数関数", .period = 1);
    sketch_export(&sketch, "", "out.db");
    const char *fitted = "  Self   Total  Samples  DSO       Function\n"
                         "75.00%  75.00%        1  [JI...10  std::vector<>::push_back\n"
                         "25.00%  25.00%        1  [JI...10  関数関数関...関数関数関数\n";
    assert_string_equal(ask(*state, "top --width 60"), fitted);
    assert_string_equal(scratch_run(*state, "LC_ALL=C COLUMNS=60 cpquery out.db top"), fitted);
    assert_contains(ask(*state, "top"), "std::vector<std::pair<std::string, int>>::push_back");
}

static void only_template_arguments_are_dropped(void **state)
{
    static const char *const cases[][2] = {
        {"a_<b<c> >::d<decltype (p->q)> (inlined)", "a_<>::d<> (inlined)"},
        {"<alloc::Vec<T> as Drop>::drop", "<alloc::Vec<> as Drop>::drop"},
        {"f<int>::operator()<g<int> >", "f<>::operator()<>"},
        {"set<int>::operator<", "set<>::operator<"},
        {"std::operator<< <char>", "std::operator<< <char>"},
        {"ptr<T>::operator->", "ptr<>::operator->"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct text text = {0};
        append_without_templates(&text, cases[i][0]);
        assert_string_equal(text_string(&text), cases[i][1]);
        text_deinit(&text);
    }
    (void)state;
}

static void deep_stacks_stay_whole(void **state)
{
    struct sketch sketch = start_plain(*state, 10, 0x100000);
    char *stack = arena_allocate(&sketch.scratch->strings, 2 * 5000);
    for (size_t i = 0; i < 2 * 5000 - 1; i++)
        stack[i] = "a|b|"[i % 4];
    sketch_sample(&sketch, stack, .period = 7);
    sketch_export(&sketch, "", "out.db");
    assert_string_equal(scratch_query(*state, "out.db",
                                      "SELECT max(depth), length(stack) FROM sample_frames, stacks "
                                      "WHERE sample_id = 1 AND id = 5001"),
                        "5000|9999");
    assert_string_equal(ask(*state, "folded | wc -c"), "10002\n");
    assert_string_equal(ask(*state, "tree --pid 10 --width 60 | wc -l"), "5001\n");
    assert_contains(ask(*state, "callers a --pid 10"),
                    "100.00%    100.00%        1  [JIT] tid 10  b");
}

static void views_need_no_trusted_schema(void **state)
{
    sketch_example(*state, "", "out.db");
    assert_string_equal(
        scratch_query(*state, "out.db",
                      "PRAGMA trusted_schema = OFF; SELECT (SELECT count(*) FROM functions), "
                      "(SELECT count(*) FROM call_edges), (SELECT max(stack) FROM stacks), "
                      "(SELECT count(*) FROM sample_frames)"),
        "12|13|main;walk;walk;walk;leaf|28");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(top_keeps_twins_and_unknown_places_apart),
        scratch_test(tree_is_depth_first_and_can_be_pruned),
        scratch_test(callers_and_callees),
        scratch_test(info_tells_what_is_missing),
        scratch_test(events_are_chosen_and_never_added),
        scratch_test(an_empty_result_gets_its_true_cause),
        scratch_test(the_default_event_is_the_first_that_was_asked_for),
        scratch_test(filters_choose_samples),
        scratch_test(diff_matches_names_across_pids_and_addresses),
        scratch_test(the_printed_query_gives_the_report),
        scratch_test(reports_without_filters_read_no_samples),
        scratch_test(names_stay_text),
        scratch_test(text_fits_the_terminal),
        cmocka_unit_test(only_template_arguments_are_dropped),
        scratch_test(deep_stacks_stay_whole),
        scratch_test(views_need_no_trusted_schema),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
