// cpfleet's command line.
#pragma once

#include "cli/options.h"
#include "fleet/selection.h"
#include "query/reports/report.h"

enum fleet_command {
    FLEET_INIT,
    FLEET_PUSH,
    FLEET_LIST,
    FLEET_PULL,
    FLEET_TREND,
    FLEET_FORGET,
    FLEET_EXPIRE,
};

struct fleet_arguments {
    enum fleet_command command;
    char **operands; // after the command, up to a NULL
    struct server_options server;
    struct fleet_filters filters;
    enum report_format format;
    const char *cluster, *output, *key;
    uint64_t keep_days;
    bool replace, quiet, keeps_arguments;
};

extern const struct command_spec cpfleet_command;

// Reads the environment too, and exits on wrong usage.
struct fleet_arguments fleet_arguments_parse(int argc, char **argv);
