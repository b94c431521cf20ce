// The schema, and the sink as the export core uses it.
#include "sqlite/database.h"

#include "sqlite/format.h"
#include "support/scratch.h"

#include <signal.h>
#include <sys/resource.h>

static struct database *create(struct scratch *scratch, const atomic_bool *cancelled)
{
    struct database_options options = {.path = scratch_path(scratch, "out.db"),
                                       .cancelled = cancelled};
    struct error err;
    struct database *database = database_create(&options, &err);
    assert_ok(database, err);
    return database;
}

#define assert_answer(scratch, sql, rows) \
    assert_string_equal(scratch_query(scratch, "out.db", "%s", sql), rows)

static void commit(struct scratch *scratch, struct database *database)
{
    struct error err;
    assert_ok(database_commit(database, &err), err);
    database_destroy(database);
    assert_answer(scratch, "PRAGMA integrity_check", "ok");
}

#define NUMBER(value)                            \
    {                                            \
        .type = CELL_INTEGER, .integer = (value) \
    }
#define TEXT(literal)                                                        \
    {                                                                        \
        .type = CELL_TEXT, .bytes = (literal), .length = sizeof(literal) - 1 \
    }

static void add_row(struct database *database, enum table table, const struct cell *cells,
                    size_t column_count)
{
    struct row_sink *sink = database_sink(database);
    struct error err;
    assert_ok(sink->write_row(sink, table, cells, column_count, &err), err);
}

static bool try_integers(struct database *database, enum table table, const int64_t *values,
                         size_t column_count, struct error *err)
{
    struct row_sink *sink = database_sink(database);
    return sink->write_integer_rows(sink, table, values, column_count, 1, err);
}

static void add_integers(struct database *database, enum table table, const int64_t *values,
                         size_t column_count)
{
    struct error err;
    assert_ok(try_integers(database, table, values, column_count, &err), err);
}

static void add_comm(struct database *database, int64_t id, struct cell name, int64_t thread,
                     int64_t time)
{
    add_row(database, TABLE_COMMS,
            (struct cell[6]){NUMBER(id), name, NUMBER(thread), NUMBER(time), NUMBER(0)}, 6);
}

static const char *const perf_columns[][2] = {
    {"selected_events", "id name"},
    {"machines", "id pid root_dir"},
    {"threads", "id machine_id process_id pid tid"},
    {"comms", "id comm c_thread_id c_time exec_flag has_calls"},
    {"comm_threads", "id comm_id thread_id"},
    {"dsos", "id machine_id short_name long_name build_id"},
    {"symbols", "id dso_id sym_start sym_end binding name"},
    {"branch_types", "id name"},
    {"samples", "id evsel_id machine_id thread_id comm_id dso_id symbol_id sym_offset ip time cpu "
                "to_dso_id to_symbol_id to_sym_offset to_ip period weight transaction_ data_src "
                "branch_type in_tx call_path_id insn_count cyc_count flags"},
    {"call_paths", "id parent_id symbol_id ip"},
    {"calls",
     "id thread_id comm_id call_path_id call_time return_time branch_count call_id return_id"
     " parent_call_path_id flags parent_id insn_count cyc_count"},
    {"context_switches",
     "id machine_id time cpu thread_out_id comm_out_id thread_in_id comm_in_id flags"},
    {"machines_view", "id pid root_dir host_or_guest"},
    {"dsos_view", "id machine_id host_or_guest short_name long_name build_id"},
    {"symbols_view", "id name dso dso_id sym_start sym_end binding"},
    {"threads_view", "id machine_id host_or_guest process_id pid tid"},
    {"comm_threads_view", "comm_id command thread_id pid tid"},
    {"call_paths_view",
     "id ip symbol_id symbol dso_id dso_short_name parent_id parent_ip parent_symbol_id "
     "parent_symbol parent_dso_id parent_dso_short_name"},
    {"calls_view",
     "id thread_id pid tid command call_path_id ip symbol_id symbol call_time return_time "
     "elapsed_time branch_count insn_count cyc_count IPC call_id return_id flags "
     "parent_call_path_id parent_id"},
    {"samples_view",
     "id time cpu pid tid command event ip_hex symbol sym_offset dso_short_name to_ip_hex "
     "to_symbol to_sym_offset to_dso_short_name branch_type_name in_tx insn_count cyc_count "
     "IPC flags call_path_id thread_name period"},
    {"context_switches_view",
     "id machine_id time cpu pid_out tid_out comm_out pid_in tid_in comm_in flags"},
};

