// A fleet leaks nothing, and loses nothing: not to an upgrade, a changed cluster or a bad push.
#include "support/fleet_rig.h"
#include "support/sketch.h"

static void start_with_webs(struct scratch *scratch)
{
    fleet_rig_reset(scratch, "");
    export_demo(scratch, "web1", "--label release=9", "web1.db");
    export_demo(scratch, "web2", "--label release=10", "web2.db");
    scratch_run(scratch, "cpfleet push web1.db web2.db");
}

static void arguments_stay_at_home_and_a_pull_is_private(void **state)
{
    struct scratch *scratch = *state;
    fleet_rig_reset(scratch, "");
    export_demo(scratch, "web1", "", "web1.db");
    export_demo(scratch, "web2", "", "web2.db");
    scratch_run(scratch, "for db in web?.db; do sqlite3 $db \"UPDATE recordings SET command_line = "
                         "'perf record -g ./app --token=x'\"; done; "
                         "cpfleet push web1.db && cpfleet push --keep-arguments web2.db");
    assert_string_equal(
        fleet_rig_ask(scratch, "SELECT command_line FROM cpfleet.recordings ORDER BY hostname"),
        "perf record -g ./app\nperf record -g ./app --token=x\n");
    assert_string_equal(
        scratch_run(scratch, "umask 022 && cpfleet pull -qf -o web1.db && stat -c %%a web1.db"),
        "600\n");
}

static void what_the_first_release_stored_pulls_whole(void **state)
{
    struct scratch *scratch = *state;
    fleet_rig_ask_each(scratch, "DROP DATABASE IF EXISTS cpfleet");
    scratch_write_text(
        scratch, "load",
        "tar -xf \"$PROJECT/fixtures/formats/fleet-1.tar.xz\"\n"
        "cat schema.sql cluster.sql | sed \"s/{local}/_local/; s/{cluster}/fleet/\" | "
        "  awk '{ print >\"statement\" 10 + n } /;$/ { n++ }'\n"
        "for node in $CPFLEET_SERVER $NODE_1; do\n"
        "  for file in statement*; do curl -fsS --data-binary @$file $node; done\n"
        "  curl -fsS -d \"INSERT INTO cpfleet.settings VALUES (1, 1, 0, 0, 'fleet')\" $node\n"
        "done\n"
        "for table in frames stacks sums recordings; do curl -fsS --data-binary @$table.rows \\\n"
        "  "
        "\"$CPFLEET_SERVER/"
        "?insert_distributed_sync=1&query=INSERT+INTO+cpfleet.$table+FORMAT+RowBinary\"\n"
        "done\n");
    scratch_run(scratch, "sh -e load");
    assert_pull_equals_merge(scratch, "demo.db waits.db");
    assert_string_equal(scratch_run(scratch, "cpquery pulled.db folded --off-cpu | sort"),
                        scratch_run(scratch, "cpquery waits.db folded --off-cpu | sort"));

    // Hosts may be upgraded before the server is.
    export_demo(scratch, "web1", "--lines", "web1.db");
    assert_contains(scratch_expect(scratch, 0, "cpfleet push web1.db && cpfleet expire").err,
                    "run cpfleet init");
    assert_contains(scratch_expect(scratch, 1, "cpfleet forget --host web1").err,
                    "run cpfleet init");
    scratch_run(scratch,
                "cpfleet init --cluster fleet && cpfleet init --cluster fleet --server $NODE_1");
    assert_contains(scratch_expect(scratch, 0, "cpfleet push demo.db").err, "1 already stored;");
    assert_pull_equals_merge(scratch, "demo.db waits.db web1.db");

    // And after it: that release checks the version, and fills all columns.
    assert_string_equal(fleet_rig_ask(scratch, "SELECT max(version) FROM cpfleet.settings"), "1\n");
    scratch_run(scratch, "tail -n 3 load | sh -e");
    assert_pull_equals_merge(scratch, "demo.db waits.db web1.db");
}

