// One table for each command drives both its parsing and its --help.
#pragma once

#include "base/compiler.h"

enum {
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
};

struct option_spec {
    int id;            // what options_next returns for it; above 0
    char letter;       // 0 if it has no short form
    const char *name;  // NULL makes the entry a heading in the help
    const char *value; // the value's name in the help; NULL if it takes none
    const char *help;  // NULL leaves it out of a help that only names the options
};

struct option_list {
    const struct option_spec *items;
    size_t count;
};

struct command_spec {
    const char *name;
    const char *usage;            // the help's text at its start
    void (*print_commands)(void); // between the two, if it has any
    // Optional: the help for a command among the operands; false if they name none. With it, the
    // general help only names the options, under their headings.
    bool (*print_own_help)(char **operands, int count);
    const char *notes; // its text after the options
    const struct option_spec *options;
    size_t option_count;
    const struct option_list *shared_options; // with another command, if any; they come next
    bool stops_at_operand;                    // what follows the first is not its own
};

// The id of the next option, with its value in *value; 0 after the last, when the operands are at
// argv[optind] and on. It answers --help and --version, and exits on wrong usage.
int options_next(const struct command_spec *command, int argc, char **argv, const char **value);

// Its line of the help.
void option_print(const struct option_spec *option);

// A decimal number from `least` to `most`; anything else is wrong usage of `option`.
uint64_t options_number(const struct command_spec *command, const char *option, const char *value,
                        uint64_t least, uint64_t most);

PRINTF_LIKE(2, 3)
_Noreturn void exit_with_usage_error(const struct command_spec *command, const char *format, ...);
