#include "record/run.h"

#include "record/held_program.h"
#include "record/perf_process.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MILLISECOND = 1000000,
    // `timeout` and sudo pass a signal on both to the process and to its group.
    ECHO_TIME = 100 * MILLISECOND,
};

struct run {
    const struct held_signals *signals;
    struct run_outcome *outcome;
    struct perf_process perf;
    pid_t program; // 0 if it is not ours, or has ended
    unsigned interrupts;
    int64_t interrupted_at;
};

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000 * MILLISECOND + time.tv_nsec;
}

bool signals_hold(struct held_signals *signals, struct error *err)
{
    static const int harmless[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT, SIGWINCH, SIGURG};
    sigset_t held;
    sigfillset(&held);
    for (size_t i = 0; i < COUNT_OF(harmless); i++)
        sigdelset(&held, harmless[i]);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler == SIG_IGN) // as under nohup
        sigdelset(&held, SIGHUP);
    signal(SIGCHLD, SIG_DFL); // were it ignored, there would be no status to wait for
    sigprocmask(SIG_BLOCK, &held, &signals->before);
    signals->fd = signalfd(-1, &held, SFD_CLOEXEC | SFD_NONBLOCK);
    return signals->fd >= 0 || FAIL_ERRNO(err, ERROR_INPUT, errno, "cannot wait for signals");
}

void signals_release(struct held_signals *signals)
{
    struct signalfd_siginfo dropped;
    while (read(signals->fd, &dropped, sizeof dropped) > 0)
        continue;
    close(signals->fd);
    sigprocmask(SIG_SETMASK, &signals->before, NULL);
}

static void reap(struct run *run)
{
    int status;
    if (run->program && waitpid(run->program, &status, WNOHANG) > 0) {
        run->program = 0;
        run->outcome->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    }
    if (run->perf.pid && waitpid(run->perf.pid, &run->perf.status, WNOHANG) > 0)
        run->perf.pid = 0;
}

// The program may respond to the first interrupt as it likes, unless it ignores it.
static void pass_on(struct run *run, const struct signalfd_siginfo *received)
{
    int number = (int)received->ssi_signo;
    bool has_it = received->ssi_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT) &&
                  getpgid(run->program) == getpgrp(); // from the terminal
    if (number == SIGINT) {
        if (run->interrupts && now() - run->interrupted_at < ECHO_TIME)
            return;
        run->interrupted_at = now();
        run->interrupts += 1 + (!run->interrupts && program_ignores(run->program, SIGINT));
        if (run->interrupts > 1) {
            kill(run->program, run->interrupts == 2 ? SIGTERM : SIGKILL);
            return;
        }
    }
    if (!has_it)
        kill(run->program, number);
}

static void take_signals(struct run *run)
{
    struct signalfd_siginfo received;
    while (read(run->signals->fd, &received, sizeof received) > 0) {
        int number = (int)received.ssi_signo;
        bool asks_to_end = number == SIGINT || number == SIGTERM || number == SIGHUP;
        if (number == SIGCHLD || (received.ssi_pid == (uint32_t)getpid() && number == SIGPIPE))
            continue;
        run->outcome->interrupted |= asks_to_end || !run->program;
        if (run->program && run->outcome->has_recording)
            pass_on(run, &received);
    }
    reap(run);
}

// Until a signal comes, `fd` is readable or `deadline` has passed. Either may be -1. Returns
// whether it is readable.
static bool wait_for(struct run *run, int fd, int64_t deadline)
{
    struct pollfd watched[] = {{run->signals->fd, POLLIN, 0}, {fd, POLLIN, 0}};
    int64_t left = deadline < 0 ? 0 : deadline - now();
    poll(watched, COUNT_OF(watched),
         deadline < 0 ? -1
         : left <= 0  ? 0
                      : (int)min_u64(left / MILLISECOND + 1, INT_MAX));
    take_signals(run);
    return watched[1].revents;
}

static bool wait_until_recording(struct run *run, struct error *err)
{
    while (!run->outcome->interrupted && !wait_for(run, run->perf.control, -1))
        continue;
    if (run->outcome->interrupted)
        return FAIL(err, ERROR_CANCELLED, "interrupted before the recording began");
    run->outcome->has_recording = perf_is_recording(&run->perf);
    return run->outcome->has_recording || (perf_finish(&run->perf, err) &&
                                           FAIL(err, ERROR_INPUT, "perf ended before it recorded"));
}

bool record_run(const struct plan *plan, const struct held_signals *signals, const char *output,
                struct run_outcome *outcome, struct error *err)
{
    const struct wishes *wishes = plan->wishes;
    struct run run = {.signals = signals, .outcome = outcome};
    if (!wishes->pid &&
        !program_start_held(wishes->command, plan->settings, &signals->before, &run.program, err))
        return false;
    bool ok = perf_start(&run.perf, plan, wishes->pid ? wishes->pid : run.program, output, err) &&
              wait_until_recording(&run, err);
    if (ok && wishes->pid) {
        int64_t deadline = wishes->duration ? now() + wishes->duration : -1;
        while (run.perf.pid && !outcome->interrupted && (deadline < 0 || now() < deadline))
            wait_for(&run, -1, deadline);
    } else if (ok && run.program) {
        kill(run.program, SIGCONT);
        while (run.program) // it runs to its end even if perf fails
            wait_for(&run, -1, -1);
    } else if (run.program) {
        program_discard(run.program);
    }
    ok = ok && perf_finish(&run.perf, err);
    perf_close(&run.perf);
    return ok;
}