static void a_pull_has_what_format_3_adds(void **state)
{
    struct scratch *scratch = *state;
    fleet_rig_reset(scratch, "");
    export_mixed(scratch);
    scratch_run(
        scratch,
        "forge web1.db \"UPDATE recordings SET as_recorded = 1, input_format = 'folded'; "
        "UPDATE recording_events SET thinned = 1\" && "
        "forge waits.db 'UPDATE recordings SET as_recorded = 1' && "
        "forge web2.db \"UPDATE recordings SET as_recorded = 0, start_time = 5; UPDATE "
        "symbol_kinds "
        "SET kind = 'skipped' WHERE id IN (SELECT id FROM symbols WHERE name = 'swap_words')\" && "
        "cpfleet push web2.db waits.db");
    static const char *const pushed[] = {"web2.db waits.db", "web1.db web2.db waits.db"};
    for (size_t i = 0; i < COUNT_OF(pushed); i++) {
        scratch_run(scratch, "cpfleet push %s && cpexport -qf -o m.db %s", pushed[i], pushed[i]);
        assert_contains(scratch_expect(scratch, 0, "cpfleet pull -f -o p.db").err,
                        "one stack makes two paths");
        const char *sql = "SELECT json_array(fingerprint, as_recorded, input_format, start_time, "
                          "end_time, thinned) "
                          "FROM recordings JOIN recording_events ON recording_id = recordings.id "
                          "WHERE samples AND thinned NOT NULL UNION "
                          "SELECT kind FROM symbol_kinds WHERE kind = 'skipped' AND (SELECT "
                          "count(*) FROM recordings) = 2 ORDER BY 1";
        const char *expected = scratch_query(scratch, "m.db", "%s", sql);
        assert_contains(expected, i ? "1,\"folded\"" : "skipped");
        assert_string_equal(scratch_query(scratch, "p.db", "%s", sql), expected);
    }
}

static void what_is_forgotten_is_gone_and_can_be_pushed_again(void **state)
{
    struct scratch *scratch = *state;
    start_with_webs(scratch);
    assert_contains(scratch_expect(scratch, 1, "cpfleet forget --host web3").err,
                    "no recording is selected");
    for (int round = 0; round < 2; round++) {
        assert_contains(scratch_expect(scratch, 0, "cpfleet forget --host web1").err,
                        "forgot 1 recording");
        assert_string_equal(listed_hosts(scratch, "--server $NODE_1"), "web2\n");
        assert_pull_equals_merge(scratch, "web2.db");
        // The forgotten row is of a later day, and must not hide this one.
        scratch_run(scratch,
                    "sqlite3 web1.db \"UPDATE recordings SET recorded_at = recorded_at - %d; "
                    "UPDATE recording_labels SET value = 'r%d'\"",
                    round * 200000, round);
        assert_contains(scratch_expect(scratch, 0, "cpfleet push web1.db").err, "stored 1");
        assert_contains(scratch_expect(scratch, 0, "cpfleet push web1.db").err,
                        "1 already stored;");
        assert_pull_equals_merge(scratch, "web1.db web2.db");
    }
    scratch_run(scratch, "cpfleet forget --fingerprint $(sqlite3 web2.db 'SELECT "
                         "upper(fingerprint) FROM recordings') "
                         "&& cpfleet expire --server $NODE_1");
    fleet_rig_await_deletions(scratch);
    assert_string_equal(fleet_rig_ask(scratch, "SELECT (SELECT count() FROM cpfleet.recordings), "
                                               "(SELECT uniqExact(content) FROM cpfleet.sums)"),
                        "1\t1\n");
    assert_pull_equals_merge(scratch, "web1.db");
}

static void events_of_one_name_stay_apart(void **state)
{
    struct scratch *scratch = *state;
    fleet_rig_reset(scratch, "");
    sketch_example(scratch, "", "twins.db");
    scratch_run(
        scratch,
        "forge twins.db \"UPDATE selected_events SET name = 'cpu_core/cycles/' WHERE id > 0\" && "
        "cpfleet push twins.db && cpfleet pull -o p.db && cpfleet pull -e cycles --host 'x, box' "
        "-o one.db");
    const char *sql =
        "SELECT unit, samples, period FROM event_info WHERE samples ORDER BY position";
    assert_string_equal(scratch_query(scratch, "p.db", "%s", sql),
                        scratch_query(scratch, "twins.db", "%s", sql));
}

