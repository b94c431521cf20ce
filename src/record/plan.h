// From what the user wishes and the machine allows to perf's options. It changes nothing.
#pragma once

#include "record/host.h"
#include "record/runtimes.h"
#include "record/traced.h"

struct word_list {
    VECTOR(const char *) list;
};

// All zeros, with a command or a pid, gives the defaults.
struct wishes {
    char *const *command; // ends with NULL
    pid_t pid;
    int64_t duration; // in nanoseconds; 0 for as long as it runs
    bool waits, syscalls;
    struct word_list events, traced; // as -e and --trace take them
    uint64_t frequency;              // UINT64_MAX for the most that the kernel allows
    const char *call_graph;
};

// All zeros before plan_make; deinit it after a failure too.
struct plan {
    const struct wishes *wishes;
    struct word_list perf;                 // its command, without the output and the target
    char *settings[MOST_RUNTIME_SETTINGS]; // for the command's environment
    struct traced_list traced;
    struct text summary;      // what was chosen, in one line
    struct word_list remarks; // what is missing, and what to do for it

    struct arena strings;
    bool out_of_memory;
};

// `probe_group` is where the traced functions' events will be.
bool plan_make(struct plan *plan, const struct wishes *wishes, const struct host *host,
               const struct symbol_search *search, const char *probe_group, struct error *err);
void plan_deinit(struct plan *plan);

// Appends a word as a shell needs it.
void append_for_shell(struct text *line, const char *word);
// Appends the command that makes the same recording by hand.
void plan_append_command(const struct plan *plan, const char *output, struct text *line);
