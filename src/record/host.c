#include "record/host.h"

#include "base/file.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MEMORY_PARTS = 16, // the buffers take at most one of them
};

static int64_t number_in(const char *folder, const char *name, int64_t otherwise)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    struct text contents = {0};
    bool has_number = !file_load(path, PATH_FROM_RECORDING, 64, &contents) && contents.length;
    int64_t number = has_number ? strtoll(contents.bytes, NULL, 10) : otherwise;
    text_deinit(&contents);
    return number;
}

static int64_t kernel_setting(const char *name, int64_t otherwise)
{
    return number_in("/proc/sys/kernel", name, otherwise);
}

static bool has_capability(int capability)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};
    return syscall(SYS_capget, &header, sets) == 0 &&
           sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability);
}

// Returns 0 or an errno value.
static int try_event(struct perf_event_attr attr, pid_t pid)
{
    attr.size = sizeof attr;
    attr.disabled = 1;
    attr.sample_period = 1000000;
    long fd = syscall(SYS_perf_event_open, &attr, pid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0)
        return errno;
    close((int)fd);
    return 0;
}

static bool explain_refusal(const struct host *host, int code, struct error *err)
{
    if (code == EACCES && host->paranoid > 2)
        return FAIL(err, ERROR_INPUT,
                    "kernel.perf_event_paranoid is %" PRId64
                    ", which lets only root record; run as "
                    "root, or: sudo sysctl kernel.perf_event_paranoid=1",
                    host->paranoid);
    return FAIL(
        err, ERROR_INPUT,
        "the kernel refuses perf_event_open: %s; in a container, add the capability PERFMON",
        strerror(code));
}

static void survey_tracing(struct host *host)
{
    static const char *const places[] = {"/sys/kernel/tracing", "/sys/kernel/debug/tracing"};
    char path[PATH_MAX];
    for (size_t i = 0; i < COUNT_OF(places) && !host->tracefs; i++) {
        snprintf(path, sizeof path, "%s/events", places[i]);
        if (access(path, F_OK) == 0 || (i == 0 && errno == EACCES))
            host->tracefs = places[i];
    }
    if (!host->tracefs)
        return;
    int64_t id = number_in(host->tracefs, "events/sched/sched_switch/id", -1);
    struct perf_event_attr attr = {
        .type = PERF_TYPE_TRACEPOINT, .config = id, .sample_type = PERF_SAMPLE_RAW};
    host->has_tracepoints = id >= 0 && !try_event(attr, 0);
    snprintf(path, sizeof path, "%s/uprobe_events", host->tracefs);
    host->can_probe = host->has_tracepoints && access(path, R_OK | W_OK) == 0;
}

// The kernel grants a user so much for each CPU, and beyond that what the process may lock. Other
// recorders share the first, so the two are not added.
static uint64_t most_buffer(const struct host *host)
{
    uint64_t cpus = max_u64(sysconf(_SC_NPROCESSORS_ONLN), 1), page = sysconf(_SC_PAGESIZE);
    uint64_t most = sysconf(_SC_PHYS_PAGES) * page / MEMORY_PARTS / cpus;
    struct rlimit locked;
    if (host->paranoid < 0 || has_capability(CAP_IPC_LOCK) || getrlimit(RLIMIT_MEMLOCK, &locked))
        return most;
    uint64_t granted = max_u64(kernel_setting("perf_event_mlock_kb", 516) * 1024, 2 * page) - page;
    return min_u64(most, max_u64(granted, locked.rlim_cur / cpus));
}

bool host_survey(struct host *host, pid_t pid, struct error *err)
{
    *host = (struct host){.paranoid = kernel_setting("perf_event_paranoid", 2),
                          .most_frequency = kernel_setting("perf_event_max_sample_rate", INT_MAX)};
    const struct perf_event_attr clock = {
        .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK, .exclude_kernel = 1};
    int code = try_event(clock, 0);
    if (code)
        return explain_refusal(host, code, err);
    if (pid == getpid())
        return FAIL(err, ERROR_USAGE, "process %d is cprecord itself", pid);
    if (pid && (code = try_event(clock, pid)))
        return FAIL(err, ERROR_INPUT, "process %d: %s%s", pid, strerror(code),
                    code == ESRCH ? "" : "; run as its owner, or as root");

    struct perf_event_attr cycles = clock, in_kernel = clock, with_build_ids = clock;
    cycles.type = PERF_TYPE_HARDWARE;
    cycles.config = PERF_COUNT_HW_CPU_CYCLES;
    in_kernel.exclude_kernel = 0;
    with_build_ids.build_id = 1;
    host->has_cycles = !try_event(cycles, 0);
    host->samples_kernel = !try_event(in_kernel, 0);
    host->has_build_ids = !try_event(with_build_ids, 0);

    int64_t restriction = kernel_setting("kptr_restrict", 0);
    host->names_kernel =
        has_capability(CAP_SYSLOG) ? restriction < 2 : restriction == 0 && host->paranoid < 2;
    host->most_buffer = most_buffer(host);
    survey_tracing(host);
    return true;
}

const char *host_tracing_remedy(const struct host *host)
{
    if (!host->tracefs)
        return "tracefs is not mounted; as root: mount -t tracefs nodev /sys/kernel/tracing";
    if (geteuid() != 0)
        return "this user may not use tracefs; run as root";
    return "the kernel lacks it, or a container withholds it";
}
