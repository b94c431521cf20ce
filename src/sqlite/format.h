// How a cpexport database is told from other SQLite files.
#pragma once

enum {
    DATABASE_APPLICATION_ID = 0x43504558, // "CPEX"
    DATABASE_FORMAT_VERSION = 3,          // `PRAGMA user_version`
};
