#include "store/store.h"

#include "sqlite/format.h"
#include "store/contents.h"
#include "store/formats.h"

#include <inttypes.h>
#include <stdlib.h>

static bool fail_as_unmarked(const struct store *store, struct error *err)
{
    int64_t format;
    if (!store_guess_format(store, &format, err))
        return false;
    if (!format)
        return FAIL(err, ERROR_INPUT,
                    "%s: not a cpexport database; if perf's own exporter made it, convert the "
                    "recording with cpexport instead",
                    store->path);
    return FAIL(err, ERROR_INPUT,
                "%s: has cpexport's tables but not its marks, as after .dump and a reload; restore "
                "them: sqlite3 FILE 'PRAGMA application_id = %d; PRAGMA user_version = %" PRId64
                "'",
                store->path, DATABASE_APPLICATION_ID, format);
}

static bool check_format(struct store *store, struct error *err)
{
    int64_t application, version;
    if (!store_number(store, "PRAGMA main.application_id", &application, err) ||
        !store_number(store, "PRAGMA main.user_version", &version, err))
        return false;
    if (application != DATABASE_APPLICATION_ID || version <= 0)
        return fail_as_unmarked(store, err);
    if (version > DATABASE_FORMAT_VERSION)
        return FAIL(err, ERROR_INPUT,
                    "%s: has format version %" PRId64 ", which is later than this release's %d; "
                    "use a newer cpquery and cpexport",
                    store->path, version, DATABASE_FORMAT_VERSION);
    store->format = version;
    return true;
}

bool store_begin(struct store *store, const char *schema, struct error *err)
{
    struct text tables = {0};
    bool ok = check_format(store, err) && store_check_tables(store, err) &&
              store_present(store, schema, &tables, err);
    store->tables = tables.bytes;
    return ok && store_survey(store, err);
}

// Naming the schema keeps the connection's temporary and attached tables out.
bool store_borrow(struct store *store, sqlite3 *db, const char *name, struct error *err)
{
    *store = (struct store){.db = db, .path = name};
    return store_begin(store, "main", err);
}

void store_release(struct store *store)
{
    free(store->tables);
    store->tables = NULL;
}
