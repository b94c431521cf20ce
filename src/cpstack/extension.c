// The entry point of libcpstack.so, whose name SQLite derives from the file's. Only that library
// has this file.
#include "cpstack/cpstack.h"
#include "cpstack/host_sqlite.h"

enum {
    OLDEST_SQLITE = 3038000,
};

// The host's functions, which are the same for all its connections.
const sqlite3_api_routines *sqlite3_api;

__attribute__((visibility("default"))) int sqlite3_cpstack_init(sqlite3 *db, char **message,
                                                                const sqlite3_api_routines *api);

int sqlite3_cpstack_init(sqlite3 *db, char **message, const sqlite3_api_routines *api)
{
    if (sqlite3_api != api) // other threads may be reading it
        sqlite3_api = api;
    if (sqlite3_libversion_number() >= OLDEST_SQLITE)
        return cpstack_register(db, NULL);
    *message = sqlite3_mprintf("cpstack needs SQLite 3.38 or later, not %s", sqlite3_libversion());
    return SQLITE_ERROR;
}
