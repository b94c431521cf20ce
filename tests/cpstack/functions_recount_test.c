// Holds every function to a recount in plain SQL, on trees with recursion, inlines and JIT copies.
#include "base/text.h"
#include "support/extension_rig.h"
#include "support/inlined_program.h"
#include "support/random.h"
#include "support/sketch.h"

#define OF(frame) " " frame ".path = paths.path AND " frame ".function GLOB "

// A call, and what it must give. `a`, `b` and `c` are patterns.
static const char *const scalars[][2] = {
    {"stack_has(path, $a)", "EXISTS (SELECT 1 FROM frames x WHERE" OF("x") "$a)"},
    {"stack_has(path, $a, $b)", "EXISTS (SELECT 1 FROM frames x, frames y WHERE" OF(
                                    "x") "$a AND" OF("y") "$b AND x.depth < y.depth)"},
    {"stack_has(path, $a, $b, $a)",
     "EXISTS (SELECT 1 FROM frames x, frames y, frames z WHERE" OF("x") "$a AND" OF(
         "y") "$b AND" OF("z") "$a AND x.depth < y.depth AND y.depth < z.depth)"},
    {"stack_calls(path, $a, $b)", "EXISTS (SELECT 1 FROM frames x, frames y WHERE" OF(
                                      "x") "$a AND" OF("y") "$b AND x.depth + 1 = y.depth)"},
    {"stack_find(path, $a)", "(SELECT max(at) FROM frames x WHERE" OF("x") "$a)"},
    {"stack_find(path, $a, '*kernel*')",
     "(SELECT max(at) FROM frames x WHERE" OF("x") "$a AND dso GLOB '*kernel*')"},
    {"stack_trim(path, $a)",
     "(SELECT ifnull(max(at), 1) FROM frames WHERE path = paths.path AND function NOT GLOB $a)"},
    {"stack_trim(path, $a, '*kernel*')",
     "(SELECT ifnull(max(at), 1) FROM frames WHERE path = paths.path "
     " AND NOT (function GLOB $a AND dso GLOB '*kernel*'))"},
};

struct trial {
    struct scratch *scratch;
    sqlite3 *db;
};

static const char *with_patterns(struct trial *trial, const char *sql, const char *a, const char *b)
{
    return extension_ask(trial->scratch, trial->db,
                         "SELECT replace(replace(%s, '$a', %s), '$b', %s)",
                         arena_format(&trial->scratch->strings, "\"%s\"", sql), a, b);
}

// The query counts the rows that differ, and all rows.
static void assert_agrees(struct trial *trial, const char *query)
{
    const char *counts = extension_ask(trial->scratch, trial->db, "%s", query);
    if (!has_prefix(counts, "0|") || strcmp(counts, "0|0") == 0)
        fail_msg("%s\ngave %s", query, counts);
}

static void assert_same_rows(struct trial *trial, const char *ours, const char *naive)
{
    assert_agrees(trial, arena_format(&trial->scratch->strings,
                                      "WITH ours AS MATERIALIZED (%s), naive AS MATERIALIZED (%s) "
                                      "SELECT (SELECT count(*) FROM (SELECT * FROM naive EXCEPT "
                                      "SELECT * FROM ours)) + abs((SELECT count(*) FROM ours) - "
                                      "count(*)), count(*) FROM naive",
                                      ours, naive));
}

// A constant pattern takes another way through the code than one that changes from row to row.
static void recount_searches(struct trial *trial)
{
    for (size_t i = 0; i < COUNT_OF(scalars); i++) {
        const char *test =
            arena_format(&trial->scratch->strings, "SELECT sum(%s IS NOT %s), count(*) FROM paths",
                         scalars[i][0], scalars[i][1]);
        const char *first = "(SELECT quote(pattern) FROM patterns WHERE rowid = 1)";
        const char *joined = arena_format(&trial->scratch->strings,
                                          "%s CROSS JOIN patterns a CROSS JOIN patterns b WHERE "
                                          "(path + a.rowid + b.rowid) %% 7 = 0",
                                          test);
        assert_agrees(trial, with_patterns(trial, test, first, "\"'*a*'\""));
        assert_agrees(trial, with_patterns(trial, joined, "'a.pattern'", "'b.pattern'"));
        assert_agrees(trial, with_patterns(trial, joined, first, "'b.pattern'"));
    }
}

