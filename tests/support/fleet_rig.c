#include "support/fleet_rig.h"

#include "support/sched_recording.h"
#include "support/sketch.h"

#include <stdio.h>
#include <unistd.h>

#define CONTROL "\"$PROJECT/scripts/local-clickhouse\""

static void *servers; // a scratch; a group's state would take the place of each test's

int fleet_rig_start(void **state)
{
    (void)state;
    if (scratch_setup(&servers) != 0)
        return -1;
    struct scratch *scratch = servers;
    scratch_run(scratch, CONTROL " start . %d", getpid());
    return setenv("SERVERS", scratch->folder, 1) | setenv("no_proxy", "127.0.0.1", 1) |
           setenv("CPFLEET_SERVER", scratch_run(scratch, "tr -d '\\n' <0/url"), 1) |
           setenv("NODE_1", scratch_run(scratch, "tr -d '\\n' <1/url"), 1) |
           unsetenv("CPFLEET_USER") | unsetenv("CPFLEET_PASSWORD") | unsetenv("CPFLEET_CA_FILE");
}

int fleet_rig_stop(void **state)
{
    (void)state;
    scratch_run(servers, CONTROL " stop . 0 1");
    return scratch_teardown(&servers);
}

static const char *ask(struct scratch *scratch, const char *sql, const char *urls)
{
    scratch_write_text(scratch, "asked.sql", sql);
    return scratch_run(scratch, "curl -sS --fail-with-body --data-binary @asked.sql %s", urls);
}

const char *fleet_rig_ask(struct scratch *scratch, const char *sql)
{
    return ask(scratch, sql, "$CPFLEET_SERVER");
}

const char *fleet_rig_ask_each(struct scratch *scratch, const char *sql)
{
    return ask(scratch, sql, "$CPFLEET_SERVER $NODE_1");
}

void fleet_rig_reset(struct scratch *scratch, const char *options)
{
    fleet_rig_ask_each(scratch, "DROP DATABASE IF EXISTS cpfleet");
    scratch_run(
        scratch,
        "cpfleet init --cluster fleet %s && cpfleet init --cluster fleet --server $NODE_1 %s",
        options, options);
}

void fleet_rig_await_deletions(struct scratch *scratch)
{
    const char *pending = "SELECT count() FROM system.mutations WHERE NOT is_done";
    for (int tries = 0; strcmp(fleet_rig_ask_each(scratch, pending), "0\n0\n") != 0; tries++)
        scratch_run(scratch, "sleep 0.2 && test %d -lt 600", tries);
}

const char *listed_hosts(struct scratch *scratch, const char *options)
{
    return scratch_run(
        scratch, "cpfleet list --format csv %s >rows && sed 1d rows | cut -d, -f2 | sort | xargs",
        options);
}

// The host's name is the one string of the header that is just that word.
void export_demo(struct scratch *scratch, const char *host, const char *options,
                 const char *database)
{
    scratch_run(
        scratch,
        "LC_ALL=C sed 's/\\x00demo\\x00/\\x00%s\\x00/' \"$PROJECT/fixtures/demo/perf.data\" "
        ">%s.data && cpexport -q --symfs \"$PROJECT/fixtures/demo/symfs\" %s %s.data %s",
        host, host, options, host, database);
}

void export_mixed(struct scratch *scratch)
{
    sketch_example(scratch, "--label service=jit", "sketch.db");
    scratch_run(scratch, // as if its second process had done an exec
                "forge sketch.db \"UPDATE samples SET comm_id = (SELECT id FROM comms WHERE comm "
                "= 'child') WHERE thread_id IN (SELECT id FROM threads WHERE pid = 20); "
                "INSERT OR REPLACE INTO comm_threads SELECT 99, comm_id, thread_id FROM samples "
                "ORDER BY comm_id DESC LIMIT 1\"");
    sketch_waits(scratch, "cpu-clock", "waits.db");
    export_demo(scratch, "web1", "--label service=words --label release=9", "web1.db");
    export_demo(scratch, "web2", "--label service=words --label release=10", "web2.db");
}

// All of a database that does not depend on its ids, but for the event that only a pull has.
static const char description[] =
    "WITH RECURSIVE names AS ("
    "  SELECT symbols.id, printf('%s %s %s %s %s %s', name, short_name, build_id, "
    "symbol_kinds.kind,"
    "                            linkage_name, code) AS name"
    "  FROM symbols JOIN dsos ON dsos.id = dso_id LEFT JOIN dso_info ON dso_info.id = dso_id"
    "  LEFT JOIN symbol_kinds ON symbol_kinds.id = symbols.id"
    "  LEFT JOIN symbol_info ON symbol_info.id = symbols.id),"
    "paths (id, stack) AS (SELECT 1, '' UNION ALL"
    "  SELECT call_paths.id, printf('%s;%s %s %s %s %s %s %s', stack, name, ip, in_kernel, hash, "
    "file,"
    "                               line, inlined)"
    "  FROM paths JOIN call_paths ON parent_id = paths.id JOIN names ON names.id = symbol_id"
    "  JOIN call_path_info ON call_path_info.id = call_paths.id"
    "  LEFT JOIN call_path_lines ON call_path_lines.id = call_paths.id),"
    "events AS (SELECT id AS evsel_id, name AS event FROM selected_events WHERE name <> 'off-cpu'),"
    "prints AS (SELECT id AS recording_id, fingerprint FROM recordings)"
    "SELECT json_array(event, stack, self_samples, self_period, total_samples, total_period)"
    "  FROM call_path_totals JOIN events USING (evsel_id) JOIN paths ON paths.id = call_path_id "
    "UNION ALL SELECT json_array(event, name, self_samples, self_period, total_samples,"
    "                            total_period, chainless_samples, chainless_period)"
    "  FROM function_totals JOIN events USING (evsel_id) JOIN names ON names.id = symbol_id "
    "UNION ALL SELECT json_array(event, a.name, b.name, samples, period)"
    "  FROM edge_totals JOIN events USING (evsel_id) JOIN names AS a ON a.id = caller_symbol_id"
    "  JOIN names AS b ON b.id = callee_symbol_id "
    "UNION ALL SELECT json_array(event, unit, sample_freq, sample_period, samples, period)"
    "  FROM event_info JOIN events ON evsel_id = id WHERE samples "
    "UNION ALL SELECT json_array(fingerprint, event, sample_freq, sample_period, samples, period)"
    "  FROM recording_events JOIN events USING (evsel_id) JOIN prints USING (recording_id)"
    "  WHERE samples "
    "UNION ALL SELECT json_array(fingerprint, hostname, os_release, arch, name,"
    "    export_options, first_time, last_time, complete, has_lines, max_stack) FROM recordings "
    "UNION ALL SELECT json_array(fingerprint, key, value)"
    "  FROM recording_labels JOIN prints USING (recording_id) "
    "UNION ALL SELECT json_array(fingerprint, kind, subject, count, message)"
    "  FROM diagnostics JOIN prints USING (recording_id) "
    "ORDER BY 1";

void assert_equals_merge(struct scratch *scratch, const char *pulled, const char *databases)
{
    scratch_run(scratch, "cpexport -q --force -o merged.db %s", databases);
    const char *expected = scratch_query(scratch, "merged.db", "%s", description);
    assert_contains(expected, "\",\";");
    assert_string_equal(scratch_query(scratch, pulled, "%s", description), expected);
}

void assert_pull_equals_merge(struct scratch *scratch, const char *databases)
{
    scratch_run(scratch, "cpfleet pull --force -o pulled.db");
    assert_equals_merge(scratch, "pulled.db", databases);
}
