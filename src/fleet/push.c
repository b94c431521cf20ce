#include "fleet/push.h"

#include "base/embed.h"
#include "fleet/push_rows.h"
#include "fleet/schema.h"
#include "store/contents.h"

#include <inttypes.h>

EMBED_FILE(fleet_stored_sql, "sql/clickhouse/stored.sql");
EMBED_FILE(fleet_stored_sums_sql, "sql/clickhouse/stored_sums.sql");
EMBED_FILE(fleet_known_stacks_sql, "sql/clickhouse/known_stacks.sql");

enum {
    DAYS_AHEAD = 7,         // see the table of stacks
    BATCH_BYTES = 32 << 20, // of stacks in one insert
};

// The columns of stored.sql.
enum {
    IS_STORED,
    IS_SAME,
    STORED_SAMPLES,
};

// The sums go over a connection of their own, while the stacks are sought and written.
struct side_insert {
    struct server server;
    struct workers *workers;
    struct task task;
    const struct push_rows *rows;
    const char *count_sql; // of those that are stored
    bool has_details;
    bool ok;
    struct error error;
};

struct push {
    struct server *server;
    struct side_insert *sums;
    struct push_outcome *outcome;
    struct push_rows rows;
    struct statements parts;
    struct tuple_table keys; // of the recording's stacks
    VECTOR(uint32_t) stacks; // by the key's number, less one
    bool *is_known;          // likewise
    size_t new_stacks;
    bool has_sent_mark; // whose reply may have been lost
    struct fleet_settings settings;
    bool is_expired;
    bool is_refused; // for a reason of its own, and not the server's
};

static bool list_stacks(struct push *push, struct error *err)
{
    const struct push_rows *rows = &push->rows;
    for (const struct sort_pair *pair = rows->first; pair < rows->end; pair++) {
        uint32_t stack = rows->local->list.items[pair->value].stack;
        uint32_t number = tuple_number(&push->keys, keyed_tree_stack_key(rows->keyed, stack).words);
        if (!number || (number > push->stacks.count && !vector_push(&push->stacks, stack)))
            return fail_no_memory(err);
    }
    return (push->is_known = calloc(push->stacks.count + 1, sizeof(bool))) || fail_no_memory(err);
}

// A reply that lacks some only makes them be written again.
static bool note_known(void *context, struct reply_row *row, struct error *err)
{
    struct push *push = context;
    uint32_t number = tuple_find(&push->keys, take_key(row).words);
    if (!number)
        return server_fail_incomplete(push->server, "the stacks that were asked for", err);
    push->is_known[number - 1] = true;
    return true;
}

static bool write_frames(struct push *push, struct error *err)
{
    const struct keyed_tree *keyed = push->rows.keyed;
    const struct call_node *nodes = keyed->profile.counted.tree.nodes.items;
    bool *has_path = calloc(keyed->path_keys.count + keyed->frame_keys.count, sizeof(bool));
    if (!has_path)
        return fail_no_memory(err);
    bool *has_frame = has_path + keyed->path_keys.count;
    struct text rows = {0};
    for (size_t i = 0; i < push->stacks.count; i++) {
        uint32_t path = push->is_known[i] ? ROOT_PATH : path_of_stack(push->stacks.items[i]);
        for (; path != ROOT_PATH && !has_path[path]; path = nodes[path].parent) {
            if (!has_frame[nodes[path].frame])
                put_frame(&rows, keyed, nodes[path].frame, push->rows.day + DAYS_AHEAD);
            has_path[path] = has_frame[nodes[path].frame] = true;
        }
    }
    bool ok = server_insert(push->server, "frames", &rows, err);
    free(has_path);
    text_deinit(&rows);
    return ok;
}

static bool write_stacks(struct push *push, struct error *err)
{
    struct text rows = {0};
    size_t count = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < push->stacks.count; i++) {
        if (!push->is_known[i]) {
            put_stack(&rows, push->rows.keyed, push->stacks.items[i], push->rows.day + DAYS_AHEAD);
            count++;
        }
        if (rows.length >= BATCH_BYTES || i + 1 == push->stacks.count) {
            ok = server_insert(push->server, "stacks", &rows, err);
            text_clear(&rows);
        }
    }
    push->new_stacks = max_u64(push->new_stacks, count);
    text_deinit(&rows);
    return ok;
}

