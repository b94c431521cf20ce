// On random recordings, every roll-up, view and report equals a recount that takes no shortcut: it
// lists each frame of each sample from `samples` and `call_paths` alone.
#include "support/random.h"
#include "support/sketch.h"

enum {
    SEEDS = 6,
    SAMPLES = 300,
};

// `height` is 0 at the leaf; `node` is 0 for a sample with no chain. It takes a condition.
#define FRAMES                                                                                     \
    "WITH RECURSIVE chosen AS (SELECT * FROM samples WHERE id IN "                                 \
    "  (SELECT id FROM samples_view WHERE id > 0 AND %s)), "                                       \
    "frames (sample, evsel_id, period, node, symbol_id, height) AS ("                              \
    "  SELECT s.id, evsel_id, period, p.id, iif(p.id, p.symbol_id, s.symbol_id), 0 "               \
    "  FROM chosen s JOIN call_paths p ON p.id = call_path_id "                                    \
    "  UNION ALL SELECT sample, evsel_id, period, up.id, up.symbol_id, height + 1 FROM frames "    \
    "  JOIN call_paths p ON p.id = node JOIN call_paths up ON up.id = p.parent_id AND up.id > 1)," \
    "edges AS (SELECT DISTINCT sample, a.evsel_id, a.period, a.symbol_id AS caller, "              \
    "  b.symbol_id AS callee FROM frames a JOIN frames b USING (sample) "                          \
    "  WHERE a.height = b.height + 1), "                                                           \
    "named AS (SELECT sample, period, node, height, name FROM frames "                             \
    "  JOIN symbols ON id = symbol_id ORDER BY sample, height DESC), "                             \
    "texts AS (SELECT period, max(node) AS leaf, group_concat(replace(name, ';', ':'), ';') "      \
    "  AS stack FROM named GROUP BY sample) "

#define SUMS "sum(height = 0), sum(period * (height = 0)), count(*), sum(period)"
#define SUM_COLUMNS "self_samples, self_period, total_samples, total_period"
#define ONCE_A_SAMPLE(key)                                                               \
    "(SELECT evsel_id, " key ", period, min(height) AS height FROM frames JOIN symbols " \
    "ON id = symbol_id GROUP BY sample, 2)"

static const char *random_stack(struct scratch *scratch, struct random *random)
{
    // As text, a stack that starts with a.1 sorts between a and a;b.
    static const char *const user[] = {"a",   "a#2", "b",  "a.1", "c;d",
                                       "c:d", "?1",  "?2", "!1",  "!2"};
    static const char *const kernel[] = {"k:a", "k:z"};
    const char *stack = user[random_below(random, COUNT_OF(user))];
    if (random_below(random, 8) == 0)
        return arena_format(&scratch->strings, "=%s", stack);
    size_t choices = 2 + random_below(random, COUNT_OF(user) - 1);
    for (size_t more = random_below(random, 8); more--;)
        stack =
            arena_format(&scratch->strings, "%s|%s", user[random_below(random, choices)], stack);
    for (size_t more = random_below(random, 5); more-- > 2;)
        stack = arena_format(&scratch->strings, "%s|%s", stack, kernel[random_below(random, 2)]);
    return stack;
}

static void export_random(struct scratch *scratch, uint64_t seed)
{
    struct random random = {seed};
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_event(b, .name = "one");
    add_event(b, .name = "two", .config = 1);
    struct sketch sketch = {scratch, b, 10, 0x10000000, {0}};
    sketch_start(&sketch);
    add_fork(b, .pid = 10, .tid = 11, .parent_pid = 10, .time = 1);
    add_fork(b, .pid = 12, .parent_pid = 10, .time = 2);
    for (uint64_t time = 1000; time < 1000 + SAMPLES; time++) {
        int32_t tid = 10 + (int32_t)random_below(&random, 3), pid = tid == 12 ? 12 : 10;
        if (tid != 10 && random_below(&random, 10) == 0)
            add_comm(b, .pid = pid, .tid = tid, .time = time,
                     .name = random_below(&random, 2) ? "it's" : "idle");
        struct sample_spec sample = {.pid = pid, .tid = tid, .time = time};
        sample.cpu = (int32_t)random_below(&random, 4);
        sample.event = random_below(&random, 2);
        sample.period = 1 + random_below(&random, 1000);
        sketch_add(&sketch, random_stack(scratch, &random), sample);
    }
    sketch_export(&sketch, seed % 2 ? "--max-stack 5" : "", "out.db");
    sketch_pass_as_compiled(scratch, "out.db");
}

