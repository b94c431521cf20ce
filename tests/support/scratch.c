#include "support/scratch.h"

#include "base/file.h"

#include <ftw.h>
#include <spawn.h>
#include <sqlite3.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define FORMAT_INTO(text, format)                  \
    do {                                           \
        va_list arguments;                         \
        va_start(arguments, format);               \
        text_format_list(text, format, arguments); \
        va_end(arguments);                         \
    } while (0)

int scratch_setup(void **state)
{
    struct scratch *scratch = calloc(1, sizeof *scratch);
    assert_non_null(scratch);
    scratch->folder = mkdtemp(arena_copy_string(&scratch->strings, "/tmp/cpexport-test-XXXXXX"));
    *state = scratch;
    return scratch->folder ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

int scratch_teardown(void **state)
{
    struct scratch *scratch = *state;
    int result = nftw(scratch->folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    arena_deinit(&scratch->strings);
    free(scratch);
    return result;
}

// Moves `text` into the scratch's strings.
static const char *keep(struct scratch *scratch, struct text *text)
{
    const char *copy = arena_copy_string(&scratch->strings, text_string(text));
    assert_true(copy && !text->failed);
    text_deinit(text);
    return copy;
}

const char *scratch_path(struct scratch *scratch, const char *name)
{
    return arena_format(&scratch->strings, "%s/%s", scratch->folder, name);
}

const char *scratch_write(struct scratch *scratch, const char *name, const void *bytes, size_t size)
{
    const char *path = scratch_path(scratch, name);
    for (const char *slash = path + strlen(scratch->folder); (slash = strchr(slash + 1, '/'));)
        mkdir(arena_copy_text(&scratch->strings, path, (size_t)(slash - path)), 0700);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_true(!size || fwrite(bytes, size, 1, file) == 1);
    assert_int_equal(fclose(file), 0);
    return path;
}

const char *scratch_write_text(struct scratch *scratch, const char *name, const char *text)
{
    return scratch_write(scratch, name, text, strlen(text));
}

// Reads and removes a file that lies beside the folder, so that the folder holds only the test's.
static const char *take_output(struct scratch *scratch, const char *suffix)
{
    const char *path = arena_format(&scratch->strings, "%s.%s", scratch->folder, suffix);
    struct text contents = {0};
    assert_int_equal(file_load(path, PATH_FROM_USER, SIZE_MAX, &contents), 0);
    assert_int_equal(remove(path), 0);
    return keep(scratch, &contents);
}

static int run_shell(struct scratch *scratch, const char *command, struct outcome *outcome)
{
    // scripts/test sets this, and says so, where the system does not permit recording.
    if (getenv("SKIP_RECORDING") && strstr(command, "perf record"))
        skip();
    // A sanitizer's own status must not pass for a clean failure.
    const char *script = arena_format(
        &scratch->strings,
        "export PROJECT=\"$PWD\" HOME=%s PATH='" BUILD_DIR "':\"$PATH\" ASAN_OPTIONS=exitcode=99 "
        "UBSAN_OPTIONS=exitcode=99; unset DEBUGINFOD_URLS; cd && "
        "forge() { sqlite3 -bail -cmd '.dbconfig enable_trigger off' \"$@\" >/dev/null; } && "
        "exec </dev/null >\"$HOME.out\" 2>\"$HOME.err\"\n%s",
        scratch->folder, command);
    char *const arguments[] = {"bash", "-o", "pipefail", "-c", (char *)script, NULL};
    pid_t shell;
    int status;
    assert_int_equal(posix_spawnp(&shell, "bash", NULL, NULL, arguments, environ), 0);
    assert_int_equal(waitpid(shell, &status, 0), shell);
    outcome->out = take_output(scratch, "out");
    outcome->err = take_output(scratch, "err");
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static struct outcome run_expecting(struct scratch *scratch, int expected, const char *command)
{
    struct outcome outcome;
    int status = run_shell(scratch, command, &outcome);
    // The shell drops the status of a command that a semicolon follows.
    bool has_report =
        strstr(outcome.err, "Sanitizer: ") || strstr(outcome.err, ": runtime error: ");
    if (status != expected || has_report) {
        // cmocka cuts a message at 1 KiB, which is less than a sanitizer's report.
        fprintf(stderr, "%s%s", outcome.out, outcome.err);
        fail_msg("status %d (expected %d)%s from: %s", status, expected,
                 has_report ? " and a sanitizer's report" : "", command);
    }
    return outcome;
}

struct outcome scratch_expect(struct scratch *scratch, int status, const char *format, ...)
{
    struct text command = {0};
    FORMAT_INTO(&command, format);
    return run_expecting(scratch, status, keep(scratch, &command));
}

const char *scratch_run(struct scratch *scratch, const char *format, ...)
{
    struct text command = {0};
    FORMAT_INTO(&command, format);
    return run_expecting(scratch, 0, keep(scratch, &command)).out;
}

void scratch_require(struct scratch *scratch, const char *need, const char *format, ...)
{
    struct text command = {0};
    FORMAT_INTO(&command, format);
    struct outcome outcome;
    if (run_shell(scratch, keep(scratch, &command), &outcome) != 0) {
        print_message("This test needs %s.\n%s", need, outcome.err);
        skip();
    }
}

void scratch_record(struct scratch *scratch, const char *arguments)
{
    scratch_run(scratch,
                "env -i HOME=\"$HOME\" PATH=/usr/bin:/bin perf record -q -o perf.data %s %s",
                strstr(arguments, "-e ") ? "" : "-e cpu-clock", arguments);
}

static int append_row(void *rows, int count, char **values, char **names)
{
    (void)names;
    for (int i = 0; i < count; i++)
        text_format(rows, "%s%c", values[i] ? values[i] : "", i + 1 < count ? '|' : '\n');
    return 0;
}

static const char *run_query(struct scratch *scratch, const char *database, const char *query)
{
    sqlite3 *connection;
    struct text rows = {0};
    if (sqlite3_open_v2(scratch_path(scratch, database), &connection, SQLITE_OPEN_READONLY, NULL) ||
        sqlite3_exec(connection, query, append_row, &rows, NULL))
        fail_msg("%s: %s, in: %s", database, sqlite3_errmsg(connection), query);
    sqlite3_close(connection);
    if (rows.length)
        rows.bytes[--rows.length] = '\0';
    return keep(scratch, &rows);
}

const char *scratch_query(struct scratch *scratch, const char *database, const char *format, ...)
{
    struct text query = {0};
    FORMAT_INTO(&query, format);
    return run_query(scratch, database, keep(scratch, &query));
}

int64_t scratch_query_number(struct scratch *scratch, const char *database, const char *format, ...)
{
    struct text formatted = {0};
    FORMAT_INTO(&formatted, format);
    const char *query = keep(scratch, &formatted);
    const char *rows = run_query(scratch, database, query);
    char *end;
    int64_t number = strtoll(rows, &end, 10);
    if (end == rows || *end)
        fail_msg("\"%s\" is not one number, from: %s", rows, query);
    return number;
}
