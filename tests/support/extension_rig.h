// A connection that has loaded the libcpstack.so under test, as any program would.
#pragma once

#include "support/scratch.h"

#include <sqlite3.h>

#define EXTENSION BUILD_DIR "/libcpstack"

// `database` is in the scratch folder.
sqlite3 *extension_open(struct scratch *scratch, const char *database, int flags);

// The rows of some statements as the sqlite3 shell prints them, but with NULL spelled out; or
// "error: " and the message.
PRINTF_LIKE(3, 4)
const char *extension_ask(struct scratch *scratch, sqlite3 *db, const char *format, ...);

// Fails the test if something keeps the connection open.
void extension_close(sqlite3 *db);
