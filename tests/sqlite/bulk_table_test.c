// The bulk loader against libsqlite3: both get the same rows, and must give the same answers.
#include "sqlite/btree/bulk_table.h"

#include "base/text.h"
#include "sqlite/btree/table_rows.h"
#include "support/loader_trial.h"
#include "support/random.h"

#include <pthread.h>

// For a table t with an index t_by_k on its column k: scans, and a search for each id and key.
static void assert_same_table(const struct trial *trial)
{
    assert_same_answer(trial, "SELECT * FROM t");
    assert_same_answer(trial, "SELECT k, id FROM t INDEXED BY t_by_k ORDER BY k DESC, id DESC");
    assert_same_answer(trial, "SELECT found.k FROM t INDEXED BY t_by_k "
                              "CROSS JOIN t AS found ON found.id = t.id");
    assert_same_answer(trial, "SELECT count(*), min(id), max(id) "
                              "FROM (SELECT DISTINCT k AS wanted FROM t NOT INDEXED) "
                              "CROSS JOIN t INDEXED BY t_by_k ON k = wanted GROUP BY wanted");
}

static const char keyed_table[] =
    "CREATE TABLE t (id INTEGER PRIMARY KEY, k, v); CREATE INDEX t_by_k ON t (k)";

// Of every size and sign, and often next to a power of two, where encodings change.
static int64_t random_integer(struct random *random)
{
    unsigned shift = (unsigned)random_below(random, 64);
    uint64_t bits = random_below(random, 2) ? random_next(random) >> shift
                                            : ((uint64_t)1 << shift) + random_below(random, 3) - 1;
    return (int64_t)(random_below(random, 2) ? bits : -bits);
}

enum {
    LONGEST_VALUE = 200000
};

static const char *random_letters(struct random *random, size_t length)
{
    static char letters[2 * LONGEST_VALUE];
    for (size_t i = *letters ? sizeof letters : 0; i < sizeof letters; i++)
        letters[i] = (char)('a' + random_below(&(struct random){i}, 26));
    return letters + random_below(random, sizeof letters - length);
}

static struct cell random_cell(struct random *random)
{
    size_t length = random_below(random, random_below(random, 1000) ? 100 : LONGEST_VALUE);
    return (struct cell){(enum cell_type)random_below(random, 4), random_integer(random),
                         random_letters(random, length), length};
}

static void add_random_rows(const struct twin *twin, struct random *random, size_t column_count,
                            enum key_order order)
{
    int64_t id = random_integer(random) / 2, key = random_integer(random) / 2;
    uint64_t id_steps = (uint64_t)1 << random_below(random, 40);
    for (uint64_t batches = random_below(random, 80); batches--;) {
        int64_t values[32 * MAX_TABLE_COLUMNS] = {0};
        size_t row_count = random_below(random, 32);
        bool integers_only = random_below(random, 2);
        for (int64_t *row = values; row < values + row_count * column_count; row += column_count) {
            row[0] = id += 1 + (int64_t)random_below(random, id_steps);
            row[1] = key = order == KEYS_ORDERED ? key + (int64_t)random_below(random, 2)
                                                 : random_integer(random);
            struct cell cells[MAX_TABLE_COLUMNS] = {integer_cell(id), integer_cell(key)};
            for (size_t i = 2; i < column_count; i++) {
                cells[i] = random_cell(random);
                row[i] = cells[i].integer;
            }
            if (!integers_only)
                twin_add_row(twin, cells, column_count);
        }
        if (integers_only)
            twin_add_integer_rows(twin, values, column_count, row_count);
    }
}

static void random_tables_match(void **state)
{
    for (uint64_t seed = 0; seed < 48; seed++) {
        struct random random = {seed};
        size_t column_count = seed % 5 ? 2 + random_below(&random, 24) : MAX_TABLE_COLUMNS;
        enum key_order order = random_below(&random, 2) ? KEYS_ORDERED : KEYS_UNORDERED;
        struct text schema = {0};
        text_append_string(&schema, "CREATE TABLE t (id INTEGER PRIMARY KEY, k");
        for (size_t i = 2; i < column_count; i++)
            text_format(&schema, ", c%zu", i);
        text_append_string(&schema, "); CREATE INDEX t_by_k ON t (k)");

        struct trial trial;
        trial_begin(&trial, *state, 512U << seed % 8, text_string(&schema));
        struct twin twin = twin_open(&trial, "t", column_count, order);
        add_random_rows(&twin, &random, column_count, order);
        twin_close(&twin);
        trial_publish(&trial);
        assert_same_table(&trial);
        trial_end(&trial);
        text_deinit(&schema);
    }
}

