#include "cli/cpfleet_arguments.h"

#include "cli/terminal.h"
#include "fleet/schema.h"
#include "query/select/clock_time.h"
#include "query/select/typed.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum option {
    OPTION_SERVER = 1,
    OPTION_RETRIES,
    OPTION_TIMEOUT,
    OPTION_QUIET,
    OPTION_CLUSTER,
    OPTION_KEEP_DAYS,
    OPTION_KEEP_ARGUMENTS,
    OPTION_SINCE,
    OPTION_UNTIL,
    OPTION_HOST,
    OPTION_LABEL,
    OPTION_FINGERPRINT,
    OPTION_COMM,
    OPTION_EVENT,
    OPTION_FORMAT,
    OPTION_OUTPUT,
    OPTION_FORCE,
    OPTION_BY,
    OPTION_COUNT,
};

enum {
    DEFAULT_RETRIES = 4,
    MOST_RETRIES = 100,
    DEFAULT_TIMEOUT = 300,
    MOST_KEEP_DAYS = 10000,
    LEAST_FINGERPRINT = 12,
};

#define FROM_TO(first, last) ((2U << OPTION_##last) - (1U << OPTION_##first))

static const struct {
    const char *name, *synopsis, *summary;
    const char *operand; // what the first one is, or NULL
    int most_operands;
    unsigned takes; // a bit for each option but those of all
} commands[] = {
    [FLEET_INIT] = {"init", "", "create the tables; run it against each node", NULL, 0,
                    FROM_TO(CLUSTER, KEEP_DAYS)},
    [FLEET_PUSH] = {"push", "DB...", "store the databases' recordings", "a database", INT_MAX,
                    FROM_TO(KEEP_ARGUMENTS, KEEP_ARGUMENTS)},
    [FLEET_LIST] = {"list", "", "the recordings", NULL, 0, FROM_TO(SINCE, FORMAT)},
    [FLEET_PULL] = {"pull", "-o OUT.db", "sum recordings into a database for cpquery", NULL, 0,
                    FROM_TO(SINCE, FORCE)},
    [FLEET_TREND] = {"trend", "NAME", "a function's cost for each hour, day, host or label",
                     "a function's name", 1, FROM_TO(SINCE, FORMAT) | FROM_TO(BY, BY)},
    [FLEET_FORGET] = {"forget", "FILTER...",
                      "remove the recordings that list shows with these filters", NULL, 0,
                      FROM_TO(SINCE, EVENT)},
    [FLEET_EXPIRE] = {"expire", "", "free a node's expired and forgotten rows", NULL, 0, 0},
};

static const struct option_spec options[] = {
    {0, 0, NULL, NULL, "The server:"},
    {OPTION_SERVER, 0, "server", "URL", "as in https://HOST:8443; by default CPFLEET_SERVER"},
    {OPTION_RETRIES, 0, "retries", "N", "after a failure that may pass; by default 4"},
    {OPTION_TIMEOUT, 0, "timeout", "SECONDS", "for which it may be silent; by default 300"},
    {0, 0, NULL, NULL, "For init:"},
    {OPTION_CLUSTER, 0, "cluster", "NAME", "shard the tables over this cluster"},
    {OPTION_KEEP_DAYS, 0, "keep-days", "N", "let older recordings expire; 0 keeps all"},
    {0, 0, NULL, NULL, "For push:"},
    {OPTION_KEEP_ARGUMENTS, 0, "keep-arguments", NULL,
     "store the recorded program's arguments too"},
    {0, 0, NULL, NULL, "Which recordings, for list, pull, trend and forget:"},
    {OPTION_SINCE, 0, "since", "TIME", "as in 90m, 1d, 2w or 2026-03-01T14:00Z"},
    {OPTION_UNTIL, 0, "until", "TIME", "those that began before it"},
    {OPTION_HOST, 0, "host", "LIST", "of these hosts, as in web-*,db1"},
    {OPTION_LABEL, 0, "label", "KEY=VALUE", "with this label; may be repeated"},
    {OPTION_FINGERPRINT, 0, "fingerprint", "HEX", "the one whose fingerprint starts so"},
    {OPTION_COMM, 'c', "comm", "LIST", "only processes with these names"},
    {OPTION_EVENT, 'e', "event", "NAME", "only this event; off-cpu is the time of waiting"},
    {0, 0, NULL, NULL, "Output:"},
    {OPTION_FORMAT, 0, "format", "FORMAT", "text, csv, json or markdown"},
    {OPTION_OUTPUT, 'o', "output", "FILE", "pull: the database"},
    {OPTION_FORCE, 'f', "force", NULL, "pull: replace a database that is there"},
    {OPTION_BY, 0, "by", "KEY", "trend: hour, day (the default), host or label:KEY"},
    {OPTION_QUIET, 'q', "quiet", NULL, "print no summary"},
};

