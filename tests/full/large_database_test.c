// SQLite keeps the page at 1 GiB for its locks. Whatever is being written then must pass over it.
#include "sqlite/database.h"

#include "support/scratch.h"

#include <sys/resource.h>
#include <sys/stat.h>

enum {
    GIB = 1 << 30,
    MAX_GROWTH_KIB = 32 * 1024, // 3% of what is written, with room for a sanitizer's own needs
};

static long peak_memory_kib(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

// Returns how many KiB the writing added to the peak of memory.
static long write_past_the_lock_page(struct scratch *scratch, size_t value_size)
{
    long peak_before = peak_memory_kib();
    struct database_options options = {.path = scratch_path(scratch, "out.db")};
    struct error err;
    struct database *database = database_create(&options, &err);
    assert_ok(database, err);
    struct row_sink *sink = database_sink(database);
    char *value = malloc(value_size);
    assert_non_null(value);
    int64_t row_count = (int64_t)((GIB + GIB / 64) / value_size);
    for (int64_t id = 1; id <= row_count; id++) {
        memset(value, 'a' + (int)(id % 26), value_size);
        struct cell cells[] = {{.type = CELL_INTEGER, .integer = id},
                               {.type = CELL_INTEGER, .integer = id / 2},
                               {.type = CELL_NULL},
                               {.type = CELL_BLOB, .bytes = value, .length = value_size}};
        assert_ok(sink->write_row(sink, TABLE_SAMPLE_FIELDS, cells, COUNT_OF(cells), &err), err);
    }
    free(value);
    assert_ok(database_commit(database, &err), err);
    database_destroy(database);
    long growth = peak_memory_kib() - peak_before;

    struct stat status;
    assert_int_equal(stat(options.path, &status), 0);
    assert_true(status.st_size > GIB);
    scratch_run(scratch, "sqlite3 out.db 'CREATE INDEX added ON sample_fields (name);"
                         "INSERT INTO sample_fields VALUES (0, 0, 0, zeroblob(100000))'");
    assert_string_equal(scratch_query(scratch, "out.db", "PRAGMA integrity_check"), "ok");
    assert_int_equal(scratch_query_number(scratch, "out.db",
                                          "SELECT count(*) FROM sample_fields WHERE "
                                          "length(value) = %zu AND sample_id = id / 2 AND "
                                          "CAST(substr(value, -1) AS TEXT) = char(97 + id %% 26)",
                                          value_size),
                     row_count);
    return growth;
}

static void leaves_pass_over_the_lock_page_in_constant_memory(void **state)
{
    assert_in_range(write_past_the_lock_page(*state, 500), 0, MAX_GROWTH_KIB);
}

static void an_overflow_chain_passes_over_the_lock_page(void **state)
{
    write_past_the_lock_page(*state, 3000000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(leaves_pass_over_the_lock_page_in_constant_memory),
        scratch_test(an_overflow_chain_passes_over_the_lock_page),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
