// cpquery's command line.
#pragma once

#include "cli/query_commands.h"

struct query_arguments {
    const char *database;
    const char *after_database;                // diff
    const char *output;                        // the file to make; NULL for printing rows
    struct selection_options selection, after; // each side's own, if there are two
    const char *other_event;                   // the second of -e A,B
    bool is_before_rest, is_strict;
    struct report_request request; // without its selections
    size_t width;                  // 0 if not given
};

// Answers --help and --version, and exits on wrong usage.
struct query_arguments query_arguments_parse(int argc, char **argv);
