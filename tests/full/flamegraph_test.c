// Makes pages, and opens them in headless browsers. What each must do is in the scenarios of
// flamegraph_*.py.
#include "support/sched_recording.h"
#include "support/sketch.h"
#include "support/sketch_server.h"
#include "web/flamegraph.h"

#define PYTHON "PYTHONPATH=\"$PROJECT/scripts:$PROJECT/tests/full\" python3 -B"

enum {
    APP = 10,
    MILLISECOND = 1000000,
};

struct weighed {
    uint64_t milliseconds;
    const char *stack;
};

static void run_scenario(struct scratch *scratch, const char *scenario)
{
    scratch_run(scratch, PYTHON " -m flamegraph_driver chromium %s", scenario);
}

static void check_page(struct scratch *scratch, const char *options, const char *scenario)
{
    scratch_run(scratch, "cpquery out.db flamegraph -o page.html %s", options);
    run_scenario(scratch, scenario);
}

static struct sketch start(struct scratch *scratch, const char *host)
{
    struct sketch sketch = {.scratch = scratch, .pid = APP, .base = 0x10000000};
    sketch.builder = builder_create(
        &(struct recording_spec){.hostname = host, .command_line = "perf record -g ./app"});
    sketch_start(&sketch);
    return sketch;
}

// One sample for each stack, up to one that is NULL.
static void export_stacks(struct scratch *scratch, const char *host, const struct weighed *stacks,
                          const char *options, const char *database)
{
    struct sketch sketch = start(scratch, host);
    for (uint64_t time = (uint64_t)*host * MILLISECOND; stacks->stack; stacks++)
        sketch_sample(&sketch, stacks->stack, .period = stacks->milliseconds * MILLISECOND,
                      .time = time += MILLISECOND);
    sketch_export(&sketch, options, database);
}

static void export_hundred_samples(struct scratch *scratch)
{
    static const struct weighed stacks[] = {{5, "main|walk"},       {25, "main|walk|walk|walk"},
                                            {10, "main|walk|step"}, {15, "main|run|script"},
                                            {4, "main|run|twin"},   {6, "main|run|twin#2"},
                                            {2, "main|run|?1"},     {3, "main|run|?2"},
                                            {20, "main|io|k:read"}, {10, "[truncated]|walk"}};
    struct sketch sketch = start(scratch, "box");
    uint64_t time = 0;
    for (size_t i = 0; i < COUNT_OF(stacks); i++)
        for (uint64_t n = 0; n < stacks[i].milliseconds; n++)
            sketch_sample(&sketch, stacks[i].stack, .period = MILLISECOND,
                          .time = time += MILLISECOND);
    sketch_export(&sketch, "", "out.db");
    sketch_pass_as_compiled(scratch, "out.db");
    scratch_run(scratch, "forge out.db \"UPDATE symbol_kinds SET kind = 'truncated' WHERE id IN "
                         "(SELECT id FROM symbols WHERE name = '[truncated]')\"");
}

static void mouse_and_keys_work(void **state)
{
    export_hundred_samples(*state);
    check_page(*state, "--pid 10", "graph.controls");
}

static void hostile_names_stay_text(void **state)
{
    export_stacks(*state, "box",
                  (struct weighed[]){{1, "</script><img src=x onerror=alert(1)>"},
                                     {1, "<!--<script>"},
                                     {1, "<!-- style, data and script -->"},
                                     {1, "%s ${x} $& {{x}}&zoom=1+%41"},
                                     {1, "\"'\\ \t\u2028\U0001f525"},
                                     {0}},
                  "", "out.db");
    scratch_run(*state,
                "forge out.db \"UPDATE recordings SET command_line = 'perf </title><i>';"
                "UPDATE selected_events SET name = '<u>'; UPDATE event_info SET unit = '<s>';"
                "UPDATE comms SET comm = '<em>/a,b'; INSERT INTO diagnostics "
                "VALUES (NULL, '<u>', '</SCRIPT>', 1, '<b>remedy', 1)\"");
    check_page(*state, "--comm '<em>/a,b'", "graph.hostile_names");
}

