// stack_profile(path, weight), or with the symbol that stands in where there is no path.
#include "cpstack/host.h"
#include "cpstack/scalars.h"
#include "cpstack/weights.h"

#include <inttypes.h>

#define NAME "stack_profile"

struct group {
    struct snapshot *snapshot;
    struct weights weights;
};

static bool add_weight(struct group *group, uint32_t subject, uint32_t path, sqlite3_value *weight,
                       struct error *err)
{
    int type = sqlite3_value_type(weight);
    if (type == SQLITE_INTEGER) {
        int64_t integer = sqlite3_value_int64(weight);
        if (integer >= 0)
            return weights_add_integer(&group->weights, subject, integer, err);
    } else if (type == SQLITE_FLOAT && sqlite3_value_double(weight) >= 0) {
        return weights_add_real(&group->weights, subject, sqlite3_value_double(weight), err);
    }
    const char *text = type == SQLITE_BLOB ? NULL : (const char *)sqlite3_value_text(weight);
    return FAIL(err, ERROR_USAGE,
                "a weight is a number that is not negative, but that of path %" PRIu32
                " is %s%.40s%s",
                path, type == SQLITE_TEXT ? "the text '" : "", text ? text : "a blob",
                type == SQLITE_TEXT ? "'" : "");
}

static bool read_chainless_subject(struct host *host, const struct snapshot *snapshot,
                                   sqlite3_value *value, uint32_t *subject)
{
    int64_t symbol;
    if (sqlite3_value_type(value) == SQLITE_NULL)
        return true;
    if (!host_read_integer(host, value, "a symbol_id", &symbol))
        return false;
    if (!symbol_list_has(&snapshot->symbols, symbol))
        return FAIL(&host->err, ERROR_USAGE, "the database has no symbol %" PRId64, symbol);
    *subject = (uint32_t)(snapshot_path_count(snapshot) + symbol);
    return true;
}

static bool add_row(struct host *host, struct group *group, int count, sqlite3_value **arguments)
{
    if (UNLIKELY(!group->snapshot)) {
        struct snapshot *snapshot = host_snapshot(host);
        if (!snapshot)
            return false;
        group->snapshot = snapshot_keep(snapshot);
    }
    uint32_t path;
    if (!host_read_path(host, group->snapshot, arguments[0], &path))
        return false;
    uint32_t subject = path;
    return (path || count < 3 ||
            read_chainless_subject(host, group->snapshot, arguments[2], &subject)) &&
           add_weight(group, subject, path, arguments[1], &host->err);
}

void stack_profile_step(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    if (sqlite3_value_type(arguments[0]) == SQLITE_NULL ||
        sqlite3_value_type(arguments[1]) == SQLITE_NULL)
        return;
    struct host *host = sqlite3_user_data(call);
    struct group *group = sqlite3_aggregate_context(call, sizeof *group);
    if (!(group ? add_row(host, group, count, arguments) : fail_no_memory(&host->err)))
        host_fail(host, NAME, call);
}

// SQLite calls this after a failure too.
void stack_profile_final(sqlite3_context *call)
{
    struct host *host = sqlite3_user_data(call);
    struct group *group = sqlite3_aggregate_context(call, 0);
    if (!group || !group->snapshot)
        return;
    struct text blob = {0};
    if (weights_pack(&group->weights, group->snapshot->fingerprint, &blob, &host->err)) {
        sqlite3_result_blob64(call, blob.bytes, blob.length, free);
    } else {
        text_deinit(&blob);
        host_fail(host, NAME, call);
    }
    weights_deinit(&group->weights);
    snapshot_release(group->snapshot);
}