static void print_commands(void)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        printf("  %s %-*s %s\n", commands[i].name, 19 - (int)strlen(commands[i].name),
               commands[i].synopsis, commands[i].summary);
}

const struct command_spec cpfleet_command = {
    .name = "cpfleet",
    .usage = "Usage: cpfleet COMMAND [options]\n"
             "Keeps the profiles of many hosts in ClickHouse.\n"
             "\n"
             "Commands:\n",
    .print_commands = print_commands,
    .notes = "Credentials come from CPFLEET_USER and CPFLEET_PASSWORD, or from ~/.netrc.\n"
             "Exit status: 0 done, 1 failed, 2 wrong usage. See cpfleet(1).\n",
    .options = options,
    .option_count = COUNT_OF(options),
};

#define REFUSE(...) exit_with_usage_error(&cpfleet_command, __VA_ARGS__)

static uint64_t parse_time(const char *option, const char *value)
{
    if (!value)
        return 0;
    int64_t now = time(NULL), seconds, age;
    struct clock_time clock;
    const char *at = value, *end = value;
    // An age needs its unit: a number alone may be meant as a year, or as seconds since 1970.
    if (take_duration(&end, &age) && isalpha((unsigned char)end[-1]) && take_character(&end, '\0'))
        seconds = now - age / BILLION;
    else if (take_clock_time(&at, &clock) && take_character(&at, '\0'))
        seconds = clock_time_resolve(&clock, now * BILLION) / BILLION;
    else
        REFUSE(
            "%s needs an age such as 90m, 1d or 2w, or a time such as 2026-03-01T14:00Z; not '%s'",
            option, value);
    return seconds < 1 ? 1 : min_u64(seconds, LATEST_DATE);
}

static void add_label(struct fleet_filters *filters, const char *label)
{
    size_t count = 0;
    while (filters->labels[count])
        count++;
    if (!strchr(label, '=') || *label == '=')
        REFUSE("--label needs KEY=VALUE, as in release=41, not '%s'", label);
    if (count == MOST_LABELS)
        REFUSE("takes at most %d labels", MOST_LABELS);
    filters->labels[count] = label;
}

// Fewer digits would select others by chance.
static const char *parse_fingerprint(const char *value)
{
    if (value &&
        (strlen(value) < LEAST_FINGERPRINT || value[strspn(value, "0123456789abcdefABCDEF")]))
        REFUSE("--fingerprint needs at least %d hex digits, as list --format csv prints them",
               LEAST_FINGERPRINT);
    return value;
}