static void nothing_is_stored_of_a_damaged_database(void **state)
{
    struct scratch *scratch = *state;
    fleet_rig_reset(scratch, "");
    export_demo(scratch, "web1", "", "web1.db");
    static const char *const damages[] = {
        "forge bad.db 'DELETE FROM samples WHERE id > 200'",
        "forge bad.db 'DELETE FROM call_path_totals WHERE self_samples > 50'",
        "forge bad.db 'UPDATE call_path_totals SET self_period = self_period / 2'",
        "forge bad.db 'UPDATE recording_events SET samples = samples + 1'",
        ("dd if=/dev/zero of=bad.db conv=notrunc count=1 $(sqlite3 bad.db \"SELECT printf('bs=%d "
         "seek=%d', page_size, "
         "rootpage - 1) FROM pragma_page_size, sqlite_schema WHERE name = 'edge_totals'\")"),
    };
    for (size_t i = 0; i < COUNT_OF(damages); i++) {
        scratch_run(scratch, "cp web1.db bad.db && %s", damages[i]);
        assert_contains(scratch_expect(scratch, 1, "cpfleet push bad.db").err, "damaged");
    }
    assert_string_equal(fleet_rig_ask(scratch, "SELECT count() FROM cpfleet.sums"), "0\n");

    // The first release stored such a part.
    scratch_run(scratch,
                "cp web1.db part.db && forge part.db 'DELETE FROM samples WHERE id > 1; "
                "DELETE FROM call_path_totals WHERE id > (SELECT min(id) FROM call_path_totals "
                "WHERE self_samples); "
                "UPDATE call_path_totals SET self_samples = 1, self_period = (SELECT sum(period) "
                "FROM samples) WHERE self_samples; "
                "UPDATE event_info SET samples = 1, period = (SELECT sum(period) FROM samples); "
                "UPDATE recording_events SET samples = 1, period = (SELECT sum(period) FROM "
                "samples)' && cpfleet push part.db");
    assert_contains(scratch_expect(scratch, 1, "cpfleet push web1.db").err,
                    "only 1 of a recording's 430");
    scratch_run(
        scratch,
        "$(cpfleet push web1.db 2>&1 | grep -o 'cpfleet forget.*') && cpfleet push web1.db");
    assert_pull_equals_merge(scratch, "web1.db");
}

static void a_pull_names_the_recording_that_lacks_sums(void **state)
{
    struct scratch *scratch = *state;
    start_with_webs(scratch);
    fleet_rig_ask_each(scratch, "TRUNCATE TABLE cpfleet.sums_local");
    scratch_run(scratch, "cpfleet push web2.db; $(cpfleet pull --retries 0 -o p.db 2>&1 | grep -o "
                         "'cpfleet forget.*')");
    assert_pull_equals_merge(scratch, "web2.db");
}

#define REPLICA(node)                                                                        \
    "$(sed -n "                                                                              \
    "'s|.*\\(<tcp_port>.*\\)tcp_port>|<replica><host>127.0.0.1</host>\\1port></replica>|p' " \
    "$SERVERS/" node "/config.xml | sed s/tcp_//)"

// Gives both nodes the cluster `changing`, and waits until they have read of it.
static void change_cluster(struct scratch *scratch, const char *shards, const char *described)
{
    scratch_run(scratch,
                "sed -i \"s|<changing>.*</changing>||; "
                "s|</fleet></remote_servers>|</fleet><changing>%s</changing></remote_servers>|\" "
                "$SERVERS/?/config.xml",
                shards);
    fleet_rig_ask_each(scratch, "SYSTEM RELOAD CONFIG");
    assert_string_equal(fleet_rig_ask(scratch, "SELECT max(shard_num), max(replica_num) FROM "
                                               "system.clusters WHERE cluster = 'changing'"),
                        described);
}

