#include "cli/signals.h"

#include "cli/crashes.h"
#include "cli/message.h"
#include "cli/options.h"

#include <time.h>
#include <unistd.h>

enum {
    WAKE_SIGNAL = SIGUSR2, // it may also come from outside, meant for perf --switch-output
    // `timeout` and sudo pass a signal on both to the process and to its group.
    ECHO_MILLISECONDS = 100,
};

static int64_t milliseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void *wait_for_signals(void *argument)
{
    struct signal_watch *watch = argument;
    int previous = 0;
    int64_t previous_time = 0;
    for (int number; sigwait(&watch->signals, &number) == 0 && !watch->stopping;) {
        bool is_echo = number == previous && milliseconds_now() - previous_time < ECHO_MILLISECONDS;
        if (is_echo || number == WAKE_SIGNAL)
            continue;
        previous = number;
        previous_time = milliseconds_now();
        if (watch->received)
            _exit(EXIT_FAILED); // asked twice: the export is stuck, and its file has no name yet
        if (number == SIGINT && watch->spare_first_interrupt) {
            watch->spare_first_interrupt = false;
            if (!watch->quiet)
                print_message("cpexport",
                              "finishing with what was recorded; Ctrl-C again gives up");
            continue;
        }
        watch->received = number;
        cpexport_cancel(watch->job);
    }
    return NULL;
}

int signal_watch_start(struct signal_watch *watch)
{
    // A file-size limit or a closed stderr should give an error, not end the process.
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);

    sigemptyset(&watch->signals);
    sigaddset(&watch->signals, SIGINT);
    sigaddset(&watch->signals, SIGTERM);
    sigaddset(&watch->signals, WAKE_SIGNAL);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) // as under nohup
        sigaddset(&watch->signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &watch->signals, NULL);
    crash_watch_start(watch->database);
    int code = pthread_create(&watch->thread, NULL, wait_for_signals, watch);
    if (code)
        crash_watch_stop();
    return code;
}

void signal_watch_stop(struct signal_watch *watch)
{
    watch->stopping = true;
    pthread_kill(watch->thread, WAKE_SIGNAL);
    pthread_join(watch->thread, NULL);
    crash_watch_stop();
}
