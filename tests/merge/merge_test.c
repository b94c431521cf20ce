// What a merge takes for one, keeps apart, and refuses.
#include "support/recording_builder.h"
#include "support/scratch.h"

#include <inttypes.h>

#define KERNEL_BASE 0xffffffff81000000U
#define DEMO "\"$PROJECT\"/fixtures/demo"

struct host {
    const char *name, *event, *build_id;
    uint64_t slide; // of the kernel and the program
};

// NAME.data and NAME.db: pid 7 has a sample in a file, in a JIT, and in each of two kernel
// functions of one name.
#define record_on(scratch, ...) record_host(scratch, (struct host){__VA_ARGS__})
static void record_host(struct scratch *scratch, struct host host)
{
    uint64_t kernel = KERNEL_BASE + host.slide, program = 0x400000 + host.slide;
    struct builder *b = builder_create(&(struct recording_spec){
        .hostname = host.name, .command_line = host.name, .os_release = "6.1", .arch = "x86_64"});
    add_event(b, .name = host.event ? host.event : "cpu-clock", .type = PERF_TYPE_SOFTWARE);
    add_mmap(b, .mode = PERF_RECORD_MISC_KERNEL, .pid = -1, .start = kernel, .size = 0x100000,
             .offset = kernel, .path = "[kernel.kallsyms]_text", .old_form = true);
    add_comm(b, .pid = 7, .name = "app", .exec = true);
    add_mmap(b, .pid = 7, .start = program, .size = 0x1000, .path = "/no/such/app",
             .build_id = host.build_id ? host.build_id : "aabbccdd");
    add_mmap(b, .pid = 7, .start = 0x1000, .size = 0x1000, .path = "//anon");
    add_sample(b, .pid = 7, .time = 1, .ip = program + 0x10);
    add_sample(b, .pid = 7, .time = 2, .ip = 0x1010);
    for (uint64_t twin = 1; twin <= 2; twin++)
        add_sample(b, .mode = PERF_RECORD_MISC_KERNEL, .pid = 7, .time = 2 + twin,
                   .ip = kernel + 0x1000 * twin + 4, .period = twin);
    builder_save(b, scratch_path(scratch, arena_format(&scratch->strings, "%s.data", host.name)),
                 SAVE_FILE);
    builder_destroy(b);
    scratch_write_text(scratch, "map", "1000 100 jitted\n");
    scratch_write_text(scratch, "kallsyms",
                       arena_format(&scratch->strings,
                                    "%" PRIx64 " T _text\n%" PRIx64 " t twin\n%" PRIx64 " t twin\n",
                                    kernel, kernel + 0x1000, kernel + 0x2000));
    scratch_run(scratch, "cpexport -q --kallsyms kallsyms --perf-map 7=map %s.data %s.db",
                host.name, host.name);
}

static void assert_rows(struct scratch *scratch, const char *sql, const char *rows)
{
    assert_string_equal(scratch_query(scratch, "all.db", "%s", sql), rows);
}

static void one_build_is_one_symbol_and_equal_pids_stay_apart(void **state)
{
    record_on(*state, .name = "a");
    record_on(*state, .name = "b", .slide = 0x2600000);
    record_on(*state, .name = "c", .build_id = "11223344");
    assert_contains(scratch_expect(*state, 0, "cpexport -o all.db a.db b.db c.db").err,
                    "3 recordings, 12 samples");
    assert_rows(*state, "SELECT function, self_samples, self_period FROM functions ORDER BY 1, 3",
                "jitted|3|3\ntwin|3|3\ntwin|3|6\nunknown|1|1\nunknown|2|2");
    assert_rows(*state, "SELECT count(*) FROM symbols WHERE name = 'jitted'", "3");
    assert_rows(*state,
                "SELECT hostname, pid FROM threads JOIN machine_info m ON m.id = machine_id "
                "JOIN recordings r ON r.id = recording_id",
                "a|7\nb|7\nc|7");
    assert_contains(scratch_run(*state, "cpquery all.db flamegraph -o -"), "\"3 recordings\"");
    assert_rows(*state, "SELECT recording_id, samples, sample_period FROM event_info", "|12|1");
}

