// Whatever happens to a push, it counts once or not at all; whatever happens to a reply, a result
// is whole or an error.
#include "support/fleet_rig.h"

#include <stdio.h>
#include <unistd.h>

static int count_requests(struct scratch *scratch, const char *command)
{
    return (int)strtol(scratch_run(scratch, PROXY " none 0 %s >/dev/null && cat requests", command),
                       NULL, 10);
}

static void start_with_one(struct scratch *scratch)
{
    fleet_rig_reset(scratch, "");
    export_mixed(scratch);
    scratch_run(scratch, "cpfleet push sketch.db");
}

// Leaves only sketch.db, so that the next push has stacks and frames to write.
static void forget_web1(struct scratch *scratch)
{
    scratch_run(scratch, "for table in recordings sums stacks frames; do curl -fsS -d "
                         "\"TRUNCATE TABLE cpfleet.${table}_local\" $CPFLEET_SERVER $NODE_1; done; "
                         "cpfleet push sketch.db");
}

static void a_push_that_is_killed_is_not_seen(void **state)
{
    struct scratch *scratch = *state;
    start_with_one(scratch);
    int last = count_requests(scratch, "cpfleet push web1.db");
    for (int request = 5; request <= last; request++) { // the first four only ask
        forget_web1(scratch);
        scratch_expect(scratch, 137, PROXY " kill-midway %d cpfleet push web1.db", request);
        assert_pull_equals_merge(scratch, "sketch.db");
        forget_web1(scratch);
        scratch_expect(scratch, 137, PROXY " kill %d cpfleet push web1.db", request);
        assert_pull_equals_merge(scratch, request < last ? "sketch.db" : "sketch.db web1.db");
        scratch_run(scratch, "cpfleet push web1.db");
        assert_pull_equals_merge(scratch, "sketch.db web1.db");
    }
}

static void a_push_outlasts_a_lost_reply(void **state)
{
    struct scratch *scratch = *state;
    start_with_one(scratch);
    int last = count_requests(scratch, "cpfleet push web1.db");
    for (int request = 1; request <= last; request++) {
        forget_web1(scratch);
        assert_contains(
            scratch_expect(scratch, 0, PROXY " hang-up %d cpfleet push web1.db", request).err,
            "stored 1 recording");
        assert_pull_equals_merge(scratch, "sketch.db web1.db");
    }
}

static void other_exports_of_a_recording_count_once(void **state)
{
    struct scratch *scratch = *state;
    start_with_one(scratch);
    export_demo(scratch, "web1", "--label release=other", "labelled.db");
    scratch_run(scratch, "cpexport -q web1.data unnamed.db");
    int last = count_requests(scratch, "cpfleet push unnamed.db");
    forget_web1(scratch);
    scratch_expect(scratch, 137, PROXY " kill %d cpfleet push unnamed.db", last - 1);
    const char *said =
        scratch_expect(scratch, 0, "cpfleet push web1.db web1.db labelled.db unnamed.db").err;
    assert_contains(said, "labelled.db: 1 already stored");
    assert_contains(said, "unnamed.db: 1 already stored from another export");
    assert_pull_equals_merge(scratch, "sketch.db web1.db");
}

static void pushes_at_once_count_once(void **state)
{
    struct scratch *scratch = *state;
    start_with_one(scratch);
    scratch_run(scratch,
                "cpfleet push web1.db web2.db & a=$!; cpfleet push --server $NODE_1 web1.db "
                "web2.db & b=$!; cpfleet push web2.db web1.db && wait $a && wait $b");
    assert_pull_equals_merge(scratch, "sketch.db web1.db web2.db");

    // What a race leaves if one export has another day, and one is of format 1.
    scratch_run(scratch,
                "cp web1.db later.db && cp web2.db half.db && "
                "sqlite3 later.db 'UPDATE recordings SET recorded_at = recorded_at + 90000' && "
                "sqlite3 half.db 'UPDATE recordings SET recorded_at = recorded_at + 1, "
                "fingerprint = substr(fingerprint, 1, 16)' && " PROXY
                " unaware 0 cpfleet push later.db half.db");
    assert_string_equal(fleet_rig_ask(scratch, "SELECT count() FROM cpfleet.recordings FINAL"),
                        "4\n");
    assert_pull_equals_merge(scratch, "sketch.db web1.db web2.db");
}

