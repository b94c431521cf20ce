// What an export prints on stderr: a progress bar, warnings and the closing summary.
#pragma once

#include "cpexport.h"

struct progress_bar {
    int64_t last_drawn; // in tenths of a second; 0 before the first call
    bool visible;
};

// An `on_progress` callback whose context is a `struct progress_bar`.
void progress_bar_draw(void *context, const struct cpexport_progress *progress);
void progress_bar_erase(struct progress_bar *bar);

void print_warnings(const char *command, const struct cpexport *job);
void print_summary(const struct cpexport *job, const char *database);
