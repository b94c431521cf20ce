#include "record/perf_process.h"

#include "base/file.h"
#include "base/line_cursor.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    NOT_FOUND = 127,
    MOST_MESSAGE_SIZE = 1 << 20,
    MOST_QUOTED_LINES = 4, // what follows is general advice, or perf's usage
};

static _Noreturn void become_perf(const struct plan *plan, pid_t target, const char *output,
                                  int control, int messages)
{
    char pid[16], channel[32];
    snprintf(pid, sizeof pid, "%d", target);
    snprintf(channel, sizeof channel, "fd:%d,%d", control, control);
    const char *own[] = {"-o", output, "--control", channel, "-p", pid, NULL};
    size_t count = plan->perf.list.count;
    char **arguments = calloc(count + COUNT_OF(own), sizeof *arguments);
    sigset_t none;
    sigemptyset(&none);
    if (arguments && setsid() >= 0 && prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 &&
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) >= 0 &&
        dup2(messages, STDOUT_FILENO) >= 0 && dup2(messages, STDERR_FILENO) >= 0 &&
        fcntl(control, F_SETFD, 0) == 0 && sigprocmask(SIG_SETMASK, &none, NULL) == 0) {
        memcpy(arguments, plan->perf.list.items, count * sizeof *arguments);
        memcpy(arguments + count, own, sizeof own);
        execvp(*arguments, arguments);
    }
    dprintf(messages, "%s\n", strerror(errno));
    _exit(NOT_FOUND);
}

static void tell(const struct perf_process *perf, const char *command)
{
    send(perf->control, command, strlen(command), MSG_NOSIGNAL);
}

bool perf_start(struct perf_process *perf, const struct plan *plan, pid_t target,
                const char *output, struct error *err)
{
    int ends[2] = {-1, -1};
    *perf = (struct perf_process){.messages = memfd_create("perf", MFD_CLOEXEC)};
    bool has_files =
        perf->messages >= 0 && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0;
    pid_t pid = has_files ? fork() : -1;
    if (pid == 0)
        become_perf(plan, target, output, ends[1], perf->messages);
    int code = errno;
    perf->control = ends[0];
    close(ends[1]);
    if (pid < 0)
        return FAIL_ERRNO(err, ERROR_INPUT, code, "perf: cannot run it");
    perf->pid = pid;
    tell(perf, "ping\n"); // it answers only once its events are on
    return true;
}

bool perf_is_recording(const struct perf_process *perf)
{
    char answer[8];
    return recv(perf->control, answer, sizeof answer, MSG_DONTWAIT) > 0;
}

static bool fail_in_its_words(const struct perf_process *perf, struct error *err)
{
    struct text all = {0}, quoted = {0};
    if (lseek(perf->messages, 0, SEEK_SET) == 0)
        file_read_all(perf->messages, MOST_MESSAGE_SIZE, &all);
    struct cursor text = cursor_over_text(text_string(&all), all.length), line;
    for (int i = 0; i < MOST_QUOTED_LINES && cursor_next_line(&text, &line) &&
                    !has_prefix((const char *)line.at, "Usage:");
         i++)
        text_format(&quoted, "%s%.*s", i ? " " : ": ", (int)cursor_left(&line),
                    (const char *)line.at);
    if (WIFSIGNALED(perf->status))
        error_set(err, ERROR_INPUT, "perf was ended by a signal (%s)%s",
                  strsignal(WTERMSIG(perf->status)), text_string(&quoted));
    else
        error_set(err, ERROR_INPUT, "perf failed%s", text_string(&quoted));
    text_deinit(&all);
    text_deinit(&quoted);
    return false;
}

bool perf_finish(struct perf_process *perf, struct error *err)
{
    if (perf->pid) {
        tell(perf, "stop\n");
        waitpid(perf->pid, &perf->status, 0);
        perf->pid = 0;
    }
    return perf->status == 0 || fail_in_its_words(perf, err);
}

void perf_close(struct perf_process *perf)
{
    if (perf->pid && kill(perf->pid, SIGKILL) == 0)
        waitpid(perf->pid, NULL, 0);
    close(perf->control);
    close(perf->messages);
}
