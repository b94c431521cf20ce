// Standard output, for the commands that print reports.
#pragma once

#include "cli/options.h"
#include "query/reports/report.h"

bool terminal_print(const char *bytes, size_t size, struct error *err);
bool terminal_flush(struct error *err);

// In columns. A pipe or a file gets whole names: SIZE_MAX.
size_t terminal_width(void);

// The value of --format; anything else is wrong usage.
enum report_format parse_format(const struct command_spec *command, const char *value);
