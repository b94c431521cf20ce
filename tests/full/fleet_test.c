// cpfleet on two shards of Debian's ClickHouse, and on the current engine.
#include "support/fleet_rig.h"
#include "support/rich_recording.h"
#include "support/sketch.h"

static void push_mixed(struct scratch *scratch)
{
    fleet_rig_reset(scratch, "");
    export_mixed(scratch);
    scratch_run(scratch, "cpfleet push " MIXED);
}

static void assert_same_report(struct scratch *scratch, const char *pulled, const char *merged)
{
    const char *expected = scratch_run(scratch, "cpquery merged.db %s >rows && sort rows", merged);
    assert_true(*expected);
    assert_string_equal(scratch_run(scratch, "cpquery pulled.db %s >rows && sort rows", pulled),
                        expected);
}

static void a_pull_equals_a_merge(void **state)
{
    struct scratch *scratch = *state;
    push_mixed(scratch);
    assert_pull_equals_merge(scratch, MIXED);
    assert_same_report(scratch, "folded --off-cpu", "folded --off-cpu");
    assert_same_report(scratch, "folded --off-cpu --samples", "folded --off-cpu --samples");
    assert_same_report(scratch, "folded -e cpu-clock:u --focus sift_down --hide swap_words",
                       "folded -e cpu-clock:u --focus sift_down --hide swap_words");
    assert_lacks(fleet_rig_ask_each(scratch, "SELECT count() > 0 FROM cpfleet.stacks_local"), "0");

    // A merged database is its recordings, and either node serves.
    fleet_rig_reset(scratch, "");
    scratch_run(scratch, "cp merged.db all.db && cpfleet push --server $NODE_1 all.db");
    assert_contains(scratch_expect(scratch, 0, "cpfleet push sketch.db").err, "1 already stored;");
    assert_pull_equals_merge(scratch, MIXED);

    scratch_run(scratch, "cpfleet pull -f -o pulled.db --comm child -e cpu-clock");
    assert_same_report(scratch, "folded", "folded --comm child -e cpu-clock:pH");
    assert_int_equal(scratch_query_number(scratch, "pulled.db", "SELECT samples FROM event_info"),
                     3);
}

static void lines_and_format_1_survive(void **state)
{
    struct scratch *scratch = *state;
    fleet_rig_reset(scratch, "");
    scratch_run(scratch, "xz -dc \"$PROJECT/fixtures/formats/version-1.db.xz\" >old.db");
    export_demo(scratch, "web1", "--lines", "web1.db");
    export_demo(scratch, "demo", "--lines", "same.db");
    struct builder *b = build_rich_recording(scratch, false);
    builder_save(b, scratch_path(scratch, "rich.data"), SAVE_FILE);
    builder_destroy(b);
    scratch_run(scratch, "cpexport -q --lines --kallsyms " RICH_KALLSYMS
                         " --symfs \"$PROJECT\"/" RICH_SYMFS " rich.data rich.db");
    assert_contains(scratch_expect(scratch, 0, "cpfleet push old.db web1.db same.db rich.db").err,
                    "same.db: 1 already stored");
    assert_pull_equals_merge(scratch, "old.db web1.db rich.db");
    assert_same_report(scratch, "lines sift_down -e cpu-clock:u", "lines sift_down -e cpu-clock:u");

    export_demo(scratch, "web2", "", "web2.db");
    assert_contains(scratch_expect(scratch, 1, "cpfleet push web2.db && cpfleet pull -o no.db").err,
                    "different options");
    assert_contains(scratch_expect(scratch, 0, "cpfleet trend main -e cpu-clock:u").err,
                    "different options");
}

static void a_stack_is_stored_once(void **state)
{
    struct scratch *scratch = *state;
    push_mixed(scratch);
    const char *count = fleet_rig_ask(scratch, "SELECT count() FROM cpfleet.stacks");
    export_demo(scratch, "web3", "", "web3.db");
    assert_contains(scratch_expect(scratch, 0, "cpfleet push web3.db").err, "of which 0 are new");
    assert_string_equal(fleet_rig_ask(scratch, "SELECT count() FROM cpfleet.stacks"), count);
}

