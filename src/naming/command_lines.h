// What may leave a database of a recording's command line. A program's arguments may hold secrets.
#pragma once

#include "base/text.h"

// Appends the recorder's name and options, and the program's name; of any other command, only its
// first word. The line has one space after each argument but the last. Where the two cannot be told
// apart, it ends early.
void command_without_arguments(const char *line, struct text *out);