static bool has_all_sums(struct side_insert *insert, bool *has_all)
{
    struct single_row count;
    bool ok = select_single_row(&insert->server, insert->count_sql, "8", &count, &insert->error);
    *has_all = count.numbers[0] == (uint64_t)(insert->rows->end - insert->rows->first);
    return ok;
}

// Sums that are there are not written again, as a shard that was added since would get a copy.
// Those that are written are counted, so that no recording is marked that a pull would fail on.
static void write_sums(void *argument)
{
    struct side_insert *insert = argument;
    struct server *server = &insert->server;
    struct error *err = &insert->error;
    bool has_all;
    server->may_recover = false;
    insert->ok =
        has_all_sums(insert, &has_all) &&
        (has_all || (server_insert(server, "sums", &insert->rows->sums, err) &&
                     has_all_sums(insert, &has_all))) &&
        (has_all || server_fail_incomplete(server, "the sums that were just written", err)) &&
        (!insert->has_details || server_insert(server, "details", &insert->rows->details, err));
}

static const char *content_of(struct push *push)
{
    return part_bytes(&push->parts, &push->rows.content, sizeof push->rows.content);
}

// Frames go before their stacks, so that a stack that is known is whole.
static bool write_content(struct push *push, bool trusts_stacks, struct error *err)
{
    struct side_insert *sums = push->sums;
    const char *day = part_day(&push->parts, push->rows.day);
    sums->rows = &push->rows;
    sums->count_sql =
        STATEMENT(&push->parts, fleet_stored_sums_sql, {"day", day}, {"content", content_of(push)});
    sums->has_details = push->settings.has_all_tables;
    memcpy(sums->server.pins, push->server->pins, sizeof sums->server.pins);
    task_start(&sums->task, sums->workers, write_sums, sums);
    const char *sql = STATEMENT(&push->parts, fleet_known_stacks_sql, {"day", day});
    memset(push->is_known, 0, push->stacks.count);
    bool ok = (!trusts_stacks || server_select(push->server, sql, &push->keys,
                                               ROW_READER("k", note_known, push), err)) &&
              write_frames(push, err) && write_stacks(push, err);
    if (!ok) {
        task_abandon(&sums->task);
        return false;
    }
    task_wait(&sums->task);
    if (!sums->ok) {
        *err = sums->error;
        push->server->may_recover = sums->server.may_recover;
    }
    return sums->ok;
}

static bool avoid_forgotten(struct push *push, struct error *err)
{
    for (struct single_row found; push->settings.has_all_tables;) {
        const char *sql = STATEMENT(
            &push->parts, "SELECT count() FROM cpfleet.forgotten WHERE content = {content}",
            {"content", content_of(push)});
        if (!select_single_row(push->server, sql, "8", &found, err))
            return false;
        if (!found.numbers[0])
            break;
        if (!push_rows_rekey(&push->rows, err))
            return false;
    }
    return true;
}

static bool ask_if_stored(struct push *push, struct single_row *counts, struct error *err)
{
    struct statements *parts = &push->parts;
    const char *print = push->rows.fingerprint;
    const char *sql = STATEMENT(
        parts, fleet_stored_sql, {"half", part_bytes(parts, print, FINGERPRINT_HALF)},
        {"fingerprint", part_string(parts, print)},
        {"past_fingerprint", part_string(parts, part_format(parts, "%sg", print))},
        {"content", content_of(push)}, {"recordings", fleet_recordings_table(&push->settings)},
        {"kept_from", part_format(parts, "%" PRIu64, push->settings.kept_from)});
    return select_single_row(push->server, sql, "888", counts, err);
}

// Whoever deletes a database after its push must not lose anything by that.
static bool check_nothing_is_lost(struct push *push, const struct single_row *counts,
                                  struct error *err)
{
    const struct push_rows *rows = &push->rows;
    const char *path = rows->keyed->input.store->path;
    push->is_refused = true;
    if (rows->is_imported && !push->settings.has_all_tables)
        return FAIL(err, ERROR_INPUT, "%s: not stored, as it was imported: %s: " TABLES_ARE_OLDER,
                    path, push->server->url);
    if (counts->numbers[IS_STORED] && counts->numbers[STORED_SAMPLES] < rows->samples)
        return FAIL(err, ERROR_INPUT,
                    "%s: not stored: the server has only %" PRIu64 " of a recording's %" PRIu64
                    " samples, from a damaged copy; "
                    "push it after: cpfleet forget --fingerprint %.*s",
                    path, counts->numbers[STORED_SAMPLES], rows->samples, FINGERPRINT_HALF,
                    rows->fingerprint);
    push->is_refused = false;
    return true;
}

