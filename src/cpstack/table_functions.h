// The functions that give a table: virtual tables whose one hidden input is the argument.
#pragma once

#include "cpstack/host.h"

// Gives SQLite's code.
int register_table_functions(struct host *host);
