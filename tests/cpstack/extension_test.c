// The extension at its edges: odd arguments, other connections, and files that are not sound.
#include "base/text.h"
#include "support/extension_rig.h"
#include "support/random.h"
#include "support/sketch.h"

#define CLOCK " FROM samples WHERE evsel_id = (SELECT evsel_id FROM samples WHERE id = 1)"
#define TOP(weight) \
    "SELECT * FROM stack_top((SELECT stack_profile(call_path_id, " weight ")" CLOCK "))"
#define UNDER_MAIN "SELECT sum(stack_has(call_path_id, 'main')) FROM samples"
#define FIRST_STACK "SELECT stack_text(call_path_id) FROM samples WHERE id = 1"

static sqlite3 *open_example(struct scratch *scratch, int flags)
{
    sketch_example(scratch, "", "out.db");
    return extension_open(scratch, "out.db", flags);
}

// The file's triggers refuse edits.
static void allow_edits(sqlite3 *db)
{
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
}

static void odd_arguments_have_answers(void **state)
{
    static const char *const cases[][2] = {
        {"SELECT stack_has(NULL, 'a'), stack_has(2, 'main', NULL), stack_calls(2, NULL, 'a'), "
         "stack_find(2, '*', NULL), stack_trim(NULL, 'a'), stack_at(2, NULL), stack_at(NULL, 1), "
         "stack_function(NULL), stack_dso(NULL) || stack_package(NULL), stack_text(NULL), "
         "stack_profile(NULL, 1), "
         "stack_profile(2, NULL)",
         "NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL"},
        {"SELECT stack_has(column1, 'main') FROM (VALUES (2), (NULL), ('2'), (2.0))",
         "1\nNULL\n1\n1"},
        {"SELECT 1 FROM stack_frames(NULL) UNION SELECT 1 FROM stack_top(NULL) "
         "UNION SELECT 1 FROM stack_tree(NULL) UNION SELECT 1 FROM stack_frames(0) "
         "UNION SELECT 1 FROM stack_frames(1)",
         ""},
        {"SELECT stack_has(column1, '*'), stack_find(column1, '*'), stack_trim(column1, '*'), "
         "stack_at(column1, 1), stack_function(column1), stack_text(column1) "
         "FROM (VALUES (0), (1))",
         "0|NULL|0|NULL|NULL|NULL\n0|NULL|1|NULL|NULL|"},
        {"SELECT stack_has(2, ''), stack_has(2, '['), stack_has(2, ' main\r\n'), stack_has(2, 5), "
         "stack_find(2, 'main', 'libc*'), stack_find(2, 'main', '[JIT]')",
         "0|0|1|0|NULL|2"},
        {"SELECT stack_at(2, 9223372036854775807), stack_at(2, -9223372036854775808)", "NULL|NULL"},
        {TOP("period") " WHERE function = '[no stack]'", "[no stack]||4|4"},
        {TOP("period / 8.0") " WHERE function = 'walk' OR total = 12",
         "main|[JIT] tid 10|0.0|12.0\nwalk|[JIT] tid 10|0.0|4.0"},
        {"SELECT * FROM stack_tree((SELECT stack_profile(stack_trim(call_path_id, '*'), "
         "period)" CLOCK "))",
         "[hidden]||96|96|0|1|1\n[no stack]||4|4|0|1|1"},
        {"SELECT depth || function FROM stack_tree((SELECT stack_profile(call_path_id, "
         "period)" CLOCK " AND id < 4))",
         "1main\n2parse\n3leaf\n2walk\n3walk\n4walk\n5leaf\n3helper"},
        {"SELECT cpu, function FROM (SELECT cpu, stack_profile(call_path_id, period) AS "
         "profile" CLOCK " GROUP BY cpu), stack_top(profile) WHERE self >= 20 ORDER BY 1",
         "0|leaf\n1|leaf\n2|helper"},
        {"SELECT total FROM stack_top((SELECT stack_profile(2, 9223372036854775807)))",
         "9223372036854775807"},
        {"SELECT total FROM stack_top((SELECT stack_profile(2, 1e-300)))", "1.0e-300"},
        {"SELECT total FROM stack_top((SELECT stack_profile(2, -0.0)))", "0.0"},
        {"SELECT stack_version() GLOB '[0-9]*.*'", "1"},
    };
    sqlite3 *db = open_example(*state, SQLITE_OPEN_READONLY);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(extension_ask(*state, db, "%s", cases[i][0]), cases[i][1]);
    extension_close(db);
}

