// However recordings are grouped and ordered, a merge says of each what its own database says, and
// every sum is that of the parts.
#include "merge/copier.h"
#include "support/random.h"
#include "support/random_recording.h"
#include "support/scratch.h"

enum {
    RECORDINGS = 5,
    MERGES = 8,
};

// Rows by what their ids lead to. The first column of those that are summed is a key.
static const char describe[] =
    "CREATE TEMP VIEW names AS SELECT s.id, s.name || '@' || d.short_name || '+' || "
    "  iif(s.name = 'unknown', sym_start, '') AS name FROM symbols s JOIN dsos d ON d.id = "
    "dso_id;\n"
    "CREATE TEMP TABLE paths (id INTEGER PRIMARY KEY, path);\n"
    "WITH RECURSIVE p (id, path) AS (SELECT 1, '' UNION ALL SELECT c.id, "
    "  hex(substr(sha3(path || name || ip), 1, 8)) FROM p JOIN call_paths c ON parent_id = p.id "
    "  JOIN names n ON n.id = symbol_id) INSERT INTO paths SELECT * FROM p;\n"
    "CREATE TEMP TABLE who (id INTEGER PRIMARY KEY, who);\n"
    "INSERT INTO who SELECT t.id, printf('%s %d/%d', fingerprint, leader.tid, t.tid) FROM threads "
    "t "
    "  JOIN threads leader ON leader.id = t.process_id "
    "  JOIN machine_info m ON m.id = t.machine_id JOIN recordings r ON r.id = recording_id;\n"
    "CREATE TEMP TABLE taken (id INTEGER PRIMARY KEY, sample);\n"
    "INSERT INTO taken SELECT s.id, who || time FROM samples s JOIN who ON who.id = thread_id;\n"
    "CREATE TEMP VIEW sums (key, a, b, c, d) AS\n"
    "SELECT 'function ' || event || name, self_samples, self_period, total_samples, total_period "
    "  FROM functions JOIN names n ON n.id = symbol_id\n"
    "UNION ALL SELECT 'edge ' || event || a.name || b.name, samples, period, 0, 0 FROM call_edges "
    "  JOIN names a ON a.id = caller_symbol_id JOIN names b ON b.id = callee_symbol_id\n"
    "UNION ALL SELECT printf('path %s %s %d %d', name, path, hash, in_kernel), self_samples, "
    "  self_period, total_samples, total_period FROM call_path_totals "
    "  JOIN selected_events e ON e.id = evsel_id JOIN paths p ON p.id = call_path_id "
    "  JOIN call_path_info i ON i.id = call_path_id\n"
    "UNION ALL SELECT 'event ' || name, samples, period, 0, 0 FROM event_info "
    "  JOIN selected_events USING (id)\n"
    "UNION ALL SELECT 'part ' || fingerprint || e.name, samples, period, 0, 0 FROM "
    "recording_events "
    "  JOIN selected_events e ON e.id = evsel_id JOIN recordings r ON r.id = recording_id\n"
    "UNION ALL SELECT 'fault ' || fingerprint || subject, count, 0, 0, 0 FROM diagnostics "
    "  JOIN recordings r ON r.id = recording_id\n"
    "UNION ALL SELECT printf('sample %s %s %s %s %s %s %s', sample, event, command, thread_name, "
    "  symbol, dso_short_name, path), 1, sym_offset, 0, 0 FROM samples_view s JOIN taken USING "
    "(id) "
    "  LEFT JOIN paths p ON p.id = call_path_id\n"
    "UNION ALL SELECT 'field ' || sample || name || value, 1, 0, 0, 0 FROM sample_fields "
    "  JOIN taken t ON t.id = sample_id\n"
    "UNION ALL SELECT 'branch ' || sample || a.name || b.name, 1, flags, 0, 0 FROM branch_entries "
    "  JOIN taken t ON t.id = sample_id JOIN names a ON a.id = from_symbol_id "
    "  JOIN names b ON b.id = to_symbol_id\n"
    "UNION ALL SELECT printf('call %s %s %s %s %s', who, p.path, sample, q.path, up.call_time), 1, "
    "  c.return_time, 0, 0 FROM calls c JOIN who ON who.id = c.thread_id "
    "  JOIN paths p ON p.id = c.call_path_id JOIN taken t ON t.id = c.return_id "
    "  JOIN calls up ON up.id = c.parent_id LEFT JOIN paths q ON q.id = up.call_path_id\n"
    "UNION ALL SELECT 'wait ' || who || start_time || comm, 1, end_time, 0, 0 FROM waits "
    "  JOIN who ON who.id = thread_id JOIN comms c ON c.id = comm_id\n"
    "UNION ALL SELECT 'switch ' || who || time, 1, flags, 0, 0 FROM context_switches "
    "  JOIN who ON who.id = max(thread_in_id, thread_out_id);\n"
    "ATTACH 'sums.db' AS kept;\n";