static void a_cluster_may_gain_shards_but_no_replicas(void **state)
{
    struct scratch *scratch = *state;
    fleet_rig_ask_each(scratch, "DROP DATABASE IF EXISTS cpfleet");
    export_mixed(scratch);
    change_cluster(scratch, "<shard>" REPLICA("0") "</shard>", "1\t1\n");
    scratch_run(scratch, "cpfleet init --cluster changing && cpfleet init --cluster changing "
                         "--server $NODE_1 && cpfleet push " MIXED);
    const char *count = "SELECT count() FROM cpfleet.sums FINAL",
               *rows = fleet_rig_ask(scratch, count);
    const char *trend = "cpfleet trend sift_down --host 'web*' --format csv",
               *costs = scratch_run(scratch, "%s", trend);

    change_cluster(scratch,
                   "<shard><internal_replication>true</internal_replication>" REPLICA("0")
                       REPLICA("1") "</shard>",
                   "1\t2\n");
    static const char *const commands[] = {"init --cluster changing", "push web1.db", "list",
                                           "pull -o no.db"};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        assert_contains(scratch_expect(scratch, 1, "cpfleet %s", commands[i]).err, "has replicas");

    change_cluster(scratch,
                   "<shard><weight>1</weight>" REPLICA(
                       "0") "</shard><shard><weight>1000</weight>" REPLICA("1") "</shard>",
                   "2\t1\n");
    scratch_run(scratch, "cpfleet push " MIXED);
    assert_string_equal(fleet_rig_ask(scratch, count), rows);
    assert_pull_equals_merge(scratch, MIXED);

    // The first release wrote them again, and so does a push that mends a part.
    scratch_run(scratch, "curl -fsS -d \"SELECT * FROM cpfleet.sums_local WHERE process = 'words' "
                         "LIMIT 20 FORMAT RowBinary\" $CPFLEET_SERVER | "
                         "curl -fsS --data-binary @- "
                         "\"$NODE_1/?query=INSERT+INTO+cpfleet.sums_local+FORMAT+RowBinary\"");
    assert_string_not_equal(fleet_rig_ask(scratch, count), rows);
    assert_pull_equals_merge(scratch, MIXED);
    assert_string_equal(scratch_run(scratch, "%s", trend), costs);
}

static void the_script_for_hosts_keeps_what_it_could_not_push(void **state)
{
    struct scratch *scratch = *state;
    fleet_rig_reset(scratch, "");
    export_demo(scratch, "web1", "", "1.db");
    export_demo(scratch, "web2", "", "2.db");
    scratch_run(scratch, "sed -n '/^failed=0/,/^exit/p' \"$PROJECT/docs/fleet.md\" >script && "
                         "touch -d '9 days ago' 1.db && echo x >0.db");
    scratch_expect(scratch, 1, PROXY " 403 0 sh -e script");
    assert_string_equal(scratch_run(scratch, "echo ?.db"), "0.db 1.db 2.db\n");
    assert_contains(scratch_expect(scratch, 1, "sh -e script").err, "0.db");
    assert_string_equal(scratch_run(scratch, "echo ?.db"), "0.db\n");
    assert_string_equal(listed_hosts(scratch, ""), "web1 web2\n");
}

static void a_trend_follows_a_function_through_its_names(void **state)
{
    struct scratch *scratch = *state;
    fleet_rig_reset(scratch, "");
    static const char *const stacks[][3] = {
        {"parse.isra.0|JS:*work /ci/1/app.js:3:14", "parse_all|JS:*work /ci/1/lib.js:3:14",
         "A$$Lambda$14/0x0000000800c01000.run"},
        {"parse.part.3|JS:~work /ci/22/app.js:3:14", "parse_all|JS:*work /ci/22/lib.js:3:14",
         "A$$Lambda$15/0x0000000800c0a208.run"}};
    for (size_t run = 0; run < COUNT_OF(stacks); run++) {
        struct sketch sketch = {
            scratch, builder_create(&(struct recording_spec){0}), 10, 0x1000, {0}};
        sketch_start(&sketch);
        for (size_t i = 0; i < COUNT_OF(*stacks); i++)
            sketch_sample(&sketch, stacks[run][i], .time = 5 + run);
        sketch_export(&sketch, arena_format(&scratch->strings, "--force --label run=%zu", run),
                      "run.db");
        scratch_run(scratch, "cpfleet push run.db");
    }
    const char *names[] = {"parse", "parse.isra.0", "parse_all", "JS:*work /ci/1/app.js:3:14",
                           stacks[0][2]};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(
            scratch_run(scratch,
                        "cpfleet trend '%s' --by label:run --format csv | sed 1d | cut -d, -f1,7",
                        names[i]),
            "0,1\n1,1\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(arguments_stay_at_home_and_a_pull_is_private),
        scratch_test(what_the_first_release_stored_pulls_whole),
        scratch_test(a_pull_has_what_format_3_adds),
        scratch_test(what_is_forgotten_is_gone_and_can_be_pushed_again),
        scratch_test(events_of_one_name_stay_apart),
        scratch_test(nothing_is_stored_of_a_damaged_database),
        scratch_test(a_pull_names_the_recording_that_lacks_sums),
        scratch_test(a_cluster_may_gain_shards_but_no_replicas),
        scratch_test(the_script_for_hosts_keeps_what_it_could_not_push),
        scratch_test(a_trend_follows_a_function_through_its_names),
    };
    return cmocka_run_group_tests(tests, fleet_rig_start, fleet_rig_stop);
}