static void wrong_arguments_are_explained(void **state)
{
    static const char *const cases[][2] = {
        {"SELECT stack_has(2)", "stack_has: takes a path and one or more patterns"},
        {"SELECT stack_has()", "stack_has: takes a path"},
        {"SELECT stack_calls(2, 'a')", "takes a path, a caller and a callee"},
        {"SELECT stack_find(2, 'a', 'b', 'c')", "takes a path, a pattern and perhaps a DSO"},
        {"SELECT stack_has('main', 2)", "a call_path_id, is an integer, not 'main'"},
        {"SELECT stack_text(2.5)", "is an integer, not '2.5'"},
        {"SELECT stack_at(2, x'01')", "a frame's number is an integer, not a blob"},
        {"SELECT stack_dso(-1)", "has no call path -1"},
        {"SELECT * FROM stack_frames(4294967298)", "has no call path 4294967298"},
        {"SELECT stack_has(2, hex(zeroblob(30000)))", "a pattern has at most 50000 bytes"},
        {"SELECT stack_profile(0, 1, 999)", "has no symbol 999"},
        {TOP("-period"), "not negative, but that of path 4 is -40"},
        {TOP("-0.5"), "is -0.5"},
        {TOP("'12'"), "is the text '12'"},
        {TOP("x'00'"), "is a blob"},
        {TOP("4611686018427387904"), "the sum of the weights overflows"},
        {TOP("1e308"), "the sum of the weights overflows"},
        {"SELECT * FROM stack_top", "as in: SELECT * FROM stack_top((SELECT stack_profile("},
        {"SELECT stack_top(call_path_id) FROM samples",
         "stack_top: is a table, and takes a profile"},
        {"SELECT * FROM samples s, stack_tree(s.call_path_id)",
         "stack_tree: is a table, and takes a"},
        {"SELECT * FROM stack_top(x'')", "takes a profile"},
        {"SELECT * FROM stack_frames", "takes a path"},
        {"SELECT * FROM stack_top(CAST('cpstack1' AS BLOB))", "the profile is damaged"},
        {"SELECT * FROM stack_top((SELECT substr(stack_profile(2, 1), 1, 30)))", "is damaged"},
    };
    sqlite3 *db = open_example(*state, SQLITE_OPEN_READONLY);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(extension_ask(*state, db, "%s", cases[i][0]), cases[i][1]);
    extension_close(db);
}

static void a_profile_is_only_for_its_database(void **state)
{
    sqlite3 *db = open_example(*state, SQLITE_OPEN_READONLY);
    const char *blob = extension_ask(*state, db, "SELECT quote(stack_profile(2, 7))");
    extension_close(db);
    db = extension_open(*state, "out.db", SQLITE_OPEN_READONLY);
    assert_string_equal(extension_ask(*state, db, "SELECT total FROM stack_top(%s)", blob), "7");
    extension_close(db);
    sketch_example(*state, "--max-stack 2", "other.db");
    db = extension_open(*state, "other.db", SQLITE_OPEN_READONLY);
    assert_contains(extension_ask(*state, db, "SELECT * FROM stack_top(%s)", blob),
                    "made from another database");
    extension_close(db);
}

#define RENAME(name)                   \
    "UPDATE symbols SET name = '" name \
    "' WHERE id = (SELECT symbol_id FROM call_paths WHERE id = 2);"
#define OUTERMOST "SELECT stack_function(2), stack_has(2, 'main');"

