#include "cli/terminal.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

static bool fail_to_print(struct error *err)
{
    return FAIL_ERRNO(err, ERROR_OUTPUT, errno, "cannot write to standard output");
}

bool terminal_print(const char *bytes, size_t size, struct error *err)
{
    return fwrite(bytes, 1, size, stdout) == size || fail_to_print(err);
}

bool terminal_flush(struct error *err)
{
    return (fflush(stdout) == 0 && !ferror(stdout)) || fail_to_print(err);
}

size_t terminal_width(void)
{
    const char *columns = getenv("COLUMNS");
    unsigned short width = columns ? (unsigned short)strtoul(columns, NULL, 10) : 0;
    struct winsize window;
    if (!width && ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0)
        width = window.ws_col;
    return width ? width : SIZE_MAX;
}

enum report_format parse_format(const struct command_spec *command, const char *value)
{
    static const char *const names[] = {[FORMAT_TEXT] = "text",
                                        [FORMAT_CSV] = "csv",
                                        [FORMAT_JSON] = "json",
                                        [FORMAT_MARKDOWN] = "markdown"};
    for (enum report_format format = 0; format < COUNT_OF(names); format++)
        if (strcasecmp(value, names[format]) == 0)
            return format;
    exit_with_usage_error(command, "--format needs text, csv or json, or markdown, not '%s'",
                          value);
}