static enum fleet_command find_command(char **operands, int count, const char *const *values)
{
    if (!count)
        REFUSE("needs a command, as in: cpfleet push out.db");
    enum fleet_command id = 0;
    while (strcmp(commands[id].name, operands[0]) != 0)
        if (++id == COUNT_OF(commands))
            REFUSE("unknown command '%s'", operands[0]);
    if (count == 1 && commands[id].operand)
        REFUSE("%s needs %s", operands[0], commands[id].operand);
    if (count - 1 > commands[id].most_operands)
        REFUSE("unexpected argument '%s'", operands[commands[id].most_operands + 1]);
    unsigned takes = commands[id].takes | FROM_TO(SERVER, QUIET);
    for (const struct option_spec *option = options; option < options + COUNT_OF(options); option++)
        if (values[option->id] && !(takes >> option->id & 1))
            REFUSE("%s does not take --%s", operands[0], option->name);
    if (id == FLEET_PULL && !(values[OPTION_OUTPUT] && *values[OPTION_OUTPUT]))
        REFUSE("pull needs a database to write: -o OUT.db");
    bool has_filter = false;
    for (int option = OPTION_SINCE; option <= OPTION_EVENT; option++)
        has_filter |= values[option] != NULL;
    if (id == FLEET_FORGET && !has_filter)
        REFUSE("forget needs a filter; --host '*' selects all recordings");
    return id;
}

static const char *setting(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value ? value : NULL;
}

static uint64_t number_or(uint64_t otherwise, const char *option, const char *value, uint64_t least,
                          uint64_t most)
{
    return value ? options_number(&cpfleet_command, option, value, least, most) : otherwise;
}

static struct server_options server_of(const char *const *values)
{
    const char *url = values[OPTION_SERVER] ? values[OPTION_SERVER] : setting("CPFLEET_SERVER");
    if (!url)
        REFUSE("needs a server: --server URL, or CPFLEET_SERVER");
    return (struct server_options){
        .url = url,
        .user = setting("CPFLEET_USER"),
        .password = setting("CPFLEET_PASSWORD"),
        .ca_file = setting("CPFLEET_CA_FILE"),
        .retries = (unsigned)number_or(DEFAULT_RETRIES, "--retries", values[OPTION_RETRIES], 0,
                                       MOST_RETRIES),
        .timeout = (unsigned)number_or(DEFAULT_TIMEOUT, "--timeout", values[OPTION_TIMEOUT], 1,
                                       SECONDS_A_DAY),
    };
}

struct fleet_arguments fleet_arguments_parse(int argc, char **argv)
{
    struct fleet_arguments arguments = {0};
    struct fleet_filters *filters = &arguments.filters;
    const char *values[OPTION_COUNT] = {0}, *value;
    for (int id; (id = options_next(&cpfleet_command, argc, argv, &value));) {
        if (id == OPTION_LABEL)
            add_label(filters, value);
        else if (values[id] && FROM_TO(SINCE, EVENT) >> id & 1)
            REFUSE("a filter is given twice; write its values as one list");
        values[id] = value ? value : "";
    }
    arguments.command = find_command(argv + optind, argc - optind, values);
    arguments.operands = argv + optind + 1;
    filters->since = parse_time("--since", values[OPTION_SINCE]);
    filters->until = parse_time("--until", values[OPTION_UNTIL]);
    if (filters->until && filters->until <= filters->since)
        REFUSE("--since must be earlier than --until");
    filters->hosts = values[OPTION_HOST];
    filters->fingerprint = parse_fingerprint(values[OPTION_FINGERPRINT]);
    filters->processes = values[OPTION_COMM];
    filters->event = values[OPTION_EVENT];
    if (values[OPTION_FORMAT])
        arguments.format = parse_format(&cpfleet_command, values[OPTION_FORMAT]);
    arguments.cluster = values[OPTION_CLUSTER] ? values[OPTION_CLUSTER] : "";
    arguments.keep_days =
        number_or(KEEP_DAYS_AS_BEFORE, "--keep-days", values[OPTION_KEEP_DAYS], 0, MOST_KEEP_DAYS);
    arguments.output = values[OPTION_OUTPUT];
    arguments.key = values[OPTION_BY] ? values[OPTION_BY] : "day";
    arguments.replace = values[OPTION_FORCE];
    arguments.keeps_arguments = values[OPTION_KEEP_ARGUMENTS];
    arguments.quiet = values[OPTION_QUIET];
    arguments.server = server_of(values);
    return arguments;
}