static void answers_follow_the_file(void **state)
{
    sqlite3 *db = open_example(*state, SQLITE_OPEN_READWRITE);
    sqlite3 *other = extension_open(*state, "out.db", SQLITE_OPEN_READWRITE);
    allow_edits(db);
    allow_edits(other);
    assert_string_equal(extension_ask(*state, db, OUTERMOST), "main|1");
    assert_string_equal(extension_ask(*state, other, RENAME("theirs")), "");
    assert_string_equal(extension_ask(*state, db, OUTERMOST), "theirs|0");
    assert_string_equal(extension_ask(*state, db,
                                      "BEGIN;" RENAME("main") OUTERMOST RENAME("ours") OUTERMOST
                                      "ROLLBACK;" OUTERMOST),
                        "main|1\nours|0\ntheirs|0");
    assert_string_equal(extension_ask(*state, db, "PRAGMA journal_mode = WAL"), "wal");
    assert_string_equal(extension_ask(*state, other, RENAME("main")), "");
    assert_string_equal(extension_ask(*state, db, UNDER_MAIN), "9");
    extension_close(other);
    extension_close(db);
}

static void other_schemas_change_nothing(void **state)
{
    sqlite3 *db = open_example(*state, SQLITE_OPEN_READONLY);
    sketch_example(*state, "--max-stack 1", "other.db");
    assert_string_equal(extension_ask(*state, db,
                                      "ATTACH '%s' AS other; CREATE TEMP TABLE symbols (id); "
                                      "CREATE TEMP VIEW call_paths AS SELECT 1 AS id;" FIRST_STACK,
                                      scratch_path(*state, "other.db")),
                        "main;parse;leaf");
    extension_close(db);

    db = extension_open(*state, "new.db", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    assert_contains(extension_ask(*state, db, "ATTACH '%s' AS other;" FIRST_STACK,
                                  scratch_path(*state, "out.db")),
                    "new.db: not a cpexport database");
    extension_close(db);
}

static void a_copy_in_memory_works(void **state)
{
    sketch_example(*state, "", "out.db");
    assert_string_equal(scratch_run(*state, EXTENSIBLE_SHELL
                                    " -bail :memory: '.load " EXTENSION "' '.restore out.db' "
                                    "'" FIRST_STACK "' '.open --deserialize out.db' "
                                    "'.load " EXTENSION "' '" FIRST_STACK "'"),
                        "main;parse;leaf\nmain;parse;leaf\n");
}

static void views_may_call_them_but_no_index(void **state)
{
    sqlite3 *db = open_example(*state, SQLITE_OPEN_READWRITE);
    assert_string_equal(extension_ask(*state, db,
                                      "PRAGMA trusted_schema = OFF; CREATE VIEW mine AS SELECT "
                                      "stack_has(2, 'main'), depth FROM stack_frames(2); "
                                      "SELECT * FROM mine"),
                        "1|1");
    assert_contains(
        extension_ask(*state, db, "CREATE INDEX x ON samples (stack_text(call_path_id))"),
        "non-deterministic");
    extension_close(db);
}

static void damage_is_an_error(void **state)
{
    static const char *const cases[][2] = {
        {"UPDATE call_paths SET parent_id = 3 WHERE id = 3", "do not form a tree"},
        {"UPDATE call_paths SET parent_id = 4 WHERE id = 2", "do not form a tree"},
        {"UPDATE call_paths SET parent_id = 2 WHERE id = 1", "do not form a tree"},
        {"UPDATE call_paths SET parent_id = 'x' WHERE id = 5", "do not form a tree"},
        {"DELETE FROM call_paths WHERE id = 3", "do not form a tree"},
        {"INSERT INTO call_paths VALUES (1 << 40, 1, 1, 0)", "do not form a tree"},
        {"UPDATE call_paths SET symbol_id = -1 WHERE id = 3", "a symbol is missing"},
        {"DELETE FROM symbols WHERE id = 2", "a symbol is missing"},
        {"UPDATE symbols SET id = 1 << 40 WHERE id = 2", "more ids than rows"},
        {"INSERT INTO call_path_lines VALUES (999, 'a.c', 1, 0)", "a call path is missing"},
        {"DROP TABLE call_paths", "damaged"},
        {"DROP TABLE symbols; CREATE VIEW symbols AS SELECT length(stack_text(2)) AS id",
         "damaged"},
        {"DROP TABLE call_paths; CREATE VIEW call_paths AS WITH RECURSIVE n (id) AS (SELECT 0 "
         "UNION ALL SELECT id FROM n) SELECT id, id parent_id, id symbol_id, id ip FROM n",
         "damaged"},
        {"PRAGMA user_version = 99", "has format version 99"},
    };
    sketch_example(*state, "", "sound.db");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scratch_run(*state, "cp sound.db out.db");
        sqlite3 *db = extension_open(*state, "out.db", SQLITE_OPEN_READWRITE);
        allow_edits(db);
        assert_string_equal(extension_ask(*state, db, "%s", cases[i][0]), "");
        const char *answer = extension_ask(*state, db, "SELECT * FROM stack_frames(2)");
        assert_contains(answer, "out.db: ");
        assert_contains(answer, cases[i][1]);
        extension_close(db);
    }
}

