// The functions that read one stack. Path 0 has no frames and no text.
#include "cpstack/host.h"
#include "cpstack/scalars.h"
#include "naming/packages.h"

// NULL if the result is settled: an error, or NULL.
static const struct snapshot *begin(const char *function, sqlite3_context *call,
                                    sqlite3_value *argument, uint32_t *path)
{
    if (sqlite3_value_type(argument) == SQLITE_NULL)
        return NULL;
    struct host *host = sqlite3_user_data(call);
    const struct snapshot *snapshot = host_snapshot(host);
    if (snapshot && host_read_path(host, snapshot, argument, path))
        return *path ? snapshot : NULL;
    host_fail(host, function, call);
    return NULL;
}

void stack_at(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    struct host *host = sqlite3_user_data(call);
    uint32_t path;
    int64_t number;
    const struct snapshot *snapshot = begin("stack_at", call, arguments[0], &path);
    if (!snapshot || sqlite3_value_type(arguments[1]) == SQLITE_NULL)
        return;
    if (!host_read_integer(host, arguments[1], "a frame's number", &number) ||
        !snapshot_climb(snapshot, path, &host->chain, &host->err)) {
        host_fail(host, "stack_at", call);
        return;
    }
    int64_t depth = (int64_t)host->chain.paths.count;
    int64_t from_leaf = number < 0 ? -(number + 1) : depth - number;
    if (from_leaf >= 0 && from_leaf < depth)
        sqlite3_result_int64(call, host->chain.paths.items[from_leaf]);
}

static const struct named_symbol *leaf_of(const char *function, sqlite3_context *call,
                                          sqlite3_value *argument)
{
    uint32_t path;
    const struct snapshot *snapshot = begin(function, call, argument, &path);
    return snapshot && path != ROOT_PATH ? &snapshot->symbols.items[snapshot_symbol(snapshot, path)]
                                         : NULL;
}

void stack_function(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    const struct named_symbol *leaf = leaf_of("stack_function", call, arguments[0]);
    if (leaf)
        sqlite3_result_text(call, leaf->function.name, -1, SQLITE_TRANSIENT);
}

void stack_dso(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    const struct named_symbol *leaf = leaf_of("stack_dso", call, arguments[0]);
    if (leaf)
        sqlite3_result_text(call, leaf->dso, -1, SQLITE_TRANSIENT);
}

void stack_package(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    const struct named_symbol *leaf = leaf_of("stack_package", call, arguments[0]);
    struct text package = {0};
    if (leaf)
        append_package(&package, leaf->function.name);
    if (package.failed)
        sqlite3_result_error_nomem(call);
    else if (package.length)
        sqlite3_result_text(call, text_string(&package), -1, SQLITE_TRANSIENT);
    text_deinit(&package);
}

// As in the view `stacks`, a ; in a name becomes a colon. It stops once SQLite would refuse the
// text.
static bool spell_stack(struct host *host, const struct snapshot *snapshot, struct text *text)
{
    size_t longest = (size_t)sqlite3_limit(host->db, SQLITE_LIMIT_LENGTH, -1);
    text_clear(text);
    text->failed = false;
    for (size_t i = host->chain.paths.count; i-- && text->length <= longest;) {
        uint32_t symbol = snapshot_symbol(snapshot, host->chain.paths.items[i]);
        size_t start = text->length;
        text_append_string(text, snapshot->symbols.items[symbol].function.name);
        if (text->length > start)
            for (char *at = text->bytes + start; (at = strchr(at, ';'));)
                *at = ':';
        text_append_string(text, i ? ";" : "");
    }
    return !text->failed || fail_no_memory(&host->err);
}

void stack_text(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    struct host *host = sqlite3_user_data(call);
    uint32_t path;
    const struct snapshot *snapshot = begin("stack_text", call, arguments[0], &path);
    if (!snapshot)
        return;
    if (snapshot_climb(snapshot, path, &host->chain, &host->err) &&
        spell_stack(host, snapshot, &host->scratch))
        sqlite3_result_text64(call, text_string(&host->scratch), host->scratch.length,
                              SQLITE_TRANSIENT, SQLITE_UTF8);
    else
        host_fail(host, "stack_text", call);
}
