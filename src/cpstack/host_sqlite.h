// Turns each call of SQLite into one through the table that the host hands to an extension. The
// Makefile puts this before every source file of libcpstack.so.
#pragma once

#include <sqlite3ext.h>

SQLITE_EXTENSION_INIT3