// Small pages give the tables inner ones. Most changes are to a page's header and its cells'
// offsets.
static void changed_bytes_end_in_rows_or_an_error(void **state)
{
    enum {
        PAGE = 512,
        TRIALS = 150
    };
    scratch_run(*state, "xz -dc \"$PROJECT\"/fixtures/formats/version-2.db.xz > sound.db && "
                        "sqlite3 sound.db 'PRAGMA page_size = 512; VACUUM'");
    sqlite3 *db = extension_open(*state, "sound.db", SQLITE_OPEN_READONLY);
    const char *pages = extension_ask(*state, db,
                                      "SELECT json_group_array(pageno) FROM dbstat WHERE name IN "
                                      "('call_paths', 'symbols', 'call_path_lines')");
    sqlite3_int64 size;
    unsigned char *sound = sqlite3_serialize(db, "main", &size, 0), *bytes = malloc((size_t)size);
    struct random random = {1};
    int errors = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        int page =
            atoi(extension_ask(*state, db, "SELECT ('%s' ->> (%d %% json_array_length('%s'))) - 1",
                               pages, trial, pages));
        memcpy(bytes, sound, (size_t)size);
        for (int i = 0; i < 3; i++)
            bytes[page * PAGE + random_below(&random, trial % 2 ? 24 : PAGE)] =
                (unsigned char)random_below(&random, 256);
        scratch_write(*state, "out.db", bytes, (size_t)size);
        sqlite3 *damaged = extension_open(*state, "out.db", SQLITE_OPEN_READONLY);
        const char *answer = extension_ask(*state, damaged,
                                           "SELECT count(stack_text(call_path_id)), "
                                           "sum(stack_has(call_path_id, '*', 'm*')) FROM samples; "
                                           "SELECT count(function) FROM stack_tree((SELECT "
                                           "stack_profile(call_path_id, 1) FROM samples))");
        if (has_prefix(answer, "error: ") && ++errors && !strstr(answer, "has no call path"))
            assert_contains(answer, "out.db: the database is damaged");
        extension_close(damaged);
    }
    assert_in_range(errors, TRIALS / 4, TRIALS - 1);
    free(bytes);
    sqlite3_free(sound);
    extension_close(db);
}

// SQLite checks a generated column only against the functions that it knows when it reads that.
static void a_column_cannot_call_them(void **state)
{
    sketch_example(*state, "", "out.db");
    scratch_run(
        *state,
        "sqlite3 out.db \"DROP TABLE symbol_info; CREATE TABLE symbol_info (id INTEGER PRIMARY "
        "KEY, linkage_name AS (trim(2)), kind); INSERT INTO symbol_info (id) VALUES (1); "
        "PRAGMA writable_schema = ON; UPDATE sqlite_schema "
        "SET sql = replace(sql, 'trim(2)', 'stack_text(2)')\"");
    assert_contains(scratch_expect(*state, 1,
                                   EXTENSIBLE_SHELL
                                   " out.db 'SELECT 1 FROM dsos WHERE 0' '.load " EXTENSION
                                   "' 'SELECT stack_text(2)'")
                        .err,
                    "a generated column calls it");
}