static const char *recount(struct scratch *scratch, const char *condition, const char *query)
{
    const char *rows = scratch_query(scratch, "out.db", FRAMES "%s", condition, query);
    assert_true(*rows);
    return rows;
}

static void check_stored(struct scratch *scratch, const char *stored, const char *naive)
{
    assert_string_equal(scratch_query(scratch, "out.db", "%s", stored),
                        recount(scratch, "1", naive));
}

static void check_sums_and_views(struct scratch *scratch)
{
    check_stored(
        scratch, "SELECT evsel_id, symbol_id, " SUM_COLUMNS " FROM functions ORDER BY 1, 2",
        "SELECT evsel_id, symbol_id, " SUMS " FROM " ONCE_A_SAMPLE("symbol_id") " GROUP BY 1, 2");
    check_stored(scratch,
                 "SELECT evsel_id, call_path_id, " SUM_COLUMNS
                 " FROM call_path_totals ORDER BY 1, 2",
                 "SELECT evsel_id, node, " SUMS " FROM frames WHERE node GROUP BY 1, 2 UNION ALL "
                 "SELECT evsel_id, 1, 0, 0, count(*), sum(period) FROM chosen WHERE call_path_id "
                 "GROUP BY 1 ORDER BY 1, 2");
    check_stored(
        scratch,
        "SELECT evsel_id, caller_symbol_id, callee_symbol_id, caller, callee, samples, "
        "period FROM call_edges ORDER BY 1, 2, 3",
        "SELECT evsel_id, caller, callee, a.name, b.name, count(*), sum(period) FROM edges "
        "JOIN symbols a ON a.id = caller JOIN symbols b ON b.id = callee GROUP BY 1, 2, 3");
    check_stored(scratch,
                 "SELECT sample_id, depth, symbol_id, function FROM sample_frames ORDER BY 1, 2",
                 "SELECT sample, count(*) OVER (PARTITION BY sample) - height, symbol_id, name "
                 "FROM frames JOIN symbols ON id = symbol_id ORDER BY 1, 2");
    check_stored(scratch,
                 "SELECT id, stack FROM stacks WHERE id <= 1 OR id IN "
                 "(SELECT call_path_id FROM samples)",
                 "SELECT 1, '' UNION SELECT leaf, stack FROM texts WHERE leaf ORDER BY 1");
}

#define ANCESTORS                                                                         \
    ", above (id, ancestor) AS (SELECT id, id FROM call_paths WHERE id UNION ALL SELECT " \
    "above.id, parent_id FROM above JOIN call_paths p ON p.id = ancestor WHERE ancestor > 1) "

static void check_path_info(struct scratch *scratch)
{
    check_stored(scratch, "SELECT id, depth, recursive, in_kernel FROM call_path_info",
                 ANCESTORS "SELECT p.id, count(*) - 1, sum(a.id > 1 AND a.symbol_id = p.symbol_id) "
                           "> 1, short_name = '[kernel.kallsyms]' FROM above "
                           "JOIN call_paths p USING (id) JOIN call_paths a ON a.id = ancestor "
                           "JOIN symbols s ON s.id = p.symbol_id JOIN dsos ON dsos.id = dso_id "
                           "GROUP BY 1");
    check_stored(scratch,
                 "SELECT b.id, a.id FROM call_path_info a JOIN call_path_info b "
                 "ON b.preorder BETWEEN a.preorder AND a.preorder_end ORDER BY 1, 2",
                 ANCESTORS "SELECT * FROM above ORDER BY 1, 2");
    check_stored(
        scratch, "SELECT id, min(id) OVER (PARTITION BY hash) FROM call_path_info ORDER BY 1",
        ", keys (id, key) AS (SELECT 1, '' UNION ALL SELECT p.id, key || name || '@' || "
        "short_name || '/' FROM keys JOIN call_paths p ON parent_id = keys.id JOIN symbols "
        "s ON s.id = symbol_id JOIN dsos ON dsos.id = dso_id) "
        "SELECT id, min(id) OVER (PARTITION BY key) FROM keys ORDER BY 1");
}

struct filter_case {
    const char *options, *condition;
};

