#include "cpstack/cpstack.h"

#include "cpexport.h"
#include "cpstack/scalars.h"
#include "cpstack/table_functions.h"

static void stack_version(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count, (void)arguments;
    sqlite3_result_text(call, CPEXPORT_VERSION, -1, SQLITE_STATIC);
}

// None writes, or reads more than a view could. But those that read the database are not
// deterministic: SQLite would let an index store their results, and the file then need them.
static const struct {
    const char *name;
    int count, flags;
    sql_function *call, *step;
} functions[] = {
    {"stack_has", -1, 0, stack_has, NULL},
    {"stack_calls", -1, 0, stack_calls, NULL},
    {"stack_find", -1, 0, stack_find, NULL},
    {"stack_trim", -1, 0, stack_trim, NULL},
    {"stack_at", 2, 0, stack_at, NULL},
    {"stack_function", 1, 0, stack_function, NULL},
    {"stack_dso", 1, 0, stack_dso, NULL},
    {"stack_package", 1, 0, stack_package, NULL},
    {"stack_text", 1, 0, stack_text, NULL},
    {"stack_profile", 2, 0, NULL, stack_profile_step},
    {"stack_profile", 3, 0, NULL, stack_profile_step},
    {"stack_version", 0, SQLITE_DETERMINISTIC, stack_version, NULL},
};

int cpstack_register(sqlite3 *db, const struct store *store)
{
    struct host *host = calloc(1, sizeof *host);
    if (!host)
        return SQLITE_NOMEM;
    host->references = 1;
    host->db = db;
    host->store = store;
    int code = register_table_functions(host);
    for (size_t i = 0; code == SQLITE_OK && i < COUNT_OF(functions); i++) {
        host->references++; // SQLite releases it after a failure too
        code = sqlite3_create_function_v2(
            db, functions[i].name, functions[i].count,
            SQLITE_UTF8 | SQLITE_INNOCUOUS | functions[i].flags, host, functions[i].call,
            functions[i].step, functions[i].step ? stack_profile_final : NULL, host_release);
    }
    host_release(host);
    return code;
}