// Small keys in consecutive rows are kept apart, until a row is of another kind.
static void keys_that_start_as_ids_match(void **state)
{
    const int64_t odd_rows[][2] = {{0, 7}, {1, 7}, {0, -1}, {0, 1 << 20}}; // a gap, and the key
    for (size_t i = 0; i < COUNT_OF(odd_rows); i++) {
        struct random random = {i};
        struct trial trial;
        trial_begin(&trial, *state, 512, keyed_table);
        struct twin twin = twin_open(&trial, "t", 3, KEYS_UNORDERED);
        for (int64_t id = -5; id < 2000; id++) {
            int64_t key = id == 1000 ? odd_rows[i][1] : (int64_t)random_below(&random, 300);
            id += id == 1000 ? odd_rows[i][0] : 0;
            twin_add_integer_rows(&twin, (int64_t[]){id, key, 0}, 3, 1);
        }
        twin_close(&twin);
        trial_publish(&trial);
        assert_same_table(&trial);
        trial_end(&trial);
    }
}

static void integers_at_each_boundary_match_in_value_and_size(void **state)
{
    struct trial trial;
    trial_begin(&trial, *state, 512, keyed_table);
    struct twin twin = twin_open(&trial, "t", 3, KEYS_UNORDERED);
    twin_add_integer_rows(&twin, (int64_t[]){INT64_MIN, INT64_MAX, INT64_MIN}, 3, 1);
    for (int shift = -62; shift <= 62; shift++) {
        int64_t power = shift < 0 ? -((int64_t)1 << -shift) : (int64_t)1 << shift;
        if (shift == 0)
            twin_add_integer_rows(&twin, (int64_t[]){-1, 1, -1, 0, 0, 0, 1, -1, 1}, 3, 3);
        for (int64_t value = power - 1; abs(shift) > 1 && value <= power + 1; value++)
            twin_add_integer_rows(&twin, (int64_t[]){value, -value, value}, 3, 1);
    }
    twin_add_integer_rows(&twin, (int64_t[]){INT64_MAX, INT64_MIN, INT64_MAX}, 3, 1);
    twin_close(&twin);
    trial_publish(&trial);
    assert_same_table(&trial);
    assert_same_answer(&trial, "SELECT name, sum(payload) FROM dbstat GROUP BY name");
    trial_end(&trial);
}

static void values_of_every_length_overflow_rightly(void **state)
{
    struct trial trial;
    trial_begin(&trial, *state, 512, keyed_table);
    struct twin twin = twin_open(&trial, "t", 3, KEYS_ORDERED);
    struct random random = {1};
    for (size_t length = 0; length < 2100; length++) {
        struct cell blob = {CELL_BLOB, 0, random_letters(&random, length), length};
        twin_add_row(&twin, (struct cell[]){integer_cell((int64_t)length), integer_cell(5), blob},
                     3);
    }
    twin_close(&twin);
    trial_publish(&trial);
    assert_same_table(&trial);
    assert_true(
        select_number(trial.loaded, "SELECT count(*) FROM dbstat WHERE pagetype = 'overflow'"));
    trial_end(&trial);
}

// With these rows a leaf of the table holds one, and an interior page has 34 children. Pages of
// the index have 22 entries in a leaf, and 20 children above. Returns the two depths, as digits.
static int64_t load_widest_rows(struct scratch *scratch, int64_t row_count)
{
    struct trial trial;
    trial_begin(&trial, scratch, 512, keyed_table);
    struct twin twin = twin_open(&trial, "t", 3, KEYS_ORDERED);
    struct cell filler = {CELL_TEXT, 0, random_letters(&(struct random){0}, 250), 250};
    for (int64_t id = INT64_MIN; id < INT64_MIN + row_count; id++)
        twin_add_row(&twin, (struct cell[]){integer_cell(id), integer_cell(id / 3), filler}, 3);
    twin_close(&twin);
    trial_publish(&trial);
    assert_same_answer(&trial, "SELECT count(*), min(id), max(id), min(k), max(k) FROM t");
    // The integrity check lets nearly empty pages pass.
    assert_int_equal(select_number(trial.loaded,
                                   "SELECT count(*) FROM dbstat WHERE path <> '/' AND "
                                   "ncell < iif(pagetype = 'leaf', 1, 2)"),
                     0);
    int64_t depths =
        select_number(trial.loaded, "SELECT group_concat(depth, '') FROM (SELECT "
                                    "max(length(path)) / 4 + 1 AS depth FROM dbstat "
                                    "WHERE name LIKE 't%' GROUP BY name ORDER BY name)");
    trial_end(&trial);
    return depths;
}