static void empty_profile_says_so(void **state)
{
    sketch_example(*state, "", "out.db");
    check_page(*state, "--pid 999", "graph.empty");
}

static void deep_and_narrow_frames_can_be_reached(void **state)
{
    struct sketch sketch = start(*state, "box");
    struct text stack = {0};
    for (int i = 0; i < 4000; i++)
        text_append_string(&stack, "recurse|");
    text_append_string(&stack, "innermost");
    sketch_sample(&sketch, text_string(&stack), .period = 70000000);
    sketch_sample(&sketch, "wood|needle", .period = 1);
    for (int i = 0; i < 3000; i++) {
        text_clear(&stack);
        text_format(&stack, "small%d", i);
        sketch_sample(&sketch, text_string(&stack), .period = 10000);
    }
    text_deinit(&stack);
    sketch_export(&sketch, "", "out.db");
    check_page(*state, "", "graph.deep_and_narrow");
}

static void diff_matches_by_name(void **state)
{
    static const struct weighed before[] = {
        {40, "main|shrank"}, {30, "main|removed"}, {20, "main|grew"}, {10, "main|script"}, {0}};
    static const struct weighed after[] = {
        {20, "main|script"}, {100, "main|grew"}, {40, "main|added"}, {40, "main|shrank"}, {0}};
    export_stacks(*state, "box", before, "", "before.db");
    export_stacks(*state, "east", after, "", "1.db");
    export_stacks(*state, "west", after, "", "2.db");
    scratch_run(*state, "cpexport -o after.db 1.db 2.db && cp after.db renamed.db &&"
                        "forge renamed.db \"UPDATE dso_info SET stable_name = 'new'\" &&"
                        "cpquery before.db diff after.db -o page.html &&"
                        "cpquery before.db diff after.db --absolute -o absolute.html &&"
                        "cpquery before.db diff renamed.db -o renamed.html &&"
                        "cpquery before.db diff renamed.db --ignore-dso -o by_name.html");
    run_scenario(*state, "graph.diff explorer.comparison");
}

static void diff_matches_two_builds_of_a_real_program(void **state)
{
    static const char *const flags[] = {"-O0 -no-pie", "-O1 -fPIE -pie"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        scratch_run(*state,
                    "cc %s -fno-omit-frame-pointer -o spin \"$PROJECT\"/fixtures/programs/spin.c",
                    flags[i]);
        scratch_record(*state, "-g ./spin");
        scratch_run(*state, "cpexport perf.data %zu.db", i);
    }
    scratch_run(*state, "cpquery 0.db diff 1.db -o page.html");
    run_scenario(*state, "graph.two_builds");
}

static void filters_give_cpquerys_figures(void **state)
{
    sketch_example(*state, "", "out.db");
    scratch_run(*state,
                "cpquery out.db flamegraph --by process --hide walk --samples -o shaped.html");
    check_page(*state, "", "explorer.filters");
}

static void waits_are_split_over_time(void **state)
{
    sketch_waits(*state, "cpu-clock", "out.db");
    check_page(*state, "--wall", "explorer.waits");
}

static void hosts_and_labels_can_be_chosen(void **state)
{
    export_stacks(*state, "east", (struct weighed[]){{3, "main|a"}, {7, "main|b"}, {0}},
                  "--label release=2", "1.db");
    export_stacks(*state, "west", (struct weighed[]){{9, "main|b"}, {2, "main|c"}, {0}},
                  "--label release=1", "2.db");
    export_stacks(*state, "west", (struct weighed[]){{4, "main|c"}, {6, "main|d"}, {0}},
                  "--label release=2", "3.db");
    scratch_run(*state, "cpexport -o out.db 1.db 2.db 3.db");
    check_page(*state, "", "explorer.hosts");
}

static void a_function_has_its_lines(void **state)
{
    scratch_run(*state, "cpexport --lines --inline --symfs \"$PROJECT\"/fixtures/demo/symfs "
                        "\"$PROJECT\"/fixtures/demo/perf.data out.db");
    check_page(*state, "", "explorer.lines");
}