static void save_random(struct scratch *scratch, int number)
{
    struct builder *b = random_recording(100 + number, 150, number % 2);
    builder_save(b, scratch_path(scratch, arena_format(&scratch->strings, "%d.data", number)),
                 SAVE_FILE);
    builder_destroy(b);
}

static void keep_sums(struct scratch *scratch, int number)
{
    scratch_run(scratch,
                "sqlite3 -bail %d.db '.read describe.sql' "
                "'CREATE TABLE kept.of_%d AS SELECT * FROM sums' 'PRAGMA main.integrity_check' | "
                "grep -x ok",
                number, number);
}

static void check_sums(struct scratch *scratch, int merged, unsigned members)
{
    struct text parts = {0};
    for (int i = 0; i < RECORDINGS; i++)
        if (members >> i & 1)
            text_format(&parts, "%sSELECT * FROM of_%d", parts.length ? " UNION ALL " : "", i);
    assert_string_equal(
        scratch_query(scratch, "sums.db",
                      "SELECT key FROM (%s UNION ALL SELECT key, -a, -b, -c, -d FROM of_%d) "
                      "GROUP BY key HAVING sum(a) OR sum(b) OR sum(c) OR sum(d) LIMIT 5",
                      text_string(&parts), merged),
        "");
    text_deinit(&parts);
}

static void random_groupings_give_the_sums_of_the_parts(void **state)
{
    struct scratch *scratch = *state;
    scratch_write_text(scratch, "describe.sql", describe);
    unsigned members[RECORDINGS + MERGES] = {0}; // of each database, as a set of recordings
    for (int i = 0; i < RECORDINGS; i++) {
        save_random(scratch, i);
        scratch_run(scratch, "cpexport -q --calls %d.data %d.db", i, i);
        keep_sums(scratch, i);
        members[i] = 1U << i;
    }
    assert_string_equal(scratch_query(scratch, "sums.db",
                                      "SELECT group_concat(DISTINCT substr(key, 1, 4)) FROM of_0"),
                        "func,edge,path,even,part,faul,samp,fiel,bran,call,wait,swit");

    struct random random = {3};
    int partial_overlaps = 0;
    for (int made = RECORDINGS; made < RECORDINGS + MERGES; made++) {
        struct text inputs = {0};
        for (uint64_t count = 2 + random_below(&random, 2); count--;) {
            int input = made - 1 - (int)random_below(&random, RECORDINGS);
            bool as_recording = input < RECORDINGS && random_below(&random, 2);
            text_format(&inputs, " %d.%s", input, as_recording ? "data" : "db");
            partial_overlaps += members[input] & members[made] && members[input] & ~members[made];
            members[made] |= members[input];
        }
        scratch_run(scratch, "cpexport -q --calls -o %d.db%s", made, text_string(&inputs));
        text_deinit(&inputs);
        keep_sums(scratch, made);
        check_sums(scratch, made, members[made]);
    }
    assert_true(partial_overlaps > 0);
}

static bool is_merged(enum table table)
{
    static const enum table made_anew[] = {
        TABLE_BRANCH_TYPES,    TABLE_RECORDINGS,       TABLE_RECORDING_LABELS,
        TABLE_SELECTED_EVENTS, TABLE_EVENT_INFO,       TABLE_DSOS,
        TABLE_DSO_INFO,        TABLE_SYMBOLS,          TABLE_SYMBOL_KINDS,
        TABLE_SYMBOL_INFO,     TABLE_CALL_PATHS,       TABLE_CALL_PATH_INFO,
        TABLE_CALL_PATH_LINES, TABLE_CALL_PATH_TOTALS, TABLE_FUNCTION_TOTALS,
        TABLE_EDGE_TOTALS,     TABLE_RECORDING_EVENTS,
    };
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(made_anew); i++)
        found |= made_anew[i] == table;
    for (size_t i = 0; i < copied_table_count; i++)
        found |= copied_tables[i].table == table;
    return found;
}

// If this fails, list the new table in src/merge/copier.c, or give the column its foreign key.
static void the_merge_knows_every_table_and_reference(void **state)
{
    (void)state;
    for (enum table table = 0; table < TABLE_COUNT; table++)
        if (!is_merged(table))
            fail_msg("a merge would lose the table %s", table_describe(table)->name);
    for (size_t i = 0; i < copied_table_count; i++) {
        const struct table_description *table = table_describe(copied_tables[i].table);
        for (size_t at = 0; at < table->column_count; at++)
            if (!sqlite3_strglob("*_id", table->columns[at]) && table->targets[at] == TABLE_COUNT)
                fail_msg("a merge would not renumber %s.%s", table->name, table->columns[at]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(random_groupings_give_the_sums_of_the_parts),
        scratch_test(the_merge_knows_every_table_and_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
