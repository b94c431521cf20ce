#include "query/group/tracks.h"

#include "base/embed.h"
#include "query/select/rest.h"
#include "query/select/weighing.h"
#include "store/sql_text.h"

EMBED_FILE(describe_threads_sql, "sql/reports/parts/describe_threads.sql");
EMBED_FILE(tracepoint_items_sql, "sql/reports/parts/tracepoint_items.sql");

// The last two are a `struct track_entry`'s period or sample, and its name.
#define SELECT_ENTRIES "SELECT thread_id, call_path_id, symbol_id, time, "

enum {
    UNTIMED_STEP = 1000000,
};

struct loader {
    struct tracks *tracks;
    const struct selection *selection;
    struct stack_tree stacks;
    struct error *err;
};

// NULL for an empty one, and on failure.
static const char *keep_text(struct tracks *tracks, struct rows *row, int column)
{
    const char *text = rows_text(row, column);
    const char *kept = *text ? string_pool_intern(&tracks->names, text) : NULL;
    if (*text && !kept)
        row->failed = !fail_no_memory(row->err);
    return kept;
}

static bool load_threads(struct loader *loader, const struct selection *timed)
{
    struct tracks *tracks = loader->tracks;
    if (!store_id_bound(&timed->store, "threads", &tracks->thread_count, loader->err))
        return false;
    if (!(tracks->threads = calloc(tracks->thread_count, sizeof *tracks->threads)))
        return fail_no_memory(loader->err);
    struct text sql = {0};
    sql_expand(&sql, describe_threads_sql, (struct sql_value[]){{"title", RECORDING_TITLE}, {0}});
    struct rows rows = rows_start(&timed->store, sql_string(&sql), loader->err);
    text_deinit(&sql);
    while (rows_next(&rows)) {
        uint64_t id = rows_integer(&rows, 0);
        if (id < tracks->thread_count)
            tracks->threads[id] = (struct track_thread){
                .pid = rows_integer(&rows, 1),
                .tid = rows_integer(&rows, 2),
                .pid_repeat = rows_integer(&rows, 3),
                .tid_repeat = rows_integer(&rows, 4),
                .name = keep_text(tracks, &rows, 5),
                .process = keep_text(tracks, &rows, 6),
                .origin = rows_integer(&rows, 7),
            };
    }
    return rows_finish(&rows);
}

// Until the stacks are finished, an entry's node is the number of its tally.
static bool add_entry(struct loader *loader, struct track_entries *entries, struct rows *row)
{
    struct tracks *tracks = loader->tracks;
    bool is_item = entries == &tracks->items;
    uint64_t thread = rows_integer(row, 0), time = rows_integer(row, 3);
    if (thread >= tracks->thread_count)
        return store_fail_damaged(row->store, "a thread is missing", loader->err);
    bool has_time = (int64_t)time >= 0;
    if (!has_time && !is_item)
        return true;
    struct track_entry entry = {
        .thread = (uint32_t)thread,
        .time = (int64_t)(has_time ? time - (uint64_t)tracks->threads[thread].origin
                                   : tracks->untimed++ * UNTIMED_STEP),
        .period = rows_integer(row, 4),
        .name = keep_text(tracks, row, 5),
    };
    struct item item = {.path = rows_integer(row, 1), .cost.samples = 1};
    if (!item.path)
        item.symbol_id = rows_integer(row, 2);
    if ((item.path || is_item || entries == &tracks->tracepoints) &&
        !(entry.node = stack_tree_count(&loader->stacks, &item, loader->err)))
        return false;
    return !row->failed && (vector_push(&entries->list, entry) || fail_no_memory(loader->err));
}

static bool load_entries(struct loader *loader, struct track_entries *entries,
                         const struct text *tables, const char *query)
{
    struct rows rows = selection_rows(loader->selection, text_string(tables),
                                      tables->failed ? NULL : query, loader->err);
    while (rows_next(&rows))
        rows.failed = !add_entry(loader, entries, &rows);
    return rows_finish(&rows);
}

static bool load_tracepoints(struct loader *loader)
{
    const struct selection *selection = loader->selection;
    struct text tables = {0};
    text_format(&tables, "%s%s,\n", text_string(&selection->tables), tracepoint_items_sql);
    append_filtered(selection, "selected", false, &tables);
    bool ok = load_entries(loader, &loader->tracks->tracepoints, &tables,
                           SELECT_ENTRIES "id, (SELECT name FROM selected_events "
                                          "WHERE id = evsel_id) FROM selected");
    text_deinit(&tables);
    return ok;
}

