// The rules for the output's name, and what is left when something fails.
#include "sqlite/output_file.h"

#include "support/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

// The next three functions stand in for the C library's, to play other file systems and faults.
static struct {
    bool lacks_nameless_files, lacks_rename_flags;
    int rename_failure;
    int failing_sync; // counted from 1
    char events[16];  // f: a file synced, d: a directory synced, r: the output renamed
} faults;

static void note_event(char event)
{
    faults.events[strlen(faults.events)] = event;
}

static int fail_with(int code)
{
    errno = code;
    return -1;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the library's are reserved
int access(const char *path, int mode)
{
    if (faults.lacks_nameless_files && strcmp(path, "/proc/self/fd") == 0)
        return fail_with(ENOENT);
    return faccessat(AT_FDCWD, path, mode, 0);
}

int fsync(int fd)
{
    struct stat status;
    note_event(fstat(fd, &status) == 0 && S_ISDIR(status.st_mode) ? 'd' : 'f');
    return --faults.failing_sync == 0 ? fail_with(EIO) : 0;
}

int renameat2(int from_folder, const char *from, int to_folder, const char *to, unsigned flags)
{
    note_event('r');
    if (faults.rename_failure || (flags && faults.lacks_rename_flags))
        return fail_with(faults.rename_failure ? faults.rename_failure : EINVAL);
    return (int)syscall(SYS_renameat2, from_folder, from, to_folder, to, flags);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

static bool with_hidden_names;

static void reset_faults(void)
{
    memset(&faults, 0, sizeof faults);
    faults.lacks_nameless_files = with_hidden_names;
}

static struct database_options options_for(struct scratch *scratch, const char *name, bool replace)
{
    reset_faults();
    return (struct database_options){.path = scratch_path(scratch, name), .replace = replace};
}

static bool write_database(struct database_options options, struct error *err)
{
    struct database *database = database_create(&options, err);
    bool ok = database && database_commit(database, err);
    database_destroy(database);
    return ok;
}

static const char *listing(struct scratch *scratch)
{
    return scratch_run(scratch, "printf %%s \"$(LC_ALL=C ls -A | tr '\\n' ' ')\"");
}

// The names, kinds and contents of all that is in the folder.
static const char *snapshot(struct scratch *scratch)
{
    return scratch_run(scratch, "find . -printf '%%p %%y %%l\\n' -type f -exec cksum {} + | sort");
}

static void assert_new_database(struct scratch *scratch)
{
    assert_string_equal(listing(scratch), "out.db ");
    assert_int_equal(scratch_query_number(scratch, "out.db", "SELECT count(*) FROM samples"), 1);
}

static void assert_changes_nothing(struct scratch *scratch, struct database_options options,
                                   const char *message)
{
    const char *before = snapshot(scratch);
    struct error err;
    assert_false(write_database(options, &err));
    assert_contains(err.message, options.path);
    assert_contains(err.message, message);
    assert_string_equal(snapshot(scratch), before);
}

static void assert_refused(struct scratch *scratch, const char *name, bool replace,
                           const char *message)
{
    struct database_options options = options_for(scratch, name, replace);
    struct error err;
    assert_false(database_check_path(options.path, replace, &err));
    assert_int_equal(err.kind, ERROR_OUTPUT);
    assert_contains(err.message, message);
    assert_changes_nothing(scratch, options, message);
}

// Copies a database in the midst of its work, as a crash would leave it.
static void leave_crashed_database(struct scratch *scratch, const char *journal_mode)
{
    scratch_run(scratch,
                "mkdir live && sqlite3 live/out.db 'PRAGMA journal_mode = %s' "
                "'PRAGMA cache_size = 1; CREATE TABLE old (x); INSERT INTO old VALUES (42)' "
                "'BEGIN; INSERT INTO old VALUES (zeroblob(200000))' '.shell cp live/* .' "
                "&& rm -r live",
                journal_mode);
}

static void the_file_appears_at_the_commit_and_is_not_synced(void **state)
{
    struct database_options options = options_for(*state, "out.db", true);
    struct error err;
    for (int commit = 0; commit < 2; commit++) {
        assert_string_equal(listing(*state), "");
        struct database *database = database_create(&options, &err);
        assert_ok(database, err);
        if (with_hidden_names)
            assert_memory_equal(listing(*state), ".cpexport-", 10);
        else
            assert_string_equal(listing(*state), "");
        assert_ok(!commit || database_commit(database, &err), err);
        database_destroy(database);
    }
    assert_new_database(*state);
    assert_string_equal(faults.events, with_hidden_names ? "r" : "");
}

static void a_database_is_replaced_only_on_request_and_once_synced(void **state)
{
    scratch_run(*state, "sqlite3 out.db 'CREATE TABLE old (x)'");
    assert_refused(*state, "out.db", false, "already exists; use --force");
    struct error err;
    assert_ok(write_database(options_for(*state, "out.db", true), &err), err);
    assert_string_equal(faults.events, "fdrd");
    assert_new_database(*state);
}

static void nothing_else_is_ever_replaced(void **state)
{
    scratch_run(*state, "sqlite3 real.db 'CREATE TABLE t (x)' && : >empty && echo notes >text && "
                        "printf 'SQLite format 3!' >near && printf PERFILE2 >perf.data && "
                        "mkdir folder && mkfifo pipe && ln -s real.db link && ln -s gone dangling");
    static const char *const cases[][2] = {
        {"empty", "not an SQLite database"}, {"text", "not an SQLite database"},
        {"near", "not an SQLite database"},  {"perf.data", "arguments swapped"},
        {"folder", "is a directory"},        {"folder/", "is a directory"},
        {"pipe", "not a regular file"},      {"link", "is a symbolic link"},
        {"dangling", "is a symbolic link"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_refused(*state, cases[i][0], true, cases[i][1]);
        assert_refused(*state, cases[i][0], false, "--force");
    }
}

static void a_file_that_appears_meanwhile_is_kept(void **state)
{
    for (int replace = 0; replace < 2; replace++) {
        struct database_options options = options_for(*state, "out.db", replace);
        struct error err;
        struct database *database = database_create(&options, &err);
        assert_ok(database, err);
        scratch_run(*state, replace ? "echo notes >out.db" : "sqlite3 out.db 'CREATE TABLE t (x)'");
        const char *sum = scratch_run(*state, "cksum out.db");
        assert_false(database_commit(database, &err));
        assert_contains(err.message, "--force");
        database_destroy(database);
        assert_string_equal(listing(*state), "out.db ");
        assert_string_equal(scratch_run(*state, "cksum out.db && rm out.db"), sum);
    }
}

static void stale_sidecars_go(void **state)
{
    static const char *const cases[][2] = {
        {"WAL", "out.db out.db-shm out.db-wal "},
        {"DELETE", "out.db out.db-journal "},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        bool replace = i % 2;
        leave_crashed_database(*state, cases[i / 2][0]);
        assert_string_equal(listing(*state), cases[i / 2][1]);
        if (!replace)
            scratch_run(*state, "rm out.db");
        struct error err;
        assert_ok(write_database(options_for(*state, "out.db", replace), &err), err);
        assert_new_database(*state);
        scratch_run(*state, "rm out.db");
    }
}

static void other_files_with_a_sidecar_name_are_protected(void **state)
{
    scratch_run(*state, "printf PERFILE2 >a-wal && mkdir b-shm && echo 'My day' >out.db-journal");
    assert_refused(*state, "a", true, "a-wal: SQLite would take this");
    assert_refused(*state, "b", true, "b-shm: SQLite would take this");
    assert_refused(*state, "out.db", false, "or use --force");
    scratch_run(*state, "rm -r a-wal b-shm");
    struct error err;
    assert_ok(write_database(options_for(*state, "out.db", true), &err), err);
    assert_new_database(*state);
}

static void a_failed_replacement_leaves_the_old_database_with_its_wal(void **state)
{
    leave_crashed_database(*state, "WAL");
    for (int sync = 1; sync <= 2; sync++) {
        struct database_options options = options_for(*state, "out.db", true);
        faults.failing_sync = sync;
        assert_changes_nothing(*state, options, "Input/output error");
    }
    struct database_options options = options_for(*state, "out.db", true);
    faults.rename_failure = EBUSY;
    assert_changes_nothing(*state, options, "busy");
    assert_int_equal(scratch_query_number(*state, "out.db", "SELECT x FROM old"), 42);
}

static void renaming_needs_no_flags(void **state)
{
    struct database_options options = options_for(*state, "out.db", false);
    faults.lacks_rename_flags = true;
    struct error err;
    assert_ok(write_database(options, &err), err);
    assert_new_database(*state);
}

static void cancelling_is_honoured_up_to_the_last_moment(void **state)
{
    struct database_options options = options_for(*state, "out.db", false);
    atomic_bool cancelled = false;
    options.cancelled = &cancelled;
    struct output_file file;
    struct error err;
    assert_ok(output_file_init(&file, &options, &err) && output_file_write(&file, "x", 1, 0, &err),
              err);
    cancelled = true;
    assert_false(output_file_write(&file, "x", 1, 1, &err));
    assert_false(output_file_publish(&file, &err));
    assert_int_equal(err.kind, ERROR_CANCELLED);
    assert_contains(err.message, options.path);
    output_file_deinit(&file);
    assert_string_equal(listing(*state), "");
}

static void the_mode_is_limited_by_the_recording_and_the_umask(void **state)
{
    static const struct {
        mode_t recording, umask, same_group, other_group;
    } cases[] = {
        {0600, 0, 0600, 0600},    {0644, 022, 0644, 0644},  {0644, 077, 0600, 0600},
        {0640, 022, 0640, 0600},  {0604, 022, 0604, 0600},  {0400, 022, 0600, 0600},
        {06777, 002, 0664, 0664}, {0644, 0777, 0600, 0600},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        struct database_options options = options_for(*state, "out.db", true);
        options.mode = cases[i / 2].recording;
        options.group = getegid() + i % 2;
        mode_t usual = umask(cases[i / 2].umask);
        struct error err;
        bool ok = write_database(options, &err);
        umask(usual);
        assert_ok(ok, err);
        struct stat status;
        assert_int_equal(stat(options.path, &status), 0);
        assert_int_equal(status.st_mode & ALLPERMS, i % 2 || with_hidden_names
                                                        ? cases[i / 2].other_group
                                                        : cases[i / 2].same_group);
    }
}

static void names_are_only_names(void **state)
{
    struct scratch *scratch = *state;
    char longest[NAME_MAX + 1] = {0};
    memset(longest, 'n', NAME_MAX);
    const char *const names[] = {":memory:", "file:x?mode=memory", "-", "a 'b'%s\n", longest};
    int project = open(".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (size_t i = 0; i < 2 * COUNT_OF(names); i++) {
        reset_faults();
        struct error err;
        struct database_options options = {.path = names[i / 2], .replace = i % 2};
        assert_int_equal(chdir(scratch->folder), 0);
        struct database *database = database_create(&options, &err);
        assert_int_equal(fchdir(project), 0);
        assert_ok(database && database_commit(database, &err), err);
        database_destroy(database);
        if (options.replace) {
            assert_int_equal(
                rename(scratch_path(scratch, options.path), scratch_path(scratch, "out.db")), 0);
            assert_new_database(scratch);
        }
    }
    close(project);
}

static void impossible_paths_name_their_cause(void **state)
{
    scratch_write_text(*state, "file", "");
    assert_refused(*state, "missing/out.db", true, "cannot open its folder: No such file");
    assert_refused(*state, "file/out.db", true, "cannot open its folder: Not a directory");
    char name[PATH_MAX + 1] = {0};
    memset(name, 'n', NAME_MAX + 1);
    assert_refused(*state, name, true, "File name too long");
    struct error err;
    memset(name, '/', PATH_MAX);
    assert_false(database_check_path(name, true, &err));
    assert_contains(err.message, "File name too long");
    assert_false(database_check_path("", true, &err));
    assert_contains(err.message, "empty");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(the_file_appears_at_the_commit_and_is_not_synced),
        scratch_test(a_database_is_replaced_only_on_request_and_once_synced),
        scratch_test(nothing_else_is_ever_replaced),
        scratch_test(a_file_that_appears_meanwhile_is_kept),
        scratch_test(stale_sidecars_go),
        scratch_test(other_files_with_a_sidecar_name_are_protected),
        scratch_test(a_failed_replacement_leaves_the_old_database_with_its_wal),
        scratch_test(renaming_needs_no_flags),
        scratch_test(cancelling_is_honoured_up_to_the_last_moment),
        scratch_test(the_mode_is_limited_by_the_recording_and_the_umask),
        scratch_test(names_are_only_names),
        scratch_test(impossible_paths_name_their_cause),
    };
    int failures = cmocka_run_group_tests_name("nameless", tests, NULL, NULL);
    with_hidden_names = true;
    return failures + cmocka_run_group_tests_name("with a hidden name", tests, NULL, NULL);
}