// A fleet outlives a release, and its rows are shared only by equal keys.
static void keys_are_those_of_the_first_release(void **state)
{
    struct scratch *scratch = *state;
    fleet_rig_reset(scratch, "");
    scratch_run(scratch, "xzcat \"$PROJECT\"/fixtures/formats/version-2.db.xz >old.db && "
                         "cpfleet push old.db");
    assert_string_equal(
        fleet_rig_ask(scratch, "SELECT count(), sum(sipHash64(key)) FROM cpfleet.stacks"),
        "50\t6417826924480866574\n");
    assert_string_equal(
        fleet_rig_ask(scratch,
                      "SELECT sum(sipHash64(concat(key, dso_key, function_key, dso, dso_path, "
                      "symbol_source, kind, file))) FROM cpfleet.frames"),
        "7228567155889735964\n");
}

static void set_date(struct scratch *scratch, const char *database, const char *date)
{
    scratch_run(scratch, "sqlite3 %s \"UPDATE recordings SET recorded_at = unixepoch(%s)\"",
                database, date);
}

static void list_and_trend_select_and_group(void **state)
{
    struct scratch *scratch = *state;
    fleet_rig_reset(scratch, "");
    export_mixed(scratch);
    set_date(scratch, "web1.db", "'2024-03-01 14:59:59'");
    set_date(scratch, "web2.db", "'2024-03-01 15:00:00'");
    scratch_run(scratch, "cpfleet push " MIXED);
    static const char *const cases[][2] = {
        {"", "box cpu-clock web1 web2\n"},
        {"--since 1.5d", "box cpu-clock\n"},
        {"--until 2024-03-01T15:00Z", "web1\n"},
        {"--since 2024-03-01T16:00+01:00 --until 2w", "web2\n"},
        {"--since 9000w --host 'w?b[^1],box'", "box web2\n"},
        {"--host 'web[0-1]'", "web1\n"},
        {"--label service=words --label 'release=1*'", "web2\n"},
        {"--comm 'chi*'", "box\n"},
        {"--event off-cpu", "cpu-clock\n"},
        {"--event sched", "\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(listed_hosts(scratch, cases[i][0]), cases[i][1]);
    assert_contains(scratch_run(scratch, "cpfleet list --host web1"),
                    "2024-03-01T14:59:59Z  web1      430  cpu-clock:u  service=words release=9");

    // In sketch.c, `walk` is three times on one stack.
    assert_string_equal(
        scratch_run(scratch,
                    "cpfleet trend walk --by host --host box --format csv | cut -d, -f1,2,5-"),
        "host,recordings,self_samples,self_period,total_samples,total_period,samples,period\n"
        "box,1,0,0,2,32,8,100\n");
    assert_contains(scratch_run(scratch, "cpfleet trend 'le?f' --comm child --format csv"),
                    ",1,4,1,4,3,10\n");
    assert_string_equal(
        scratch_run(scratch,
                    "cpfleet trend sift_down --by label:release --format csv | cut -d, -f1,5,7"),
        "label:release,self_samples,total_samples\n9,100,357\n10,100,357\n");
    assert_string_equal(
        scratch_run(scratch, "cpfleet trend main --by hour --format csv | cut -d, -f1"),
        "hour\n2024-03-01T14:00Z\n2024-03-01T15:00Z\n");
    assert_contains(scratch_run(scratch, "cpfleet trend main --format json"), "\"2024-03-01\"");
    assert_contains(scratch_expect(scratch, 1, "cpfleet trend nothing").err, "no stored function");
    assert_contains(scratch_expect(scratch, 1, "cpfleet pull --host none -o no.db").err,
                    "no recording is selected");
    scratch_run(scratch, "test ! -e no.db");
}

static void reports_work_on_a_pull_or_say_why_not(void **state)
{
    struct scratch *scratch = *state;
    push_mixed(scratch);
    scratch_run(scratch, "cpfleet pull -o all.db && cpfleet pull --host 'web*' -o p.db");
    static const char *const working[][2] = {
        {"p.db info", "service"},
        {"p.db top --by dso", "words"},
        {"p.db tree --inverted", "compare_words"},
        {"p.db callers swap_words", "sift_down"},
        {"p.db flamegraph -o -", "sift_down"},
        {"p.db pprof -o - | zcat | strings", "sift_down"},
        {"p.db diff web1.db -o -", "sift_down"},
        {"all.db top --off-cpu", "schedule"},
        {"all.db flamegraph --off-cpu -o -", "take_lock"},
        {"all.db pprof --off-cpu -o - | zcat | strings", "take_lock"},
        {"all.db diff waits.db --off-cpu --absolute --fail-above 0% && echo same", "same"},
        {"web1.db diff p.db --fail-above 0% && echo same", "same"},
    };
    for (size_t i = 0; i < COUNT_OF(working); i++)
        assert_contains(scratch_run(scratch, "cpquery %s", working[i][0]), working[i][1]);
    static const char *const refused[] = {
        "timeline",
        "processes",
        "waits",
        "annotate main",
        "firefox -o f.json.gz",
        "top --wall",
        "top --by host",
        "top --pid 1",
        "top --time 10%/1",
        "top --host web1",
        "top --label a=b",
        "top -c words",
        "top -C 0",
        "top --off-cpu --state sleeping",
    };
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_contains(scratch_expect(scratch, 1, "cpquery all.db %s", refused[i]).err,
                        "needs single samples");
    assert_contains(scratch_expect(scratch, 1, "cpquery p.db top --off-cpu").err, "no waits");
    assert_contains(scratch_expect(scratch, 1, "cpfleet push p.db").err, "pulled database");
    assert_contains(scratch_expect(scratch, 1, "cpfleet pull -o p.db").err, "--force");
}

static void text_stays_text(void **state)
{
    struct scratch *scratch = *state;
    static const char text[] = "x'); DROP TABLE cpfleet.sums; --\\ {days} \"é\t%s.+(";
    fleet_rig_reset(scratch, "");
    scratch_write_text(scratch, "text", text);
    struct sketch sketch = {.scratch = scratch,
                            .builder = builder_create(&(struct recording_spec){.hostname = text}),
                            .pid = 10,
                            .base = 0x10000000};
    sketch_start(&sketch);
    sketch_sample(&sketch, text, .time = 5);
    sketch_export(&sketch, "--label \"k'=$(cat text)\"", "odd.db");
    export_demo(scratch, "web1", "", "web1.db");
    scratch_run(scratch,
                "cpfleet push odd.db web1.db && cpfleet pull -o p.db --host \"$(cat text)\" "
                "--label \"k'=$(cat text)*\"");
    assert_equals_merge(scratch, "p.db", "odd.db");
    assert_contains(
        scratch_run(scratch,
                    "cpfleet trend \"$(cat text)\" --by \"label:k'\" --host 'x*' --format csv"),
        ",1,100");
    assert_string_equal(listed_hosts(scratch, "--comm \"$(cat text)\" --event \"$(cat text)\""),
                        "\n");
    assert_contains(scratch_expect(scratch, 1, "cpfleet init --cluster \"$(cat text)\"").err,
                    "has no cluster");
}

static void a_long_name_has_a_trend(void **state)
{
    struct scratch *scratch = *state;
    fleet_rig_reset(scratch, "");
    export_demo(scratch, "web1", "", "web1.db");
    assert_string_equal(
        scratch_run(scratch,
                    "name=$(printf 'std::map<a, b>::%%.0s' $(seq 300))f && sqlite3 web1.db "
                    "\"UPDATE symbols SET name = '$name' WHERE name = 'sift_down'\" && "
                    "cpfleet push web1.db && "
                    "cpfleet trend \"$name\" --format csv | cut -d, -f5,7"),
        "self_samples,total_samples\n100,357\n");
}

static void old_recordings_expire_and_shared_stacks_stay(void **state)
{
    struct scratch *scratch = *state;
    fleet_rig_reset(scratch, "--keep-days 60");
    export_mixed(scratch);
    set_date(scratch, "web1.db", "'now', '-40 days'");
    set_date(scratch, "sketch.db", "'now', '-40 days'");
    set_date(scratch, "waits.db", "'now', '-61 days'");
    assert_contains(scratch_expect(scratch, 1, "cpfleet push " MIXED).err, "waits.db: not stored");
    assert_string_equal(listed_hosts(scratch, ""), "box web1 web2\n");

    scratch_run(scratch,
                "cpfleet init --cluster fleet --keep-days 10 && cpfleet init --cluster fleet "
                "--keep-days 10 --server $NODE_1 && cpfleet expire");
    fleet_rig_await_deletions(scratch);
    assert_string_equal(
        fleet_rig_ask(
            scratch,
            "SELECT (SELECT count() FROM cpfleet.recordings), (SELECT count() FROM cpfleet.sums), "
            "(SELECT count() FROM cpfleet.stacks), (SELECT count() FROM cpfleet.frames WHERE "
            "function = 'walk')"),
        "1\t15\t15\t0\n");
    assert_pull_equals_merge(scratch, "web2.db");
    assert_contains(
        scratch_expect(scratch, 1,
                       "cpfleet init --cluster fleet --keep-days 0 && cpfleet push web1.db")
            .err,
        "older than");
}

// Runs each block of SQL in the page, and leaves their answers in `recipes`.
#define RUN_RECIPES                                                                           \
    "awk '/^```$/ { file = \"\" } file { print >file } /^```sql/ { file = \"recipe\" ++n }' " \
    "\"$PROJECT/docs/fleet.md\" && for recipe in recipe[0-9]; do "                            \
    "curl -sS --fail-with-body --data-binary @$recipe $CPFLEET_SERVER || exit; done >recipes"

static void assert_recipes_answered(struct scratch *scratch)
{
    const char *answers = scratch_run(scratch, "tr -cd '[:print:]' <recipes");
    assert_contains(answers, "words");
    assert_contains(answers, "web2");
}

static void the_recipes_run_and_one_node_serves(void **state)
{
    struct scratch *scratch = *state;
    push_mixed(scratch);
    scratch_run(scratch, RUN_RECIPES);
    assert_recipes_answered(scratch);
    assert_contains(scratch_expect(scratch, 1, "cpfleet init").err, "with --cluster fleet");

    fleet_rig_ask(scratch, "DROP DATABASE cpfleet");
    scratch_run(scratch, "cpfleet init && cpfleet init && cpfleet push " MIXED);
    assert_pull_equals_merge(scratch, MIXED);
    assert_contains(scratch_expect(scratch, 1, "cpfleet init --cluster fleet").err, "for one node");
}

#define ASK_EVERYTHING                                                                 \
    "cpfleet list --since 1d --until 2090-01-01 --label 'release=1*' -e cpu-clock && " \
    "cpfleet trend 'le?f' --by host --comm 'a*,child' --host box -e page-faults && "   \
    "cpfleet trend sift_down --by label:release --host 'web*' && "                     \
    "cpfleet pull -f -o some.db --comm child && cpfleet pull -f -o all.db"

static void every_statement_runs_on_the_current_engine(void **state)
{
    struct scratch *scratch = *state;
    push_mixed(scratch);
    const char *expected = scratch_run(scratch, ASK_EVERYTHING);
    scratch_write_text(scratch, "script",
                       "ask() { curl -sS --fail-with-body --data-binary \"$1\" $CPFLEET_SERVER; }\n"
                       "cpfleet init $1 --keep-days 30\n"
                       "ask 'SHOW CREATE TABLE cpfleet.stacks'$2 | grep -a 'TTL day + 32' >ttl\n"
                       "cpfleet push " MIXED " web1.db\n"
                       "cpfleet forget --host web2 && cpfleet push web2.db\n"
                       "cpfleet expire\n"
                       "ask \"SELECT name FROM system.settings WHERE changed\" >pinned\n"
                       "cpfleet init $1 --keep-days 0\n"
                       "(" RUN_RECIPES ")\n" ASK_EVERYTHING "\n");
    static const char *const layouts[] = {"'' ''", "'--cluster fleet' _local"};
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        assert_string_equal(
            scratch_run(scratch,
                        "rm -rf engine all.db recipes && "
                        "NODE_PATH=\"$PROJECT/build/npm/chdb/node_modules\" "
                        "node \"$PROJECT/tests/full/fleet_chdb.js\" sh -e script %s",
                        layouts[i]),
            expected);
        assert_equals_merge(scratch, "all.db", MIXED);
        scratch_run(
            scratch,
            "grep -aq read_overflow_mode_leaf pinned && grep -aq wait_for_async_insert pinned");
        assert_recipes_answered(scratch);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_pull_equals_a_merge),
        scratch_test(lines_and_format_1_survive),
        scratch_test(a_stack_is_stored_once),
        scratch_test(keys_are_those_of_the_first_release),
        scratch_test(list_and_trend_select_and_group),
        scratch_test(reports_work_on_a_pull_or_say_why_not),
        scratch_test(text_stays_text),
        scratch_test(a_long_name_has_a_trend),
        scratch_test(old_recordings_expire_and_shared_stacks_stay),
        scratch_test(the_recipes_run_and_one_node_serves),
        scratch_test(every_statement_runs_on_the_current_engine),
    };
    return cmocka_run_group_tests(tests, fleet_rig_start, fleet_rig_stop);
}
