#include "record/held_program.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    READ_END,
    WRITE_END,
    MOST_STATUS_SIZE = 1 << 20,
};

static _Noreturn void become_program(char *const *command, char *const *settings,
                                     const sigset_t *mask, const int *go, const int *ran)
{
    char ready;
    if (close(go[WRITE_END]) == 0 && read(go[READ_END], &ready, 1) == 1) {
        while (*settings && putenv(*settings) == 0)
            settings++;
        if (!*settings && sigprocmask(SIG_SETMASK, mask, NULL) == 0)
            execvp(*command, command);
    }
    int code = errno;
    _exit(write(ran[WRITE_END], &code, sizeof code) < 0);
}

// The kernel signals a pipe's owner when its last writer closes it, which exec does here. So the
// stop comes between exec and the new program's first instruction, with no need for ptrace.
static int hold(pid_t pid, const int *go, const int *ran)
{
    int status, code = 0;
    if (fcntl(ran[READ_END], F_SETOWN, pid) < 0 || fcntl(ran[READ_END], F_SETSIG, SIGSTOP) < 0 ||
        fcntl(ran[READ_END], F_SETFL, O_ASYNC) < 0 || write(go[WRITE_END], "", 1) < 0 ||
        waitpid(pid, &status, WUNTRACED) < 0 || read(ran[READ_END], &code, sizeof code) < 0)
        return errno;
    return code || WIFSTOPPED(status) ? code : EINTR;
}

bool program_start_held(char *const *command, char *const *settings, const sigset_t *mask,
                        pid_t *pid, struct error *err)
{
    int go[2] = {-1, -1}, ran[2] = {-1, -1};
    *pid = pipe2(go, O_CLOEXEC) == 0 && pipe2(ran, O_CLOEXEC) == 0 ? fork() : -1;
    if (*pid == 0)
        become_program(command, settings, mask, go, ran);
    int code = *pid < 0 ? errno : 0;
    close(ran[WRITE_END]);
    if (!code && (code = hold(*pid, go, ran)))
        program_discard(*pid);
    close(ran[READ_END]);
    close(go[READ_END]);
    close(go[WRITE_END]);
    return !code || FAIL_ERRNO(err, ERROR_INPUT, code, "%s: cannot run it", *command);
}

void program_discard(pid_t pid)
{
    if (waitpid(pid, NULL, WNOHANG) == 0 && kill(pid, SIGKILL) == 0)
        waitpid(pid, NULL, 0);
}

bool program_ignores(pid_t pid, int signal_number)
{
    static const char label[] = "\nSigIgn:";
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/status", pid);
    struct text status = {0};
    file_load(path, PATH_FROM_RECORDING, MOST_STATUS_SIZE, &status);
    const char *line = strstr(text_string(&status), label);
    bool ignores = line && strtoull(line + strlen(label), NULL, 16) >> (signal_number - 1) & 1;
    text_deinit(&status);
    return ignores;
}
