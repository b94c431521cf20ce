#include "cli/options.h"

#include "base/text.h"
#include "cli/message.h"
#include "cpexport.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_OPTIONS = 160,
    FIRST_LONG_CODE = 256, // getopt's code for an option is this plus its position
    HELP_COLUMN = 28,
    HELP_WIDTH = 80,
};

static const struct option_spec help_option = {0, 'h', "help", NULL, "show this help"};
static const struct option_spec version_option = {0, 0, "version", NULL, "show the version"};

// The command's options, then the two that every command has, then NULL.
static const struct option_spec *option_at(const struct command_spec *command, size_t position)
{
    if (position < command->option_count)
        return &command->options[position];
    position -= command->option_count;
    const struct option_list *shared = command->shared_options;
    if (shared && position < shared->count)
        return &shared->items[position];
    position -= shared ? shared->count : 0;
    return position == 0 ? &help_option : position == 1 ? &version_option : NULL;
}

void option_print(const struct option_spec *option)
{
    if (!option->name) {
        printf("\n%s\n", option->help);
        return;
    }
    int width = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
    width += printf("--%s %s", option->name, option->value ? option->value : "");
    printf("%*s %s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 0, "", option->help);
}

static void print_names(const struct command_spec *command)
{
    size_t column = 0;
    const struct option_spec *option;
    for (size_t i = 0; (option = option_at(command, i)); i++) {
        if (!option->name) {
            printf("\n%s", option->help);
            column = HELP_WIDTH;
            continue;
        }
        if (!option->help)
            continue;
        if (column + strlen(" --") + strlen(option->name) > HELP_WIDTH)
            column = (size_t)printf("\n ") - 1;
        column += (size_t)printf(" --%s", option->name);
    }
    printf("\n");
}

static const struct option_spec *option_of_code(const struct command_spec *command, int code)
{
    const struct option_spec *option;
    for (size_t i = 0; code && (option = option_at(command, i)); i++)
        if (code == option->letter || code == FIRST_LONG_CODE + (int)i)
            return option;
    return NULL;
}

static int next_code(const struct command_spec *command, int argc, char **argv)
{
    struct option long_options[MOST_OPTIONS + 1] = {0}, *next_long = long_options;
    char letters[2 * MOST_OPTIONS + 3] = "+:", *next_letter = letters + 2;
    const struct option_spec *option;
    for (size_t i = 0; i < MOST_OPTIONS && (option = option_at(command, i)); i++) {
        if (option->name)
            *next_long++ = (struct option){.name = option->name,
                                           .has_arg = option->value != NULL,
                                           .val = FIRST_LONG_CODE + (int)i};
        if (option->letter)
            *next_letter++ = option->letter;
        if (option->letter && option->value)
            *next_letter++ = ':';
    }
    return getopt_long(argc, argv, letters + !command->stops_at_operand, long_options, NULL);
}

static void print_help(const struct command_spec *command, int argc, char **argv)
{
    while (next_code(command, argc, argv) != -1) // which gathers the operands
        continue;
    if (command->print_own_help && command->print_own_help(argv + optind, argc - optind))
        return;
    printf("%s", command->usage);
    if (command->print_commands)
        command->print_commands();
    const struct option_spec *option;
    if (command->print_own_help)
        print_names(command);
    else
        for (size_t i = 0; (option = option_at(command, i)); i++)
            option_print(option);
    printf("\n%s", command->notes);
}

int options_next(const struct command_spec *command, int argc, char **argv, const char **value)
{
    int code = next_code(command, argc, argv);
    if (code == -1)
        return 0;
    const struct option_spec *option = option_of_code(command, code);
    if (!option) {
        const struct option_spec *meant = option_of_code(command, optopt);
        if (meant)
            exit_with_usage_error(command, "--%s %s", meant->name,
                                  meant->value ? "needs a value" : "takes no value");
        if (optopt)
            exit_with_usage_error(command, "unknown option -%c", optopt);
        exit_with_usage_error(command, "unknown option %s", argv[optind - 1]);
    }
    // getopt takes any prefix, whose meaning would change as options are added.
    const char *word = argv[optind - (optarg == argv[optind - 1] ? 2 : 1)];
    if (code >= FIRST_LONG_CODE && !has_prefix(word + strlen("--"), option->name))
        exit_with_usage_error(command, "unknown option %s; did you mean --%s?", word, option->name);
    if (option == &help_option || option == &version_option) {
        if (option == &help_option)
            print_help(command, argc, argv);
        else
            printf("%s %s\n", command->name, CPEXPORT_VERSION);
        exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILED);
    }
    *value = optarg;
    return option->id;
}

uint64_t options_number(const struct command_spec *command, const char *option, const char *value,
                        uint64_t least, uint64_t most)
{
    char *end;
    errno = 0;
    uint64_t number = strtoull(value, &end, 10);
    if (errno || end == value || *end || strchr(value, '-') || number < least || number > most)
        exit_with_usage_error(command,
                              "%s needs a number from %" PRIu64 " to %" PRIu64 ", not '%s'", option,
                              least, most, value);
    return number;
}

void exit_with_usage_error(const struct command_spec *command, const char *format, ...)
{
    PASS_FORMAT(format, print_message_list, command->name);
    fprintf(stderr, "Try '%s --help'.\n", command->name);
    exit(EXIT_USAGE);
}