// Checks both the command and the query that it prints, which count filtered samples in different
// ways. `columns` is a query on the report's CSV, whose values are text.
static void check_report(struct scratch *scratch, struct filter_case filter, const char *command,
                         const char *columns, const char *naive)
{
    static const char *const ways[] = {
        "--format csv", "--format csv --sql | sqlite3 -readonly -header -csv out.db"};
    const char *expected =
        arena_format(&scratch->strings, "%s\n", recount(scratch, filter.condition, naive));
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        assert_string_equal(scratch_run(scratch,
                                        "cpquery out.db %s %s %s > report.csv && "
                                        "sqlite3 :memory: '.import --csv report.csv report' \"%s\"",
                                        command, filter.options, ways[i], columns),
                            expected);
}

#define SHARE(weight) "round(100.0 * " weight " / (SELECT sum(period) FROM chosen), 2)"

static void check_reports(struct scratch *scratch, struct filter_case filter)
{
    check_report(scratch, filter, "top",
                 "SELECT symbol_id + 0, " SUM_COLUMNS ", total_percent FROM report ORDER BY 1",
                 "SELECT symbol_id, " SUMS
                 ", " SHARE("sum(period)") " FROM " ONCE_A_SAMPLE("symbol_id") " GROUP BY 1");
    check_report(scratch, filter, "folded", "SELECT * FROM report",
                 "SELECT stack, sum(period) FROM texts GROUP BY 1");
    assert_string_equal(
        scratch_run(scratch, "cpquery out.db folded %s", filter.options),
        scratch_run(scratch, "cpquery out.db folded %s --sql | sqlite3 -separator ' ' out.db",
                    filter.options));
    check_report(scratch, filter, "tree --min-percent 0",
                 "SELECT call_path_id + 0, " SUM_COLUMNS
                 " FROM report WHERE depth + 0 > 1 ORDER BY 1",
                 "SELECT node, " SUMS " FROM frames JOIN call_paths ON id = node "
                 "WHERE parent_id > 1 GROUP BY 1");
    check_report(scratch, filter, "tree --min-percent 0 --max-depth 1",
                 "SELECT symbol_id + 0, sum(total_period) FROM report GROUP BY 1",
                 "SELECT symbol_id, sum(period) FROM (SELECT symbol_id, period, max(height) "
                 "FROM frames GROUP BY sample) GROUP BY 1");
    check_report(scratch, filter, "diff out.db",
                 "SELECT function, total_percent_before, total_percent_after FROM report "
                 "WHERE function IN ('a', 'b') AND dso = '[JIT]' ORDER BY 1",
                 "SELECT name, " SHARE("sum(period)") ", " SHARE(
                     "sum(period)") " FROM ("
                                    "SELECT DISTINCT sample, period, name FROM frames JOIN symbols "
                                    "ON id = symbol_id "
                                    "WHERE name IN ('a', 'b') AND sym_start > 0) GROUP BY 1");
    for (int i = 0; i < 2; i++) {
        const char *side = i ? "caller" : "callee";
        check_report(scratch, filter, i ? "callees a" : "callers a",
                     "SELECT caller_symbol_id + 0, callee_symbol_id + 0, samples, period "
                     "FROM report ORDER BY 1, 2",
                     arena_format(&scratch->strings,
                                  "SELECT caller, callee, count(*), sum(period) FROM edges "
                                  "JOIN symbols ON id = %s WHERE name = 'a' GROUP BY 1, 2",
                                  side));
    }
}

static void everything_equals_a_recount(void **state)
{
    static const struct filter_case filters[SEEDS] = {
        {"-e one --pid 10", "event = 'one' AND pid = 10"},
        {"-e two --tid 10,12", "event = 'two' AND tid IN (10, 12)"},
        {"-e one --comm \"it's\"", "event = 'one' AND 'it''s' IN (command, thread_name)"},
        {"-e two --cpu 0,2-3", "event = 'two' AND cpu <> 1"},
        {"-e one --time '0.00000105,0.0000011 0.0000012,'",
         "event = 'one' AND (time BETWEEN 1050 AND 1100 OR time >= 1200)"},
        {"-e two --comm idle,none --cpu 1-3 --pid 10-12 --time 20%-100%",
         "event = 'two' AND 'idle' IN (command, thread_name) AND cpu > 0 AND time >= 1060"},
    };
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        export_random(*state, seed);
        check_sums_and_views(*state);
        check_path_info(*state);
        check_reports(*state, (struct filter_case){"-e two", "event = 'two'"});
        check_reports(*state, filters[seed]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(everything_equals_a_recount)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