static void a_recording_counts_once_in_any_form(void **state)
{
    scratch_run(*state, "xzcat \"$PROJECT\"/fixtures/formats/version-1.db.xz > old.db && "
                        "cpexport -q --as-recorded --lines --calls --symfs " DEMO "/symfs " DEMO
                        "/perf.data new.db");
    const char *err =
        scratch_expect(*state, 0,
                       "cpexport -q --lines --calls -o all.db old.db new.db - < " DEMO "/perf.data")
            .err;
    assert_contains(err, "new.db: This is a duplicate: the same recording is already in old.db");
    assert_contains(err, "That copy came from format 1");
    assert_contains(err, "-: This is a duplicate");
    assert_rows(*state, "SELECT name, has_lines, has_inlines, demangled, max_stack FROM recordings",
                "old.db|1|0|1|");
    assert_string_equal(scratch_run(*state, "cpquery all.db lines compare_words"),
                        scratch_run(*state, "cpquery old.db lines compare_words"));
    static const char facts[] =
        "SELECT * FROM call_path_info, (SELECT group_concat(kind) FROM "
        "symbol_kinds), (SELECT group_concat(stable_name || code) FROM dso_info)";
    assert_rows(*state, facts, scratch_query(*state, "new.db", facts));
}

static void a_functions_code_is_kept_once(void **state)
{
    scratch_run(
        *state,
        "cpexport -q --annotate --symfs " DEMO "/symfs " DEMO "/perf.data a.db && "
        "sqlite3 a.db \"INSERT INTO source_files (dso_id, path) VALUES (1, 'a'), (1, 'b')\" && "
        "cp a.db b.db && sqlite3 b.db 'UPDATE recordings SET fingerprint = 2' && "
        "cpexport -o all.db a.db b.db");
    static const char *const tables[] = {"instructions", "source_files", "dso_info",
                                         "symbol_kinds"};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        const char *rows = scratch_query(*state, "a.db", "SELECT * FROM %s", tables[i]);
        assert_true(*rows);
        assert_string_equal(scratch_query(*state, "all.db", "SELECT * FROM %s", tables[i]), rows);
    }
    assert_rows(*state, "SELECT count(*), precise FROM recordings, event_info", "2|0");

    static const char slices[] = "sqlite3 %s < \"$PROJECT\"/sql/cookbook/over_time.sql | "
                                 "awk -F '|' '{ print $2, $3 * %d }'";
    assert_string_equal(scratch_run(*state, slices, "all.db", 1),
                        scratch_run(*state, slices, "a.db", 2));
}

// The first is plain, and each other differs from it in one thing.
static void recordings_that_differ_in_one_thing_stay_apart(void **state)
{
    for (int n = 0; n < 8; n++) {
        struct builder *b = builder_create(&(struct recording_spec){0});
        add_event(b, .name = n == 1 ? "task-clock" : "cpu-clock", .type = PERF_TYPE_SOFTWARE,
                  .config = n == 1,
                  .sample_type = DEFAULT_SAMPLE_TYPE | PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT |
                                 PERF_SAMPLE_RAW);
        add_mmap(b, .pid = 7, .start = 16, .size = 16, .path = "/app",
                 .build_id = n == 2 ? "bb" : "aa");
        add_sample(b, .pid = 7, .time = 1, .ip = 16, .cpu = n == 3, .address = n == 4,
                   .weight = n == 5, .raw = {n == 6 ? "two" : "one", 4},
                   .chain = WORDS(PERF_CONTEXT_USER, 16, 20 + (n == 7)));
        char name[] = {(char)('0' + n), '\0'};
        builder_save(b, scratch_path(*state, name), SAVE_FILE);
        builder_destroy(b);
    }
    scratch_run(*state, "cpexport -o all.db [0-7]");
    assert_rows(*state, "SELECT count(*) FROM recordings", "8");
}

static void appending_needs_force_and_labels_only_what_is_new(void **state)
{
    record_on(*state, .name = "a");
    record_on(*state, .name = "b");
    scratch_run(*state, "cpexport --label run=0 --label team=x a.data labelled.db && "
                        "cpexport --label run=1 --label run=1 -o all.db labelled.db");
    assert_contains(scratch_expect(*state, 1, "cpexport -o all.db all.db b.db").err, "--force");
    scratch_run(*state, "chmod 644 all.db; chmod 600 b.db; "
                        "cpexport -f --label run=2=b -o all.db ./all.db b.db");
    assert_rows(*state, "SELECT recording_id, key, value FROM recording_labels",
                "1|team|x\n1|run|1\n2|run|2=b");
    assert_string_equal(scratch_run(*state, "stat -c %%a all.db"), "600\n");
}