static bool load_spans(struct loader *loader)
{
    struct selection spans = {0};
    bool ok = selection_borrow_for_spans(&spans, loader->selection, loader->err) &&
              load_entries(loader, &loader->tracks->spans, &spans.items,
                           SELECT_ENTRIES "period, name FROM selected");
    text_deinit(&spans.items);
    return ok;
}

static bool load_all_entries(struct loader *loader)
{
    static const char query[] = SELECT_ENTRIES "period, state FROM selected";
    const struct selection *selection = loader->selection;
    struct selection waits = {0};
    bool has_waits = weighs_time(selection) || selection->store.has.waits;
    bool ok = selection_check_samples(selection, loader->err) &&
              (!has_waits || selection_borrow_for_waits(&waits, selection, loader->err)) &&
              load_threads(loader, has_waits ? &waits : selection) &&
              load_entries(loader, &loader->tracks->items, &selection->items, query) &&
              (!has_waits || load_entries(loader, &loader->tracks->waits, &waits.items, query)) &&
              (!selection->store.has.spans || load_spans(loader)) && load_tracepoints(loader);
    text_deinit(&waits.items);
    return ok;
}

static int compare_entries(const void *left, const void *right)
{
    const struct track_entry *a = left, *b = right;
    if (a->thread != b->thread)
        return a->thread < b->thread ? -1 : 1;
    return (a->time > b->time) - (a->time < b->time);
}

static void finish_entries(const struct stack_tree *stacks, struct track_entries *entries)
{
    vector_each (entry, &entries->list)
        if (entry->node)
            entry->node = stacks->counted.by_path.list.items[entry->node - 1].subject - ROOT_PATH;
    if (entries->list.count)
        qsort(entries->list.items, entries->list.count, sizeof(struct track_entry),
              compare_entries);
}

static bool load_codes(struct loader *loader)
{
    const struct stack_tree *stacks = &loader->stacks;
    size_t count = loader->tracks->profile.nodes.count;
    enum code_kind *codes = loader->tracks->codes = calloc(count, sizeof *codes);
    uint8_t *by_symbol = calloc(stack_tree_legend(stacks).symbol_count, 1);
    if (!codes || !by_symbol) {
        free(by_symbol);
        return fail_no_memory(loader->err);
    }
    struct rows rows = rows_start(&loader->selection->store,
                                  "SELECT symbol_id, code FROM symbol_facts "
                                  "WHERE code NOT NULL AND symbol_id > 0",
                                  loader->err);
    while (rows_next(&rows)) {
        uint64_t symbol = rows_integer(&rows, 0);
        const char *code = rows_text(&rows, 1);
        if (symbol < stacks->stored_symbols)
            by_symbol[symbol] = !strcmp(code, "kernel") ? CODE_KERNEL
                                : !strcmp(code, "jit")  ? CODE_JIT
                                                        : CODE_USER;
    }
    for (size_t node = 1; node < count; node++) {
        const struct frame *frame =
            &stacks->frames.items[stacks->counted.tree.nodes.items[ROOT_PATH + node].frame];
        codes[node] = frame->in_kernel ? CODE_KERNEL : by_symbol[frame->symbol_id];
    }
    free(by_symbol);
    return rows_finish(&rows);
}

bool tracks_load(struct tracks *tracks, const struct selection *selection, struct error *err)
{
    struct loader loader = {.tracks = tracks, .selection = selection, .err = err};
    bool ok = stack_tree_begin(&loader.stacks, selection, NULL, err) && load_all_entries(&loader) &&
              stack_tree_finish(&loader.stacks, err) &&
              profile_from_stacks(&tracks->profile, &loader.stacks, err) && load_codes(&loader);
    if (ok) {
        finish_entries(&loader.stacks, &tracks->items);
        finish_entries(&loader.stacks, &tracks->waits);
        finish_entries(&loader.stacks, &tracks->spans);
        finish_entries(&loader.stacks, &tracks->tracepoints);
    }
    stack_tree_deinit(&loader.stacks);
    return ok;
}

void tracks_deinit(struct tracks *tracks)
{
    profile_deinit(&tracks->profile);
    free(tracks->codes);
    vector_free(&tracks->items.list);
    vector_free(&tracks->waits.list);
    vector_free(&tracks->spans.list);
    vector_free(&tracks->tracepoints.list);
    free(tracks->threads);
    string_pool_deinit(&tracks->names);
}
