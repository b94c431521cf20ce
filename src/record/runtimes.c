#include "record/runtimes.h"

#include "base/file.h"
#include "base/line_cursor.h"

#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_LOG_SIZE = 256 << 20,
};

static const struct setting {
    const char *name, *value;
    const char *rival; // another variable by which the user may have decided this
    bool is_list;      // of options, among which the later wins
    bool for_unwinding;
} known[MOST_RUNTIME_SETTINGS - 1] = {
    {"NODE_OPTIONS", "--perf-basic-prof --interpreted-frames-native-stack", .is_list = true},
    // Before Java 16 the last option is unknown, and would keep the JVM from starting.
    {"JAVA_TOOL_OPTIONS",
     "-XX:+IgnoreUnrecognizedVMOptions -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions "
     "-XX:+DumpPerfMapAtExit",
     .is_list = true},
    {"PYTHONPERFSUPPORT", "1", .rival = "PYTHON_PERF_JIT_SUPPORT"},
    // From Python 3.13 on this one wins, and adds unwind tables.
    {"PYTHON_PERF_JIT_SUPPORT", "1", .rival = "PYTHONPERFSUPPORT", .for_unwinding = true},
    {"DOTNET_PerfMapEnabled", "1", .rival = "COMPlus_PerfMapEnabled"},
};

bool runtime_settings(bool unwinds, struct arena *strings,
                      char *settings[static MOST_RUNTIME_SETTINGS])
{
    for (const struct setting *each = known; each < known + COUNT_OF(known) && each->name; each++) {
        const char *own = getenv(each->name);
        if ((each->for_unwinding && !unwinds) || (!each->is_list && (own || getenv(each->rival))))
            continue;
        *settings = arena_format(strings, "%s=%s%s%s", each->name, each->value, own ? " " : "",
                                 own ? own : "");
        if (!*settings++)
            return false;
    }
    *settings = NULL;
    return true;
}

static bool tells_only_of_the_heap(const struct text *log)
{
    static const char *const starts[] = {"v8-", "new,", "delete,", "heap-"};
    struct cursor text = cursor_over_text(text_string(log), log->length), line;
    bool is_so = true;
    while (is_so && cursor_next_line(&text, &line)) {
        is_so = false;
        for (size_t i = 0; i < COUNT_OF(starts); i++)
            is_so |= has_prefix((const char *)line.at, starts[i]);
    }
    return is_so;
}

void runtimes_remove_litter(struct timespec start)
{
    glob_t logs;
    if (glob("isolate-0x*-v8.log", GLOB_NOSORT, NULL, &logs) != 0)
        return;
    for (size_t i = 0; i < logs.gl_pathc; i++) {
        const char *path = logs.gl_pathv[i];
        struct stat status;
        struct text log = {0};
        if (lstat(path, &status) == 0 && !time_is_after(start, status.st_mtim) &&
            !file_load(path, PATH_FROM_RECORDING, MOST_LOG_SIZE, &log) && log.length &&
            tells_only_of_the_heap(&log))
            unlink(path);
        text_deinit(&log);
    }
    globfree(&logs);
}