static bool try_push(void *context, struct error *err)
{
    struct push *push = context;
    struct push_outcome *outcome = push->outcome;
    struct single_row counts;
    if (!fleet_read_settings(push->server, &push->settings, err) || !avoid_forgotten(push, err) ||
        !ask_if_stored(push, &counts, err) || !check_nothing_is_lost(push, &counts, err))
        return false;
    outcome->lacks_details = !push->settings.has_all_tables;
    bool is_stored = counts.numbers[IS_STORED], is_same = counts.numbers[IS_SAME];
    if (is_stored && !is_same) {
        outcome->differing++;
        return true;
    }
    if ((push->is_expired = push->rows.recorded_at < push->settings.kept_from))
        return true;
    if (is_stored && !push->has_sent_mark) { // this mends what a shard has lost
        bool ok = write_content(push, false, err);
        outcome->repeated += ok;
        return ok;
    }
    if (!is_stored && !write_content(push, true, err))
        return false;
    push->has_sent_mark = true;
    if (!server_insert(push->server, "recordings", &push->rows.recording, err))
        return false;
    outcome->stored++;
    outcome->stacks += push->stacks.count;
    outcome->new_stacks += push->new_stacks;
    return true;
}

static bool push_recording(struct push *push, struct error *err)
{
    bool ok = push_rows_make(&push->rows, err) && list_stacks(push, err);
    if (ok && !server_retry(push->server, try_push, push, err)) {
        push->outcome->blames_server = !push->is_refused;
        ok = false;
    }
    push_rows_deinit(&push->rows);
    statements_deinit(&push->parts);
    tuple_table_deinit(&push->keys);
    vector_free(&push->stacks);
    free(push->is_known);
    return ok;
}

static bool push_recordings(struct server *server, struct side_insert *side,
                            const struct keyed_tree *keyed, const struct local_sums *sums,
                            bool keeps_arguments, struct push_outcome *outcome, struct error *err)
{
    static const struct sort_pair none;
    const struct sort_pair *at = sums->by_recording.count ? sums->by_recording.items : &none;
    const struct sort_pair *end = at + sums->by_recording.count;
    size_t expired = 0, count = keyed->recordings.list.count;
    for (size_t id = 1; id <= count; id++) {
        struct push push = {.server = server,
                            .sums = side,
                            .outcome = outcome,
                            .rows = {.keyed = keyed,
                                     .local = sums,
                                     .id = (int64_t)id,
                                     .keeps_arguments = keeps_arguments,
                                     .first = at},
                            .keys.width = KEY_WORDS};
        while (at < end && at->key == id)
            at++;
        push.rows.end = at;
        if (!push_recording(&push, err))
            return false;
        expired += push.is_expired;
    }
    return !expired ||
           FAIL(err, ERROR_INPUT,
                "%s: not stored, as older than --keep-days keeps: %zu of %zu recordings",
                keyed->input.store->path, expired, count);
}

// Queries would end early at some damaged pages, or never read them.
static bool check_pages(const struct store *store, struct error *err)
{
    struct rows rows = rows_start(store, "PRAGMA quick_check(1)", err);
    if (rows_next(&rows) && strcmp(rows_text(&rows, 0), "ok") != 0)
        rows.failed = !store_fail_damaged(store, "it fails SQLite's quick_check", err);
    return rows_finish(&rows);
}

bool fleet_push(struct server *server, const char *path, bool keeps_arguments,
                struct push_outcome *outcome, struct error *err)
{
    struct store store;
    struct keyed_tree keyed = {0};
    struct local_sums sums = {0};
    struct side_insert side = {0};
    *outcome = (struct push_outcome){0};
    bool ok = store_open(&store, path, err) &&
              store_require(&store, STORE_SAMPLES, "", "a push", err) && check_pages(&store, err) &&
              store_check_samples(&store, err) && keyed_tree_read(&keyed, &store, err) &&
              local_sums_count(&sums, &keyed, err) && keyed_tree_make_keys(&keyed, err) &&
              server_open(&side.server, &server->options, err) &&
              (side.workers = workers_create(2, err)) &&
              push_recordings(server, &side, &keyed, &sums, keeps_arguments, outcome, err);
    if (side.workers)
        workers_destroy(side.workers);
    server_close(&side.server);
    local_sums_deinit(&sums);
    keyed_tree_deinit(&keyed);
    store_close(&store);
    return ok;
}