#define ROWS(table, condition) \
    "stack_" table "((SELECT stack_profile(call_path_id, period)" CLOCK condition "))"

// A join looks its rows up, and finds those that a copy of the table gives.
static void profiles_can_be_joined(void **state)
{
    static const char *const conditions[] = {
        "b.function = a.function",        "b.symbol_id = a.symbol_id",
        "b.call_path_id = a.parent_id",   "b.parent_id = a.call_path_id",
        "b.parent_id = a.depth || ''",    "b.function = upper(a.function) COLLATE NOCASE",
        "b.function IN ('walk', 'main')", "b.function = a.function OR b.parent_id = a.parent_id",
    };
    sqlite3 *db = open_example(*state, SQLITE_OPEN_READONLY);
    for (size_t i = 0; i < COUNT_OF(conditions); i++) {
        const char *rows[2];
        for (int is_copy = 0; is_copy < 2; is_copy++)
            rows[is_copy] = extension_ask(
                *state, db,
                "WITH b AS %s MATERIALIZED (SELECT *, symbol_id FROM " ROWS(
                    "tree",
                    " AND id < 6") ") "
                                   "SELECT a.call_path_id, b.call_path_id, b.total FROM " ROWS(
                                       "tree", "") " AS a LEFT JOIN b ON %s ORDER BY 1, 2",
                is_copy ? "" : "NOT", conditions[i]);
        assert_contains(rows[0], i == 3 ? "2|3|" : "|2|");
        assert_string_equal(rows[0], rows[1]);
    }
    assert_contains(extension_ask(*state, db,
                                  "EXPLAIN QUERY PLAN SELECT 1 FROM " ROWS("top", "") " JOIN " ROWS(
                                      "top", " AND id < 6") " USING (function)"),
                    "VIRTUAL TABLE INDEX 1:");
    extension_close(db);
}

static int interrupt_once(void *steps_left)
{
    return --*(int *)steps_left == 0;
}

// Wherever it comes, the error is SQLite's own, and the next query is right.
static void loading_can_be_interrupted(void **state)
{
    sketch_example(*state, "", "out.db");
    int code = SQLITE_INTERRUPT, tries = 0;
    for (int steps = 1; code == SQLITE_INTERRUPT; steps += 1 + steps / 8, tries++) {
        sqlite3 *db = extension_open(*state, "out.db", SQLITE_OPEN_READONLY);
        sqlite3_stmt *statement;
        assert_int_equal(sqlite3_prepare_v2(db, UNDER_MAIN, -1, &statement, NULL), SQLITE_OK);
        int steps_left = steps;
        sqlite3_progress_handler(db, 1, interrupt_once, &steps_left);
        code = sqlite3_step(statement);
        sqlite3_finalize(statement);
        sqlite3_progress_handler(db, 0, NULL, NULL);
        assert_string_equal(extension_ask(*state, db, UNDER_MAIN), "9");
        extension_close(db);
    }
    assert_int_equal(code, SQLITE_ROW);
    assert_true(tries > 20);
}

static void the_library_stands_alone(void **state)
{
    assert_string_equal(scratch_run(*state, "nm -Dj " EXTENSION ".so | grep sqlite"),
                        "sqlite3_cpstack_init\n");
    assert_lacks(scratch_run(*state, "readelf -d " EXTENSION ".so"), "libsqlite3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(odd_arguments_have_answers),
        scratch_test(wrong_arguments_are_explained),
        scratch_test(a_profile_is_only_for_its_database),
        scratch_test(answers_follow_the_file),
        scratch_test(other_schemas_change_nothing),
        scratch_test(a_copy_in_memory_works),
        scratch_test(views_may_call_them_but_no_index),
        scratch_test(damage_is_an_error),
        scratch_test(changed_bytes_end_in_rows_or_an_error),
        scratch_test(a_column_cannot_call_them),
        scratch_test(profiles_can_be_joined),
        scratch_test(loading_can_be_interrupted),
        scratch_test(the_library_stands_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