static void trees_are_sound_around_each_new_level(void **state)
{
    // The most rows before the table, or its index, is one level deeper.
    static const struct {
        int64_t rows, depths, next_depths;
    } edges[] = {
        {1, 11, 21},       {22, 21, 22},   {34, 22, 32},           {440, 32, 33},
        {34 * 34, 33, 43}, {8800, 43, 44}, {34 * 34 * 34, 44, 54},
    };
    for (size_t i = 0; i < COUNT_OF(edges); i++) {
        assert_int_equal(load_widest_rows(*state, edges[i].rows), edges[i].depths);
        assert_int_equal(load_widest_rows(*state, edges[i].rows + 1), edges[i].next_depths);
    }
    // Each remainder at two levels, and the ends of batches and of the queue of children.
    for (int64_t rows = 0; rows <= 530; rows += rows < 130 || rows >= 505 ? 1 : 21)
        load_widest_rows(*state, rows);
    for (int64_t rows = 34 * 35 - 1; rows < 34 * 38; rows += 17)
        load_widest_rows(*state, rows);
}

static void rows_that_were_there_are_kept(void **state)
{
    for (int64_t added = 0; added <= 1000; added += 1000) {
        struct trial trial;
        trial_begin(
            &trial, *state, 512,
            "CREATE TABLE t (id INTEGER PRIMARY KEY, k, v); CREATE INDEX t_by_k ON t (k);"
            "INSERT INTO t VALUES (-3, 9, NULL), (-2, 7, x'00ff'), (-1, 8, ''), (0, 0, 'a')");
        struct twin twin = twin_open(&trial, "t", 3, KEYS_UNORDERED);
        for (int64_t id = 1; id <= added; id++)
            twin_add_integer_rows(&twin, (int64_t[]){id, 10 - id, id}, 3, 1);
        assert_int_equal(bulk_table_row_count(twin.bulk), 4 + added);
        twin_close(&twin);
        trial_publish(&trial);
        assert_same_table(&trial);
        trial_end(&trial);
    }
}

static void ordinary_sqlite_can_change_the_file(void **state)
{
    struct trial trial;
    trial_begin(&trial, *state, 512, keyed_table);
    struct twin twin = twin_open(&trial, "t", 3, KEYS_UNORDERED);
    struct random random = {7};
    for (int64_t id = 0; id < 10000; id += 2) {
        struct cell key = integer_cell(random_integer(&random));
        twin_add_row(&twin, (struct cell[]){integer_cell(id), key, random_cell(&random)}, 3);
    }
    twin_close(&twin);
    trial_publish(&trial);
    run_sql(trial.reference, "COMMIT");
    static const char *const changes[] = {
        "CREATE INDEX t_by_v ON t (v)",
        "INSERT INTO t SELECT id + 1, id, v FROM t WHERE id % 3 = 0",
        "DELETE FROM t WHERE id % 5 = 0 OR id BETWEEN 2000 AND 7000",
        "UPDATE t SET k = id % 11, v = zeroblob(id) WHERE id % 7 = 0",
        "VACUUM",
    };
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        run_sql(trial.reference, changes[i]);
        run_sql(trial.loaded, changes[i]);
        assert_sound(trial.loaded);
        assert_same_table(&trial);
    }
    trial_end(&trial);
}

enum {
    THREAD_COUNT = 4,
    ROWS_OF_A_THREAD = 30000
};

// cmocka's assertions are not for other threads: this returns NULL on failure.
static void *fill_table(void *table)
{
    struct error err;
    static const char zeros[1500];
    for (int64_t id = 0; id < ROWS_OF_A_THREAD; id++) {
        struct cell blob = {CELL_BLOB, 0, zeros, id % 100 ? 3 : sizeof zeros};
        struct cell cells[] = {integer_cell(id), integer_cell(id * id % 1009), blob};
        if (!bulk_table_write_row(table, cells, 3, &err))
            return NULL;
    }
    return bulk_table_finish(table, &err) ? table : NULL;
}