static void the_tables_and_views_of_perf_have_its_columns(void **state)
{
    struct database *database = create(*state, NULL);
    add_integers(database, TABLE_CONTEXT_SWITCHES, (int64_t[9]){1, 0, 50, 2, 0, 0, 0, 0, 3}, 9);
    commit(*state, database);
    for (size_t i = 0; i < COUNT_OF(perf_columns); i++)
        assert_string_equal(scratch_query(*state, "out.db",
                                          "SELECT group_concat(name, ' ') "
                                          "FROM pragma_table_info('%s')",
                                          perf_columns[i][0]),
                            perf_columns[i][1]);
    assert_answer(*state, "SELECT * FROM context_switches_view",
                  "1|0|50|2|-1|-1|unknown|-1|-1|unknown|out preempt");
}

static void an_empty_export_has_the_fixed_rows(void **state)
{
    commit(*state, create(*state, NULL));
    assert_int_equal(scratch_query_number(*state, "out.db", "PRAGMA application_id"),
                     DATABASE_APPLICATION_ID);
    assert_int_equal(scratch_query_number(*state, "out.db", "PRAGMA user_version"),
                     DATABASE_FORMAT_VERSION);
    assert_answer(*state, "SELECT * FROM comms", "0|unknown|0|0|0|1");
    assert_answer(*state, "SELECT * FROM threads_view", "0|0|unknown|0|-1|-1");
    assert_answer(*state, "SELECT * FROM dsos_view", "0|0|unknown|unknown|unknown|");
    assert_answer(*state, "SELECT * FROM symbols_view", "0|unknown|unknown|0|0|0|local");
    assert_answer(*state, "SELECT * FROM call_paths_view",
                  "0|0|0|unknown|0|unknown|0|0|0|unknown|0|unknown");
    assert_answer(*state, "SELECT * FROM calls_view",
                  "0|0|-1|-1|unknown|0|0|0|unknown|0|0|0|0|0|0|0.0|0|0||0|0");
    assert_answer(*state, "SELECT * FROM samples_view",
                  "0||0|-1|-1|unknown|unknown|0|unknown|0|unknown|0|unknown|0|unknown|no branch|"
                  "0|0|0|0.0|0|0|unknown|0");
    assert_answer(*state, "SELECT count(*) FROM branch_types", "42");
    assert_answer(*state, "SELECT name FROM branch_types WHERE id IN (257, 259, 513, 4611)",
                  "trace begin\ntrace begin / call\ntrace end\nvm exit / trace end");
    assert_answer(*state, "SELECT name FROM sqlite_master WHERE name GLOB '*switches*'", "");
}

static void a_sample_has_the_name_that_its_thread_had_then(void **state)
{
    struct database *database = create(*state, NULL);
    add_comm(database, 1, (struct cell)TEXT("process"), 1, 0);
    add_comm(database, 2, (struct cell)TEXT("last"), 2, 300);
    add_comm(database, 3, (struct cell)TEXT("replaced"), 2, 100);
    add_comm(database, 4, (struct cell)TEXT("worker"), 2, 100);
    static const int64_t threads_and_times[][2] = {{2, 99},  {2, 100}, {2, 299},
                                                   {2, 300}, {2, -1},  {3, 500}};
    for (int64_t i = 0; i < (int64_t)COUNT_OF(threads_and_times); i++) {
        const int64_t *at = threads_and_times[i];
        add_integers(database, TABLE_SAMPLES, (int64_t[25]){i + 1, [3] = at[0], 1, [9] = at[1]},
                     25);
    }
    commit(*state, database);
    assert_answer(*state, "SELECT group_concat(thread_name) FROM samples_view WHERE id > 0",
                  "process,worker,worker,last,last,process");
}