static void a_refusal_names_the_input_and_leaves_the_output(void **state)
{
    record_on(*state, .name = "a");
    record_on(*state, .name = "b");
    scratch_run(*state, "cp a.db all.db; echo words > text; sqlite3 other.db 'CREATE TABLE t (x)'; "
                        "head -c 20000 b.db > cut.db; cpexport -q --max-stack 3 b.data short.db; "
                        "cpexport -q --inline b.data inline.db; "
                        "cp b.db torn.db; forge torn.db 'DELETE FROM threads WHERE id > 0'; "
                        "cp b.db sums.db; forge sums.db 'DELETE FROM samples WHERE id > 0'");
    static const struct {
        int status;
        const char *arguments, *message;
    } cases[] = {
        {1, "missing", "missing: No such file"},
        {1, "text", "text: "},
        {1, "other.db", "other.db: not a cpexport database"},
        {1, "cut.db", "cut.db: the database is damaged"},
        {1, "torn.db", "torn.db: the database is damaged"},
        {1, "short.db", "short.db: differs from a.db in the export option --max-stack"},
        {1, "inline.db", "inline.db: differs from a.db in the export option --inline"},
        {1, "--lines b.data", "a.db: was not exported with this --lines"},
        {1, "sums.db", "sums.db: has sums but no samples"},
        {2, "--label x", "KEY=VALUE"},
        {2, "--label =x", "KEY=VALUE"},
        {2, "--label x=1 --label x=2", "two values"},
    };
    const char *files = scratch_run(*state, "ls -A");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(scratch_expect(*state, cases[i].status, "cpexport -f -o all.db a.db %s",
                                       cases[i].arguments)
                            .err,
                        cases[i].message);
    assert_string_equal(scratch_run(*state, "cmp a.db all.db && ls -A"), files);
    assert_contains(scratch_expect(*state, 2, "cpexport a.db b.db all.db").err, "with -o");

    // A recording that is cut short is no refusal, alone or here.
    const char *cut =
        "head -c 9000 " DEMO "/perf.data > cut.data; cpexport -o two.db a.db cut.data";
    assert_contains(scratch_expect(*state, 0, "%s", cut).err,
                    "warning: cut.data: The recording is");
}

static void databases_without_samples_merge_by_their_sums(void **state)
{
    record_on(*state, .name = "a");
    record_on(*state, .name = "b");
    scratch_run(*state, "for f in a b; do forge $f.db 'DELETE FROM samples WHERE id > 0'; done; "
                        "cpexport -o all.db a.db b.db");
    assert_rows(*state, "SELECT samples, (SELECT sum(self_period) FROM functions) FROM event_info",
                "8|10");
    assert_contains(scratch_expect(*state, 1, "cpexport -o more.db a.db all.db").err,
                    "all.db: shares some recordings");
}

static void events_that_cannot_be_added_stay_apart_with_a_warning(void **state)
{
    record_on(*state, .name = "a");
    record_on(*state, .name = "b", .event = "task-clock");
    record_on(*state, .name = "c");
    scratch_run(*state, "sqlite3 c.db \"UPDATE event_info SET unit = 'joules'; "
                        "UPDATE recordings SET has_calls = 1\"");
    const char *err = scratch_expect(*state, 0, "cpexport -q -o all.db a.db b.db c.db").err;
    assert_contains(err, "task-clock: This event of b.db cannot be added");
    assert_contains(err, "cpu-clock: Its unit is 'joules' in c.db");
    assert_contains(err, "--calls: Not all");
    assert_rows(*state, "SELECT recording_id, samples FROM event_info", "1|4\n2|4\n3|4");
}

static void many_inputs_need_few_files_and_little_of_info(void **state)
{
    record_on(*state, .name = "a");
    scratch_run(*state, "for n in $(seq 60); do cp a.db $n.db; echo \".open $n.db\"; "
                        "echo \"UPDATE recordings SET fingerprint = $n + 100, hostname = 'h$n';\"; "
                        "done | sqlite3; ulimit -n 24; cpexport --label k=v -o all.db [0-9]*.db");
    const char *info = scratch_run(*state, "cpquery all.db info");
    assert_contains(info, "  recordings          60\n");
    assert_contains(info, "60 different: h1, h10, h11, ...");
    assert_contains(info, "and 40 more, which");
    assert_contains(info, "(unnamed: 60)");
    assert_contains(info, "and 59 more of that name");
    assert_string_equal(
        scratch_run(*state, "cpquery all.db info --format csv | grep -c ^recordings,"), "60\n");
}

#define OWN_ROWS                                                                                \
    "sqlite3 all.db \"SELECT rowid, * FROM notes; SELECT * FROM [by key]; SELECT * FROM mine; " \
    "SELECT * FROM words('slow'); SELECT * FROM sqlite_sequence; PRAGMA integrity_check; "      \
    "SELECT name, sql FROM sqlite_schema ORDER BY 1\""

