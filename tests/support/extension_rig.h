// A connection that has loaded the libcpstack.so under test, as any program would.
#pragma once

#include "support/scratch.h"

#include <sqlite3.h>

#define EXTENSION BUILD_DIR "/libcpstack"
// The sqlite3 shell, able to load it: a sanitizer's runtime must be there from the start.
#define EXTENSIBLE_SHELL \
    "LD_PRELOAD=$(ldd " EXTENSION ".so | awk '/lib[at]san/ { print $3 }') sqlite3"

// `database` is in the scratch folder.
sqlite3 *extension_open(struct scratch *scratch, const char *database, int flags);

// The rows of some statements as the sqlite3 shell prints them, but with NULL spelled out; or
// "error: " and the message.
PRINTF_LIKE(3, 4)
const char *extension_ask(struct scratch *scratch, sqlite3 *db, const char *format, ...);

// Fails the test if something keeps the connection open.
void extension_close(sqlite3 *db);
