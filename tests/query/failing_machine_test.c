// cpquery does not blame the database for what is not its fault, and reads each one once.
#include "store/store.h"
#include "support/sketch.h"

#include <signal.h>
#include <sys/inotify.h>
#include <sys/resource.h>
#include <unistd.h>

static void the_most_ranges_that_a_filter_takes_work(void **state)
{
    sketch_example(*state, "", "out.db");
    const char *all = scratch_run(*state, "cpquery out.db folded");
    assert_contains(all, "main");
    assert_string_equal(scratch_run(*state, "r=$(seq -s, -f 0-%%g 10000 10499); "
                                            "cpquery out.db folded --tid $r --pid $r"),
                        all);
}

static void assert_temporary_folder_is_blamed(struct scratch *s, const char *setting, rlim_t size,
                                              const char *cause)
{
    struct store store;
    struct error err;
    struct rlimit before;
    assert_ok(store_open(&store, scratch_path(s, "out.db"), &err), err);
    assert_ok(store_execute(&store, setting, &err), err);
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){min_u64(size, before.rlim_cur), before.rlim_max});
    bool ok = store_execute(&store, "CREATE TEMP TABLE large AS SELECT zeroblob(9000000)", &err);
    setrlimit(RLIMIT_FSIZE, &before);
    store_close(&store);
    assert_false(ok);
    assert_contains(err.message, cause);
    assert_contains(err.message, "name another folder with TMPDIR");
    assert_null(strstr(err.message, "out.db"));
}

static void a_temporary_file_that_cannot_grow(void **state)
{
    sketch_example(*state, "", "out.db");
    signal(SIGXFSZ, SIG_IGN);
    // The pragma gives the result that a full disk does.
    assert_temporary_folder_is_blamed(*state, "PRAGMA temp.max_page_count = 9", RLIM_INFINITY,
                                      "No space left");
    assert_temporary_folder_is_blamed(*state, "PRAGMA temp.cache_size = 9", 100000,
                                      "cannot write a temporary file");
}

static void a_wal_database_in_a_folder_that_is_read_only(void **state)
{
    scratch_require(*state, "user namespaces, in which root too obeys permissions",
                    "unshare -U true");
    sketch_example(*state, "", "out.db");
    scratch_run(*state,
                "mkdir ro && mv out.db ro && sqlite3 ro/out.db 'PRAGMA journal_mode = WAL'");
    struct outcome outcome = scratch_expect(
        *state, 1, "chmod 555 ro; trap 'chmod 755 ro' EXIT; unshare -U cpquery ro/out.db top");
    assert_contains(outcome.err,
                    "ro/out.db: is in WAL mode, which needs a folder that can be written");
    assert_contains(scratch_run(*state, "cpquery ro/out.db top"), "leaf");
}

// Closings are watched too, since the kernel joins equal events that follow each other.
static int count_openings(struct scratch *s, const char *file, const char *command)
{
    int watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC), count = 0;
    assert_true(inotify_add_watch(watch, scratch_path(s, file), IN_OPEN | IN_ACCESS | IN_CLOSE) >=
                0);
    scratch_run(s, "%s", command);
    for (struct inotify_event event; read(watch, &event, sizeof event) > 0;)
        count += (event.mask & IN_OPEN) != 0;
    close(watch);
    return count;
}

// Any command first reads a file's start to say what it is, and then gives it to SQLite, once.
static void a_filtered_diff_opens_the_second_database_no_more_than_any_report(void **state)
{
    sketch_example(*state, "", "out.db");
    scratch_run(*state, "cp out.db after.db");
    int usual = count_openings(*state, "after.db", "cpquery after.db info");
    assert_in_range(usual, 1, 2);
    assert_int_equal(
        count_openings(*state, "after.db", "cpquery out.db diff after.db --comm worker"), usual);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(the_most_ranges_that_a_filter_takes_work),
        scratch_test(a_temporary_file_that_cannot_grow),
        scratch_test(a_wal_database_in_a_folder_that_is_read_only),
        scratch_test(a_filtered_diff_opens_the_second_database_no_more_than_any_report),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
