// cpquery's command line.
#pragma once

#include "cli/query_commands.h"

struct query_arguments {
    const char *database;
    const char *after_database;           // diff
    const char *output;                   // the file to make; NULL for printing rows
    const char *before_time, *after_time; // each side's own --time
    struct selection_options selection;
    struct report_request request; // without its selections
    size_t width;                  // 0 if not given
};

// Answers --help and --version, and exits on wrong usage.
struct query_arguments query_arguments_parse(int argc, char **argv);

// A NULL `value` adds none. Exits if there are too many.
void add_filter(struct selection_options *selection, enum filter_kind kind, const char *value);
