// Locks may be held and the heap may be full, so the handlers use system calls alone.
#include "cli/crashes.h"

#include "base/file.h"
#include "cli/options.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum {
    LINE_SIZE = PATH_MAX + 256,
    SIGNAL_STACK_SIZE = 64 * 1024,
    LITTLE_MEMORY = 1024 * 1024,
};

static const int crash_signals[] = {SIGBUS, SIGSEGV, SIGABRT};

// A handler takes no context. This is set before the export's threads begin.
static struct {
    const char *database; // NULL outside the export
    struct timespec began;
    struct sigaction before[COUNT_OF(crash_signals)];
    atomic_bool is_ending;
    _Alignas(16) char stack[SIGNAL_STACK_SIZE];
} watch;

__attribute__((noreturn)) static void end_with(const char *path, const char *cause)
{
    while (atomic_exchange(&watch.is_ending, true))
        pause();
    char line[LINE_SIZE];
    size_t length = 0;
    const char *parts[] = {"cpexport: ", path, ": ", cause};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        for (const char *at = parts[i]; *at && length < sizeof line - 1; at++)
            line[length++] = (char)(*at >= ' ' && *at <= '~' ? *at : '?');
    line[length++] = '\n';
    (void)!write(STDERR_FILENO, line, length);
    _exit(EXIT_FAILED);
}

static void end_if_out_of_memory(int code)
{
    void *room =
        mmap(NULL, LITTLE_MEMORY, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (code == ENOMEM || room == MAP_FAILED)
        end_with(watch.database, "not written: out of memory");
    munmap(room, LITTLE_MEMORY);
}

static bool changed_since_start(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && time_is_after(status.st_ctim, watch.began);
}

// `line` is from /proc/self/maps.
static void end_if_to_blame(const char *line, int number, uintptr_t address)
{
    char *rest;
    uintptr_t start = strtoul(line, &rest, 16), end = strtoul(rest + 1, &rest, 16);
    const char *path = strchr(rest, '/');
    if (path && number == SIGBUS && address >= start && address < end)
        end_with(path, "the file was truncated, or its device failed, while it was read");
    if (path && number != SIGBUS && changed_since_start(path))
        end_with(path, FILE_CHANGED);
}

static void end_if_a_file_is_to_blame(int number, uintptr_t address)
{
    close(STDIN_FILENO); // there may be no other descriptor to be had
    int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    char line[LINE_SIZE];
    for (size_t length = 0; read(maps, &line[length], 1) == 1;) {
        if (line[length] != '\n') {
            length += length < sizeof line - 1;
            continue;
        }
        line[length] = '\0';
        end_if_to_blame(line, number, address);
        length = 0;
    }
}

static void restore_handlers(void)
{
    for (size_t i = 0; i < COUNT_OF(crash_signals); i++)
        sigaction(crash_signals[i], &watch.before[i], NULL);
}

static void handle_crash(int number, siginfo_t *info, void *context)
{
    (void)context;
    bool was_sent = info->si_code <= 0;
    if (!was_sent || info->si_pid == getpid()) {
        if (number != SIGBUS)
            end_if_out_of_memory(errno);
        end_if_a_file_is_to_blame(number, (uintptr_t)info->si_addr);
    }
    restore_handlers();
    if (was_sent) // a fault comes again by itself
        raise(number);
}

// libdw opens .dwo files itself, and exits if memory runs out before it can be given a handler.
static void handle_exit(void)
{
    if (watch.database)
        end_with(watch.database, "not written: out of memory");
}

void crash_watch_start(const char *database)
{
    // Each thread's own heap would take 64 MiB of a limited address space.
    struct rlimit space;
    if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY)
        mallopt(M_ARENA_MAX, 1);

    watch.database = database;
    clock_gettime(CLOCK_REALTIME_COARSE, &watch.began);
    atexit(handle_exit);
    sigaltstack(&(stack_t){.ss_sp = watch.stack, .ss_size = sizeof watch.stack}, NULL);
    struct sigaction action = {.sa_sigaction = handle_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < COUNT_OF(crash_signals); i++)
        sigaction(crash_signals[i], &action, &watch.before[i]);
}

void crash_watch_stop(void)
{
    restore_handlers();
    watch.database = NULL;
}