static void a_reply_that_breaks_off_is_an_error(void **state)
{
    struct scratch *scratch = *state;
    start_with_one(scratch);
    scratch_run(scratch, "cpfleet push web1.db");
    static const char *const faults[][2] = {
        {"half", "broke off"}, {"empty", "broke off"}, {"exception", "Connection reset by peer"}};
    const char *pull = "cpfleet pull --retries 0 --comm '*' -o p.db",
               *trend = "cpfleet trend main --retries 0 -e cpu-clock:pH";
    int last = count_requests(scratch, pull);
    scratch_run(scratch, "rm p.db");
    for (int request = 1; request <= last; request++) {
        if (request == last - 4) // which shards have the sums: with no copies, any answer serves
            continue;
        for (size_t i = 0; i < COUNT_OF(faults); i++)
            assert_contains(
                scratch_expect(scratch, 1, PROXY " %s %d %s", faults[i][0], request, pull).err,
                faults[i][1]);
        if (request > 4) // the first four have one row
            assert_contains(scratch_expect(scratch, 1, PROXY " one-row %d %s", request, pull).err,
                            "broke off");
    }
    scratch_run(scratch, "test ! -e p.db");
    for (int total = count_requests(scratch, trend), request = 3; request <= total;
         request += 1 + (request == total - 2))
        assert_string_equal(scratch_expect(scratch, 1, PROXY " empty %d %s", request, trend).out,
                            "");
    scratch_run(scratch, PROXY " exception %d cpfleet pull -o p.db", last - 1);
    assert_equals_merge(scratch, "p.db", "sketch.db web1.db");
}

static void lost_rows_are_an_error_until_pushed_again(void **state)
{
    struct scratch *scratch = *state;
    start_with_one(scratch);
    static const char *const tables[] = {"sums", "stacks", "frames"};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        char sql[64];
        snprintf(sql, sizeof sql, "TRUNCATE TABLE cpfleet.%s_local", tables[i]);
        fleet_rig_ask_each(scratch, sql);
        assert_contains(scratch_expect(scratch, 1, "cpfleet pull --retries 0 -o p.db").err,
                        tables[i]);
        scratch_run(scratch, "cpfleet push sketch.db");
        assert_pull_equals_merge(scratch, "sketch.db");
    }
}

static void a_limit_of_the_users_profile_is_an_error(void **state)
{
    struct scratch *scratch = *state;
    start_with_one(scratch);
    scratch_run(scratch, "cpfleet push web1.db");
    assert_contains(
        scratch_expect(scratch, 1, "CPFLEET_USER=capped cpfleet trend main --retries 0 --host web1")
            .err,
        "exceeded");
}

static void retries_are_bounded(void **state)
{
    struct scratch *scratch = *state;
    fleet_rig_reset(scratch, "");
    assert_contains(scratch_expect(scratch, 1, PROXY " 503 0 cpfleet list --retries 2").err,
                    "not available (HTTP status 503) (tried 3 times)");
    assert_string_equal(scratch_run(scratch, "cat requests"), "3");
    assert_contains(scratch_expect(scratch, 1, PROXY " 404 0 cpfleet list").err, "not ClickHouse");
    assert_string_equal(scratch_run(scratch, "cat requests"), "1");
    assert_contains(
        scratch_expect(scratch, 1, PROXY " silence 1 cpfleet list --timeout 1 --retries 0").err,
        "cannot reach");
    for (int request = 3; request <= 9; request += 3) {
        fleet_rig_ask(scratch, "DROP DATABASE cpfleet");
        scratch_run(scratch, PROXY " hang-up %d cpfleet init --cluster fleet && cpfleet list",
                    request);
    }
}