static void inlined_frames_have_their_colour(void **state)
{
    export_hundred_samples(*state);
    scratch_run(*state, "forge out.db \"UPDATE symbol_kinds SET kind = 'inlined' WHERE id IN "
                        "(SELECT id FROM symbols WHERE name = 'run')\"");
    check_page(*state, "", "graph.inlined");
}

static size_t write_page(struct scratch *scratch, size_t size_goal)
{
    struct selection selection;
    struct views views = {0};
    struct text page = {0};
    struct error err;
    struct page_request request = {.sides = &views, .side_count = 1, .size_goal = size_goal};
    assert_ok(selection_open(&selection, scratch_path(scratch, "out.db"),
                             &(struct selection_options){0}, &err) &&
                  views_collect(&views, &selection, false, &err) &&
                  flamegraph_render(&request, &page, &err),
              err);
    size_t size = page.length;
    scratch_write(scratch, "page.html", page.bytes, size);
    text_deinit(&page);
    views_deinit(&views);
    selection_close(&selection);
    return size;
}

static void a_large_profile_keeps_time_coarsely(void **state)
{
    struct sketch sketch = start(*state, "box");
    for (int32_t pid = 100; pid < 2100; pid++) {
        uint64_t time = (uint64_t)pid * MILLISECOND;
        add_fork(sketch.builder, .pid = pid, .parent_pid = APP, .time = time);
        add_comm(sketch.builder, .pid = pid, .name = pid % 2 ? "sort" : "ls", .time = time);
    }
    for (int32_t i = 0; i < 12000; i++)
        sketch_sample(&sketch, i / 5000 ? "main|late" : "main|early", .pid = 100 + i % 2000,
                      .period = 1000 + i % 2 * 500 + i % 7,
                      .time = (uint64_t)(3000 + i % 2000 * 6 + i / 2000 * 30) * MILLISECOND);
    sketch_export(&sketch, "", "out.db");
    scratch_run(*state, "forge out.db \"UPDATE samples SET comm_id = own.id " // as after an exec
                        "FROM comms AS own WHERE c_thread_id = thread_id AND comm <> 'app'\"");
    size_t goal = write_page(*state, PAGE_SIZE_GOAL) - 15000;
    assert_true(write_page(*state, goal) < goal);
    run_scenario(*state, "explorer.many_processes bearings.many_processes");
}

static void what_is_missing_is_told(void **state)
{
    struct sketch sketch = start(*state, "box");
    for (uint64_t i = 1; i <= 19; i++)
        sketch_sample(&sketch, i % 2 ? "main|?1" : "main", .period = 1, .time = i);
    add_lost(sketch.builder, 1, .pid = APP, .time = 20);
    sketch_export(&sketch, "", "out.db");
    scratch_run(*state,
                "forge out.db \"INSERT INTO diagnostics "
                "                 VALUES (NULL, 'truncated_stack', 'copy', 1, 'Copy more.', 1)\" &&"
                "cp out.db sums.db && forge sums.db 'DELETE FROM samples WHERE id' &&"
                "cp out.db untimed.db && forge untimed.db 'UPDATE samples SET time = -1;"
                "  UPDATE recordings SET first_time = NULL, last_time = NULL,"
                "                        start_time = NULL, end_time = NULL' &&"
                "xzcat \"$PROJECT\"/fixtures/formats/version-1.db.xz >format_1.db &&"
                "for it in sums untimed format_1; do"
                "  cpquery $it.db flamegraph -o $it.html || exit; done");
    check_page(*state, "", "explorer.missing");
}

static void make_server_pages(struct scratch *scratch)
{
    sketch_server(scratch, 1, "old_cache", "out.db");
    sketch_server(scratch, 2, "new_cache", "after.db");
    scratch_run(scratch, "cpquery out.db flamegraph -o page.html &&"
                         "cpquery out.db diff after.db -o diff.html");
}