static void recount_frames(struct trial *trial)
{
    assert_same_rows(trial, "SELECT path, f.* FROM paths, stack_frames(path) f",
                     "SELECT path, depth, at, symbol_id, function, dso, file, line FROM frames");
    assert_same_rows(trial, "SELECT path, stack_function(path), stack_dso(path) FROM paths",
                     "SELECT path, function, dso FROM frames WHERE at = path");
    assert_same_rows(trial, "SELECT id, stack_text(id) FROM call_paths WHERE id > 0",
                     "SELECT * FROM stacks");
    assert_agrees(trial,
                  "SELECT sum(stack_at(path, depth) IS NOT at OR "
                  "  stack_at(path, depth - last - 1) IS NOT at OR "
                  "  coalesce(stack_at(path, last + 1), stack_at(path, -last - 1), "
                  "           stack_at(path, 0)) NOT NULL), count(*) "
                  "FROM (SELECT *, max(depth) OVER (PARTITION BY path) AS last FROM frames)");
}

// The real weights are quarters, whose sums are exact.
static void recount_profiles(struct trial *trial, const char *weight, const char *condition)
{
    assert_string_equal(extension_ask(trial->scratch, trial->db,
                                      "DROP TABLE IF EXISTS chosen; CREATE TEMP TABLE chosen AS "
                                      "SELECT id, call_path_id AS path, symbol_id, %s AS weight "
                                      "FROM samples WHERE id > 0 AND %s",
                                      weight, condition),
                        "");
    assert_same_rows(
        trial,
        "SELECT symbol_id, function, self, total FROM "
        "stack_top((SELECT stack_profile(path, weight, symbol_id) FROM chosen))",
        "SELECT one, (SELECT function FROM facts WHERE symbol_id = on_stack.one), "
        "       sum(weight * is_leaf), sum(weight) "
        "FROM (SELECT one, weight, max(at = path) AS is_leaf FROM chosen JOIN frames USING (path) "
        "      GROUP BY id, one UNION ALL "
        "      SELECT one, weight, 1 FROM chosen JOIN facts USING (symbol_id) WHERE path = 0) "
        "AS on_stack GROUP BY one");
    assert_same_rows(
        trial,
        "SELECT call_path_id, depth, symbol_id, self, total, (SELECT key FROM keyed "
        "  WHERE path = parent_id AND at = path) FROM "
        "stack_tree((SELECT stack_profile(path, weight) FROM chosen WHERE path))",
        "SELECT min(at), depth, one, sum(weight * (at = path)), sum(weight), (SELECT key FROM "
        "  keyed AS above WHERE above.path = keyed.path AND above.depth = keyed.depth - 1) "
        "FROM chosen JOIN keyed USING (path) GROUP BY key");
}

static void recount(struct scratch *scratch, const char *database)
{
    struct trial trial = {scratch, extension_open(scratch, database, SQLITE_OPEN_READONLY)};
    const char *tables = scratch_run(scratch, "cat \"$PROJECT\"/tests/cpstack/recount.sql");
    assert_string_equal(extension_ask(scratch, trial.db, "%s", tables), "");
    recount_searches(&trial);
    recount_frames(&trial);
    recount_profiles(&trial, "period", "1");
    recount_profiles(&trial, "id % 4", "id % 5 = 1");
    recount_profiles(&trial, "iif(id % 2, id / 4.0, id)", "id % 3");
    extension_close(trial.db);
}