static void rows_keep_their_types(void **state)
{
    struct database *database = create(*state, NULL);
    struct cell cells[] = {NUMBER(1),         {.type = CELL_TEXT}, {.type = CELL_NULL},
                           NUMBER(INT64_MIN), TEXT("it's"),        NUMBER(1)};
    add_row(database, TABLE_DIAGNOSTICS, cells, COUNT_OF(cells));
    add_row(database, TABLE_MACHINES,
            (struct cell[]){NUMBER(1), NUMBER(-1), {CELL_BLOB, 0, "a", 1}}, 3);
    struct error err;
    assert_false(try_integers(database, TABLE_MACHINES, (int64_t[2]){2}, 2, &err));
    assert_contains(err.message, "wrong number of columns");
    assert_false(try_integers(database, TABLE_MACHINES, (int64_t[3]){1}, 3, &err));
    assert_contains(err.message, "do not ascend");
    commit(*state, database);
    assert_answer(*state, "SELECT quote(kind), quote(subject), count, message FROM diagnostics",
                  "''|NULL|-9223372036854775808|it's");
    assert_answer(*state, "SELECT quote(root_dir), host_or_guest FROM machines_view",
                  "'unknown'|unknown\nX'61'|host");
}

enum {
    MANY = 1 << 16
};

// Calls, with their ids out of order, among rows for the bulk loader.
static bool add_many_rows(struct database *database, struct error *err)
{
    bool ok = true;
    for (int64_t i = 0; ok && i < MANY; i++) {
        int64_t id = 1 + (i ^ 0x3ff);
        int64_t call[14] = {
            id, 0, 2, 0, INT64_MIN, INT64_MIN, INT64_MAX, [9] = id % 7, [11] = id / 2};
        ok =
            try_integers(database, TABLE_CALLS, call, 14, err) &&
            try_integers(database, TABLE_CALL_PATHS, (int64_t[4]){i + 1, i / 2, i % 100}, 4, err) &&
            try_integers(database, TABLE_BRANCH_ENTRIES, (int64_t[12]){i + 1, i / 16}, 12, err);
    }
    return ok;
}

static void calls_come_in_any_order_and_mark_their_comms(void **state)
{
    struct database *database = create(*state, NULL);
    add_comm(database, 1, (struct cell)TEXT("idle"), 1, 0);
    add_comm(database, 2, (struct cell)TEXT("busy"), 2, 0);
    struct error err;
    assert_ok(add_many_rows(database, &err), err);
    commit(*state, database);
    assert_answer(*state, "SELECT count(*), max(id) FROM calls WHERE parent_id = id / 2",
                  "65537|65536");
    assert_answer(*state, "SELECT id FROM calls INDEXED BY pid_idx WHERE parent_id = 9", "18\n19");
    assert_answer(*state, "SELECT count(*) FROM calls INDEXED BY pcpid_idx", "65537");
    assert_answer(*state, "SELECT comm, has_calls FROM comms", "unknown|1\nidle|\nbusy|1");
    assert_answer(*state, "SELECT count(*) FROM call_paths WHERE symbol_id = 0", "657");
}

// More than the window holds, and keys for three runs. Every 1,000th call ends last.
static void long_calls_and_spilled_keys_find_their_places(void **state)
{
    enum {
        CALLS = 2200000
    };
    struct database *database = create(*state, NULL);
    struct error err;
    for (int last = 0; last < 2; last++)
        for (int64_t id = 1; id <= CALLS; id++) {
            int64_t call[14] = {id, [4] = 3 * id, [9] = id % 101 - 50, [11] = id / 5000};
            if ((id % 1000 == 1) == last)
                assert_ok(try_integers(database, TABLE_CALLS, call, 14, &err), err);
        }
    assert_ok(try_integers(database, TABLE_CALLS, (int64_t[14]){INT64_MAX}, 14, &err), err);
    commit(*state, database);
    assert_answer(*state, "SELECT count(*), sum(call_time = 3 * id) FROM calls", "2200002|2200001");
    assert_answer(*state,
                  "SELECT count(*), min(id) FROM calls INDEXED BY pcpid_idx "
                  "WHERE parent_call_path_id = -49",
                  "21783|1");
}