static void the_reader_is_never_lost(void **state)
{
    make_server_pages(*state);
    scratch_run(*state, "cpquery out.db flamegraph --elapsed --during query -o elapsed.html");
    run_scenario(*state, "explorer.spans explorer.elapsed bearings.server walk.walks");
}

static void faults_name_their_recordings(void **state)
{
    static const char *const hosts[] = {"east", "west"}, *const days[] = {"monday", "tuesday"};
    for (size_t i = 0; i < COUNT_OF(hosts); i++) {
        struct sketch sketch = start(*state, hosts[i]);
        for (uint64_t time = 1; time <= 10; time++)
            sketch_sample(&sketch, "main", .period = 2 - i, .time = time);
        add_lost(sketch.builder, i ? 1 : 4, .pid = APP, .time = 20);
        sketch_export(&sketch, "", "part.db");
        scratch_run(*state,
                    "forge part.db \"UPDATE recordings SET name = "
                    "'/srv/profiles/of/the/nightly/runs/%s/perf.data'\" && mv part.db %zu.db",
                    days[i], i);
    }
    sketch_waits(*state, "cpu-clock", "waits.db");
    scratch_run(*state, "forge 0.db \"INSERT INTO diagnostics VALUES"
                        "  (NULL, 'uncertain', 'jit', 1, 'Names were reused.', 1),"
                        "  (NULL, 'repaired_stack', 'app', 2, 'A caller was put back.', 1),"
                        "  (NULL, 'skipped_frames', 'app', 3, 'Frames are missing.', 1)\" &&"
                        "cpexport -o out.db 0.db 1.db && cpexport -o all.db out.db waits.db &&"
                        "cpquery all.db flamegraph --off-cpu -o waits.html");
    check_page(*state, "", "bearings.merged");
}

static void odd_names_can_be_told_apart(void **state)
{
    export_stacks(
        *state, "box",
        (struct weighed[]){
            {50, "main|[skipped]|a_long_name_that_would_take_a_backtracking_search_years"},
            {20, "main|std::operator< <std::pair<int, long>, std::allocator<char> >"},
            {15, "main|std::vector<Apple, std::allocator<Apple> >::push_back"},
            {10, "main|std::vector<Pear, std::allocator<Pear> >::push_back"},
            {3, "main|twin"},
            {2, "main|twin#2"},
            {0}},
        "", "out.db");
    sketch_pass_as_compiled(*state, "out.db");
    scratch_run(*state, "forge out.db \"UPDATE symbol_kinds SET kind = 'skipped' WHERE id IN "
                        "(SELECT id FROM symbols WHERE name = '[skipped]')\"");
    check_page(*state, "", "bearings.names");
}

static void firefox_shows_the_same(void **state)
{
    scratch_require(*state, "a private network, to confine Firefox", "unshare -rn true");
    make_server_pages(*state);
    scratch_run(*state, "mkdir server && mv *.db *.html server");
    export_hundred_samples(*state);
    scratch_run(*state, "cpquery out.db flamegraph --pid 10 -o page.html");
    scratch_run(*state, "unshare -rn sh -c 'ip link set lo up && " PYTHON
                        " -m flamegraph_driver firefox graph.controls server/ bearings.server"
                        " walk.walks'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(mouse_and_keys_work),
        scratch_test(hostile_names_stay_text),
        scratch_test(empty_profile_says_so),
        scratch_test(deep_and_narrow_frames_can_be_reached),
        scratch_test(diff_matches_by_name),
        scratch_test(diff_matches_two_builds_of_a_real_program),
        scratch_test(filters_give_cpquerys_figures),
        scratch_test(waits_are_split_over_time),
        scratch_test(hosts_and_labels_can_be_chosen),
        scratch_test(a_function_has_its_lines),
        scratch_test(inlined_frames_have_their_colour),
        scratch_test(a_large_profile_keeps_time_coarsely),
        scratch_test(what_is_missing_is_told),
        scratch_test(the_reader_is_never_lost),
        scratch_test(faults_name_their_recordings),
        scratch_test(odd_names_can_be_told_apart),
        scratch_test(firefox_shows_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
