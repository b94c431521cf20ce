// A temporary folder for one test, and the means to act in it as a user would. Returned strings
// last until the test ends. Anything that goes wrong fails the test.
#pragma once

#include "base/containers/arena.h"
#include "support/test.h"

struct scratch {
    const char *folder;
    struct arena strings;
};

// The test's *state is a `struct scratch *`.
#define scratch_test(function) \
    cmocka_unit_test_setup_teardown(function, scratch_setup, scratch_teardown)
int scratch_setup(void **state);
int scratch_teardown(void **state);

const char *scratch_path(struct scratch *scratch, const char *name);

// These make the folders in `name` too, and return the file's path.
const char *scratch_write(struct scratch *scratch, const char *name, const void *bytes,
                          size_t size);
const char *scratch_write_text(struct scratch *scratch, const char *name, const char *text);

struct outcome {
    const char *out, *err;
};

// Runs a bash command, with pipefail, in the folder, which is also its HOME. The commands under
// test are first on PATH, and $PROJECT is the source tree, from which tests are run. The command
// must end with exactly `status` (128 plus the signal, if one ends it), so that a crash is never a
// refusal. `forge DB SQL` is sqlite3 for the edits that a database refuses.
PRINTF_LIKE(3, 4)
struct outcome scratch_expect(struct scratch *scratch, int status, const char *format, ...);
// The same for a command that must succeed. Returns its standard output.
PRINTF_LIKE(2, 3) const char *scratch_run(struct scratch *scratch, const char *format, ...);
// Skips the test unless the command succeeds, which shows that the system grants `need`.
PRINTF_LIKE(3, 4)
void scratch_require(struct scratch *scratch, const char *need, const char *format, ...);

// Records a command with `perf record -e cpu-clock ARGUMENTS` into perf.data, in an empty
// environment. ARGUMENTS that hold an -e of their own replace the event.
void scratch_record(struct scratch *scratch, const char *arguments);

// A query's rows as the sqlite3 shell prints them: columns joined by |, rows by a newline.
PRINTF_LIKE(3, 4)
const char *scratch_query(struct scratch *scratch, const char *database, const char *format, ...);
PRINTF_LIKE(3, 4)
int64_t scratch_query_number(struct scratch *scratch, const char *database, const char *format,
                             ...);