static void a_call_that_comes_twice_is_refused(void **state)
{
    struct database *database = create(*state, NULL);
    struct error err;
    for (int i = 0; i < 2; i++)
        assert_ok(try_integers(database, TABLE_CALLS, (int64_t[14]){7}, 14, &err), err);
    assert_false(database_commit(database, &err));
    assert_contains(err.message, "UNIQUE");
    database_destroy(database);
}

static void the_planner_uses_the_indexes_and_pages_by_id(void **state)
{
    commit(*state, create(*state, NULL));
    static const char *const look_ups[][2] = {
        {"comms WHERE c_thread_id = 1", "comms_by_thread"},
        {"call_paths WHERE parent_id = 1", "call_paths_by_parent"},
        {"call_paths_view WHERE symbol_id = 1", "call_paths_by_symbol"},
        {"call_path_info WHERE preorder BETWEEN 1 AND 9", "call_path_info_by_preorder"},
        {"call_path_totals WHERE call_path_id = 1", "call_path_totals_by_path"},
        {"sample_fields WHERE sample_id = 1", "sample_fields_by_sample"},
        {"branch_entries WHERE sample_id = 1", "branch_entries_by_sample"},
        {"calls WHERE parent_call_path_id = 1", "pcpid_idx"},
        {"calls_view WHERE parent_id = 1", "pid_idx"},
        {"samples_view WHERE id > 5 ORDER BY id LIMIT 9", "(rowid>?)"},
        {"call_paths_view WHERE id > 5 ORDER BY id LIMIT 9", "(rowid>?)"},
        {"calls_view WHERE id > 5 ORDER BY id LIMIT 9", "(rowid>?)"},
        {"symbols_view WHERE id > 5 ORDER BY id LIMIT 9", "(rowid>?)"},
    };
    for (size_t i = 0; i < COUNT_OF(look_ups); i++) {
        const char *plan =
            scratch_query(*state, "out.db", "EXPLAIN QUERY PLAN SELECT * FROM %s", look_ups[i][0]);
        assert_contains(plan, look_ups[i][1]);
        assert_lacks(plan, "SCAN");
    }
}

static void a_commit_can_be_cancelled(void **state)
{
    atomic_bool cancelled = false;
    struct database *database = create(*state, &cancelled);
    struct error err;
    assert_ok(add_many_rows(database, &err), err);
    struct row_sink *sink = database_sink(database);
    assert_ok(sink->end_table(sink, TABLE_CALL_PATHS, &err), err);
    cancelled = true;
    assert_false(database_commit(database, &err));
    assert_int_equal(err.kind, ERROR_CANCELLED);
    database_destroy(database);
    assert_string_equal(scratch_run(*state, "ls -A"), "");
}

// The limits stop the schema, the loader and the commit in turn.
static void a_write_that_fails_at_any_stage_is_reported_with_its_cause(void **state)
{
    struct database_options options = {.path = scratch_path(*state, "out.db")};
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    for (rlim_t limit = 50000;; limit += 1000000) {
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit, usual.rlim_max});
        struct error err;
        struct database *database = database_create(&options, &err);
        bool ok = database && add_many_rows(database, &err) && database_commit(database, &err);
        database_destroy(database);
        setrlimit(RLIMIT_FSIZE, &usual);
        if (ok) {
            assert_true(limit > 5000000);
            break;
        }
        assert_int_equal(err.kind, ERROR_OUTPUT);
        assert_contains(err.message, "out.db: cannot write the database: File too large");
        assert_string_equal(scratch_run(*state, "ls -A"), "");
    }
    assert_answer(*state, "PRAGMA integrity_check", "ok");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(the_tables_and_views_of_perf_have_its_columns),
        scratch_test(an_empty_export_has_the_fixed_rows),
        scratch_test(a_sample_has_the_name_that_its_thread_had_then),
        scratch_test(rows_keep_their_types),
        scratch_test(calls_come_in_any_order_and_mark_their_comms),
        scratch_test(long_calls_and_spilled_keys_find_their_places),
        scratch_test(a_call_that_comes_twice_is_refused),
        scratch_test(the_planner_uses_the_indexes_and_pages_by_id),
        scratch_test(a_commit_can_be_cancelled),
        scratch_test(a_write_that_fails_at_any_stage_is_reported_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