static void sketch_at_random(struct scratch *scratch, uint64_t seed, const char *database)
{
    static const char *const names[] = {"main",   "parse", "parse#2", "walk", "walk#2",
                                        "walk#3", "a;b",   "leaf",    "?1",   "?2"};
    struct random random = {seed};
    struct sketch sketch = {
        scratch, builder_create(&(struct recording_spec){0}), 10, 0x100000, {0}};
    sketch_start(&sketch);
    for (int sample = 0; sample < 150; sample++) {
        struct text stack = {0};
        bool has_chain = random_below(&random, 12);
        for (size_t depth = has_chain ? 1 + random_below(&random, 8) : 1; depth--;)
            text_format(&stack, "%s%s",
                        stack.length ? "|"
                        : has_chain  ? ""
                                     : "=",
                        names[random_below(&random, COUNT_OF(names))]);
        for (size_t depth = has_chain ? random_below(&random, 3) : 0; depth--;)
            text_append_string(&stack, random_below(&random, 2) ? "|k:fault" : "|k:main");
        sketch_sample(&sketch, text_string(&stack), .period = 1 + random_below(&random, 1000));
        text_deinit(&stack);
    }
    sketch_export(&sketch, seed % 2 ? "--max-stack 6" : "", database);
}

static void recursion_and_jit_copies(void **state)
{
    for (uint64_t seed = 1; seed <= 3; seed++) {
        sketch_at_random(*state, seed, "out.db");
        recount(*state, "out.db");
    }
}

static void twins_stay_apart(void **state)
{
    sketch_at_random(*state, 4, "out.db");
    sketch_pass_as_compiled(*state, "out.db");
    recount(*state, "out.db");
}

static void inlines_and_lines(void **state)
{
    inlined_build(*state, "gcc -O2 -g -fno-omit-frame-pointer");
    scratch_record(*state, "-e cpu-clock:u -g ./inlined");
    scratch_run(*state, "cpexport -q --inline --lines perf.data out.db");
    assert_true(scratch_query_number(*state, "out.db", "SELECT sum(inlined) FROM call_path_lines"));
    recount(*state, "out.db");
}

// The reports and the extension are one answer, in every released format.
static void agrees_with_the_reports(void **state)
{
    static const char *const databases[] = {"out.db", "version-1.db", "version-2.db"};
    sketch_at_random(*state, 5, "out.db");
    scratch_run(*state, "cp \"$PROJECT\"/fixtures/formats/*.xz . && xz -d *.xz");
    for (size_t i = 0; i < COUNT_OF(databases); i++) {
        struct trial trial = {*state, extension_open(*state, databases[i], SQLITE_OPEN_READONLY)};
        const char *event =
            extension_ask(*state, trial.db, "SELECT evsel_id FROM samples WHERE id = 1");
        for (int is_tree = 0; is_tree < 2; is_tree++) {
            const char *report = is_tree ? "tree" : "top";
            scratch_run(*state, "cpquery %s %s -e %s --format json %s > report.json", databases[i],
                        report, event, is_tree ? "--min-percent 0" : "");
            assert_same_rows(
                &trial,
                arena_format(
                    &trial.scratch->strings,
                    "SELECT symbol_id, function, dso, self, total, %s FROM stack_%s((SELECT "
                    "stack_profile(call_path_id, period, symbol_id) FROM samples "
                    "WHERE evsel_id = %s))",
                    is_tree ? "call_path_id, depth" : "0, 0", report, event),
                arena_format(&trial.scratch->strings,
                             "SELECT value ->> 'symbol_id', value ->> 'function', value ->> 'dso', "
                             "value ->> 'self_period', value ->> 'total_period', "
                             "ifnull(value ->> 'call_path_id', 0), ifnull(value ->> 'depth', 0) "
                             "FROM json_each('%s')",
                             scratch_run(*state, "sed \"s/'/''/g\" report.json")));
        }
        extension_close(trial.db);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(recursion_and_jit_copies),
        scratch_test(twins_stay_apart),
        scratch_test(inlines_and_lines),
        scratch_test(agrees_with_the_reports),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