static void wrong_settings_name_their_cause(void **state)
{
    struct scratch *scratch = *state;
    start_with_one(scratch);
    scratch_run(scratch, "CPFLEET_USER=fleet CPFLEET_PASSWORD='s3cret pw' cpfleet pull -o p.db && "
                         "test $(grep -c s3cret p.db) = 0");
    static const char *const refused[] = {
        "CPFLEET_USER=fleet CPFLEET_PASSWORD=hunter2 cpfleet list",
        "CPFLEET_USER=hunter2 cpfleet list",
        "CPFLEET_PASSWORD=hunter2 " PROXY " 403 0 cpfleet list",
        "echo machine 127.0.0.1 login fleet password hunter2 >.netrc && cpfleet list",
    };
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        const char *said = scratch_expect(scratch, 1, "%s", refused[i]).err;
        assert_contains(said, "the user or the password is wrong");
        assert_lacks(said, "hunter2");
        assert_lacks(said, "Basic");
    }
    scratch_run(
        scratch,
        "echo 'machine 127.0.0.1 login fleet password \"s3cret pw\"' >.netrc && cpfleet list");

    scratch_run(scratch,
                "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout "
                "key.pem -out cert.pem -subj /CN=fleet -addext subjectAltName=IP:127.0.0.1");
    assert_contains(scratch_expect(scratch, 1, PROXY " tls 0 cpfleet list").err, "certificate");
    assert_contains(scratch_run(scratch, "CPFLEET_CA_FILE=cert.pem " PROXY " tls 0 cpfleet list"),
                    "box");

    scratch_run(scratch, "rm .netrc");
    assert_contains(scratch_expect(scratch, 1,
                                   "cpfleet list --server http://127.0.0.1:$(sed -n "
                                   "'s/.*<tcp_port>\\(.*\\)<.*/\\1/p' $SERVERS/0/config.xml)")
                        .err,
                    "port 8123");
    fleet_rig_ask(scratch, "INSERT INTO cpfleet.settings VALUES (9, 77, 0, 0, 'fleet')");
    assert_contains(scratch_expect(scratch, 1, "cpfleet push web1.db").err, "schema version 77");
    assert_contains(scratch_expect(scratch, 1, "cpfleet init --cluster fleet").err, "version 77");
    fleet_rig_ask(scratch, "DROP DATABASE cpfleet");
    assert_contains(scratch_expect(scratch, 1, "cpfleet list").err, "run cpfleet init");
}

static void a_shard_that_is_down_is_an_error(void **state)
{
    struct scratch *scratch = *state;
    start_with_one(scratch);
    scratch_run(scratch, "\"$PROJECT/scripts/local-clickhouse\" stop $SERVERS 1");
    static const char *const commands[] = {"pull -o p.db", "list", "trend main",
                                           "push web1.db web2.db"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct outcome outcome = scratch_expect(scratch, 1, "cpfleet --retries 0 %s", commands[i]);
        assert_contains(outcome.err, "a shard does not answer");
        assert_string_equal(outcome.out, "");
    }
    assert_contains(scratch_expect(scratch, 1, "cpfleet list --retries 0 --server $NODE_1").err,
                    "cannot reach");
    scratch_run(scratch,
                "test ! -e p.db || exit; cpfleet push --retries 20 web1.db & "
                "\"$PROJECT/scripts/local-clickhouse\" start $SERVERS %d && wait $!",
                getpid());
    assert_pull_equals_merge(scratch, "sketch.db web1.db");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_push_that_is_killed_is_not_seen),
        scratch_test(a_push_outlasts_a_lost_reply),
        scratch_test(other_exports_of_a_recording_count_once),
        scratch_test(pushes_at_once_count_once),
        scratch_test(a_reply_that_breaks_off_is_an_error),
        scratch_test(lost_rows_are_an_error_until_pushed_again),
        scratch_test(a_limit_of_the_users_profile_is_an_error),
        scratch_test(retries_are_bounded),
        scratch_test(wrong_settings_name_their_cause),
        scratch_test(a_shard_that_is_down_is_an_error),
    };
    return cmocka_run_group_tests(tests, fleet_rig_start, fleet_rig_stop);
}