static void threads_fill_their_tables_at_once(void **state)
{
    static const char *const names[THREAD_COUNT] = {"t", "u", "v", "w"};
    struct text sql = {0};
    for (size_t i = 0; i < THREAD_COUNT; i++)
        text_format(&sql,
                    "CREATE TABLE %s (id INTEGER PRIMARY KEY, k, v);"
                    "CREATE INDEX %s_by_k ON %s (k);",
                    names[i], names[i], names[i]);
    struct trial trial;
    trial_begin(&trial, *state, 512, text_string(&sql));
    struct twin twins[THREAD_COUNT];
    pthread_t threads[THREAD_COUNT];
    for (size_t i = 0; i < THREAD_COUNT; i++)
        twins[i] = twin_open(&trial, names[i], 3, KEYS_UNORDERED);
    for (size_t i = 0; i < THREAD_COUNT; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, fill_table, twins[i].bulk), 0);
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        void *filled;
        pthread_join(threads[i], &filled);
        assert_non_null(filled);
        twin_close(&twins[i]);
    }
    trial_publish(&trial);
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        text_clear(&sql);
        text_format(&sql,
                    "SELECT count(*) FROM %s "
                    "WHERE k = id * id %% 1009 AND v = zeroblob(iif(id %% 100, 3, 1500))",
                    names[i]);
        assert_int_equal(select_number(trial.loaded, text_string(&sql)), ROWS_OF_A_THREAD);
    }
    trial_end(&trial);
    text_deinit(&sql);
}

static void assert_refused(bool accepted, const struct error *err, const char *fault)
{
    assert_false(accepted);
    assert_contains(err->message, fault);
}

static void rows_that_would_damage_the_file_are_refused(void **state)
{
    struct trial trial;
    trial_begin(&trial, *state, 512,
                "CREATE TABLE t (id INTEGER PRIMARY KEY, k); CREATE INDEX t_by_k ON t (k);"
                "CREATE TABLE u (id INTEGER PRIMARY KEY, a, b); CREATE INDEX ab ON u (a, b)");
    struct error err;
    assert_refused(bulk_table_create(&trial.connection, &trial.pages, "u", KEYS_ORDERED, &err),
                   &err, "not on one column");
    struct twin twin = twin_open(&trial, "t", 2, KEYS_ORDERED);
    struct bulk_table *t = twin.bulk;
    twin_add_integer_rows(&twin, (int64_t[]){5, 5}, 2, 1);
    assert_refused(bulk_table_write_integer_rows(t, (int64_t[]){5, 6}, 2, 1, &err), &err, "ascend");
    assert_refused(bulk_table_write_integer_rows(t, (int64_t[]){7, 6, 6, 6}, 2, 2, &err), &err,
                   "ascend");
    assert_refused(bulk_table_write_integer_rows(t, (int64_t[]){6, 4}, 2, 1, &err), &err,
                   "keys out of order");
    assert_refused(bulk_table_write_integer_rows(t, (int64_t[]){6}, 1, 1, &err), &err, "columns");
    assert_refused(bulk_table_write_row(t, (struct cell[2]){integer_cell(6)}, 2, &err), &err,
                   "key that is not an integer");
    assert_refused(bulk_table_write_row(t, (struct cell[2]){0}, 2, &err), &err,
                   "id that is not an integer");
    assert_ok(bulk_table_finish(t, &err), err);
    assert_refused(bulk_table_write_integer_rows(t, (int64_t[]){6, 6}, 2, 1, &err), &err,
                   "after its end");
    twin_close(&twin);
    trial_publish(&trial);
    assert_same_table(&trial);
    trial_end(&trial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(random_tables_match),
        scratch_test(keys_that_start_as_ids_match),
        scratch_test(integers_at_each_boundary_match_in_value_and_size),
        scratch_test(values_of_every_length_overflow_rightly),
        scratch_test(trees_are_sound_around_each_new_level),
        scratch_test(rows_that_were_there_are_kept),
        scratch_test(ordinary_sqlite_can_change_the_file),
        scratch_test(threads_fill_their_tables_at_once),
        scratch_test(rows_that_would_damage_the_file_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
