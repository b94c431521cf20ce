// cpquery's command line.
#pragma once

#include "cli/options.h"
#include "query/reports/report.h"

enum query_product {
    PRODUCT_REPORT,
    PRODUCT_FLAMEGRAPH, // a differential one, if there is a second database
    PRODUCT_PPROF,
};

struct query_arguments {
    const char *database;
    const char *after_database; // diff
    const char *output;         // for all but a report
    enum query_product product;
    struct selection_options selection;
    struct report_request request; // without its selections
    bool is_about_event;           // info and probe are not
    bool has_default_limit;
    size_t width; // 0 if not given
};

extern const struct command_spec cpquery_command;

// Answers --help and --version, and exits on wrong usage.
struct query_arguments query_arguments_parse(int argc, char **argv);