static void an_append_keeps_what_the_user_added(void **state)
{
    record_on(*state, .name = "all");
    record_on(*state, .name = "b");
    scratch_write_text(
        *state, "own.sql",
        "CREATE TABLE notes (sample_id REFERENCES samples, note, twice AS (2 * sample_id));"
        "INSERT INTO notes (rowid, sample_id, note) VALUES (5, 1, 0.5), (9, 2, x'41');"
        "CREATE TABLE [by key] (\"a\"\"b\" PRIMARY KEY, c UNIQUE) WITHOUT ROWID;"
        "INSERT INTO [by key] VALUES ('k', NULL);"
        "CREATE TABLE log (id INTEGER PRIMARY KEY AUTOINCREMENT); INSERT INTO log VALUES (3), (8);"
        "DELETE FROM log WHERE id = 8;"
        "CREATE TRIGGER logs AFTER INSERT ON notes BEGIN INSERT INTO log VALUES (NULL); END;"
        "CREATE INDEX by_time ON samples (time);"
        "CREATE VIEW mine AS SELECT note, host FROM notes JOIN sampled ON id = sample_id;"
        "CREATE VIRTUAL TABLE words USING fts5 (text); INSERT INTO words VALUES ('slow start');"
        "ANALYZE");
    const char *before = scratch_run(
        *state,
        "sqlite3 -bail all.db <own.sql && sqlite3 all.db 'DROP TABLE sqlite_stat1' && " OWN_ROWS);
    assert_contains(before, "5|1|0.5|2\n9|2|A|4\nk|\n0.5|all\nA|all\nslow start\nlog|8\nok\n");
    assert_string_equal(
        scratch_run(*state,
                    "sqlite3 all.db ANALYZE && cpexport -qf -o all.db ./all.db b.db && " OWN_ROWS),
        before);
    assert_rows(*state, "SELECT count(*) FROM samples INDEXED BY by_time WHERE time = 2", "2");
}

static void an_append_refuses_to_lose_a_column_or_a_name(void **state)
{
    record_on(*state, .name = "all");
    scratch_run(*state, "sqlite3 all.db 'ALTER TABLE recordings ADD note' && "
                        "xzcat \"$PROJECT\"/fixtures/formats/version-2.db.xz >old.db && "
                        "sqlite3 old.db 'CREATE VIEW sampled AS SELECT 1'");
    assert_contains(scratch_expect(*state, 1, "cpexport -f -o all.db all.db").err,
                    "cannot keep its `recordings`: it has a column");
    assert_contains(scratch_expect(*state, 1, "cpexport -f -o old.db old.db").err,
                    "cannot keep its `sampled`");
}

static void appends_at_once_take_turns(void **state)
{
    static const char *const hosts[] = {"all", "a", "b", "c", "d", "e", "f"};
    for (size_t i = 0; i < COUNT_OF(hosts); i++)
        record_on(*state, .name = hosts[i]);
    scratch_run(*state,
                "printf '%%s.db\\n' a b c d e f | xargs -P 6 -n 1 cpexport -qf -o all.db all.db");
    assert_rows(*state, "SELECT count(DISTINCT host), count(*) FROM sampled", "7|28");
}

static void columns_are_copied_by_name(void **state)
{
    record_on(*state, .name = "a");
    scratch_run(*state,
                "sqlite3 a.db 'ALTER TABLE samples RENAME weight TO swap; "
                "ALTER TABLE samples RENAME ip TO weight; ALTER TABLE samples RENAME swap TO ip'"
                " && cpexport -q -o all.db a.db");
    assert_rows(*state, "SELECT ip, weight FROM samples WHERE id = 2", "0|4112");
    assert_contains(scratch_expect(*state, 1,
                                   "sqlite3 a.db 'ALTER TABLE samples DROP data_src' && "
                                   "cpexport -o no.db a.db")
                        .err,
                    "data_src");
}

static void a_labels_key_is_stored_once(void **state)
{
    record_on(*state, .name = "a");
    scratch_run(*state,
                "sqlite3 a.db \"DROP INDEX recording_labels_by_key; INSERT INTO recording_labels "
                "VALUES (1, 1, 'k', 'old'), (2, 1, 'k', 'new'), (3, 1, 'j', 'own')\" && "
                "cpexport -q --label j=given -o all.db a.db");
    assert_rows(*state, "SELECT key, value FROM recording_labels ORDER BY id", "k|new\nj|given");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(one_build_is_one_symbol_and_equal_pids_stay_apart),
        scratch_test(a_recording_counts_once_in_any_form),
        scratch_test(a_functions_code_is_kept_once),
        scratch_test(recordings_that_differ_in_one_thing_stay_apart),
        scratch_test(appending_needs_force_and_labels_only_what_is_new),
        scratch_test(an_append_keeps_what_the_user_added),
        scratch_test(an_append_refuses_to_lose_a_column_or_a_name),
        scratch_test(appends_at_once_take_turns),
        scratch_test(columns_are_copied_by_name),
        scratch_test(a_labels_key_is_stored_once),
        scratch_test(a_refusal_names_the_input_and_leaves_the_output),
        scratch_test(databases_without_samples_merge_by_their_sums),
        scratch_test(events_that_cannot_be_added_stay_apart_with_a_warning),
        scratch_test(many_inputs_need_few_files_and_little_of_info),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
