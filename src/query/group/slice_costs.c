// The scan sums the items by stack, in pieces that each cover a run of slices: a wait makes at most
// three, however long it is. Only then are the stacks' own frames known, by which the pieces are
// sorted. A sweep over each function's then adds it to each of its slices once.
#include "query/group/slice_costs.h"

#include "base/embed.h"
#include "query/group/frame_classes.h"
#include "query/group/sql_costs.h"
#include "store/sql_text.h"
#include "store/table_pages.h"

#include <inttypes.h>
#include <stdio.h>

EMBED_FILE(sliced_items_sql, "sql/reports/parts/sliced_items.sql");
EMBED_FILE(slice_costs_sql, "sql/reports/parts/slice_costs.sql");

// What each slice of a run gets.
struct amount {
    struct cost cost;
    uint64_t waiting, running;
};

struct piece {
    uint32_t tally;
    uint64_t first, count;
    struct amount amount;
};

// How a function's amount changes as a slice begins. A fall wraps round.
struct change {
    uint32_t share; // a series, a class and a function
    uint64_t slice;
    struct amount amount;
};

struct slice_row {
    struct amount amount;
    const char *function; // the hottest
    uint64_t its_weight;
};

struct counter {
    struct slice_costs *costs;
    bool counts;           // the items at hand are the selection's
    uint32_t *own_symbols; // by path; 0 where the stack itself is to be counted
    bool *is_idle;         // by thread
    size_t thread_count;
    VECTOR(struct piece) pieces;
    VECTOR(size_t) last_pieces; // by tally, less one: its latest piece's position plus one

    struct key_values functions;
    struct tuple_table classes; // of frames: a value for each key, or NULL if that is an item's
    struct tuple_table shares, change_numbers, row_numbers;
    VECTOR(struct change) changes;
    VECTOR(struct slice_row) rows; // by the number of their series, class and slice, less one
};

static void add_amount(struct amount *sum, const struct amount *amount, uint64_t times)
{
    cost_add(&sum->cost, (struct cost){amount->cost.samples * times, amount->cost.period * times});
    sum->waiting += amount->waiting * times;
    sum->running += amount->running * times;
}

// Items come in time order, so the tally's latest piece is the only one worth a look.
static bool add_piece(struct counter *counter, struct piece piece)
{
    if (piece.tally > counter->last_pieces.count && !vector_push(&counter->last_pieces, 0))
        return false;
    size_t *last = &counter->last_pieces.items[piece.tally - 1];
    struct piece *latest = *last ? &counter->pieces.items[*last - 1] : NULL;
    if (latest && latest->first == piece.first && latest->count == piece.count) {
        add_amount(&latest->amount, &piece.amount, 1);
        return true;
    }
    *last = counter->pieces.count + 1;
    return vector_push(&counter->pieces, piece);
}

static bool count_item(void *context, const struct item *item, struct error *err)
{
    struct counter *counter = context;
    uint64_t start, length;
    if (!time_slices_place(counter->costs->slices, item, &start, &length)) {
        counter->costs->untimed += counter->counts;
        return true;
    }
    struct stack_tree *stacks = &counter->costs->stacks;
    struct item own = *item;
    if (item->path < stacks->path_count && counter->own_symbols[item->path]) {
        own.symbol_id = counter->own_symbols[item->path];
        own.path = 0;
    }
    uint32_t tally = stack_tree_count(stacks, &own, err);
    bool ran = counter->counts && !item->duration &&
               (uint64_t)item->thread_id < counter->thread_count &&
               !counter->is_idle[item->thread_id];
    uint64_t running = !ran ? 0 : counter->costs->runs_by_period ? item->cost.period : 1;
    struct slice_run runs[3];
    size_t count = cut_into_slices(start, length, counter->costs->slices->step, runs);
    for (const struct slice_run *run = runs; tally && run < runs + count; run++) {
        struct cost cost = {item->cost.samples,
                            item->duration > 0 ? run->length : item->cost.period};
        struct amount amount = {counter->counts ? cost : (struct cost){0}, run->length, running};
        if (!add_piece(counter, (struct piece){tally, run->first, run->count, amount}))
            return fail_no_memory(err);
    }
    return tally;
}

static bool keep_own_symbol(void *context, int64_t path, const int64_t *cells, struct error *err)
{
    (void)err;
    struct counter *counter = context;
    if ((uint64_t)path < counter->costs->stacks.path_count &&
        (uint64_t)cells[0] < counter->costs->stacks.stored_symbols)
        counter->own_symbols[path] = (uint32_t)cells[0];
    return true;
}

// Where the leaf's symbol tells all that is asked, it stands for the stack: there are far fewer.
static bool read_own_symbols(struct counter *counter, struct error *err)
{
    const struct selection *selection = counter->costs->selection;
    int64_t last_read;
    if (!(counter->own_symbols = calloc(counter->costs->stacks.path_count, sizeof(uint32_t))))
        return fail_no_memory(err);
    return selection_hides_frames(selection) || keys_find(&selection->keys, "file") >= 0 ||
           table_pages_read(&selection->store, "call_paths", (const char *[]){"symbol_id", NULL},
                            keep_own_symbol, counter, &last_read, err);
}

static void prefetch_symbols(void *context, const struct item *items, size_t count)
{
    const struct counter *counter = context;
    for (size_t i = 0; i < count; i++)
        if (items[i].path < counter->costs->stacks.path_count)
            __builtin_prefetch(&counter->own_symbols[items[i].path]);
}

static bool scan_items(struct counter *counter, const struct selection *selection,
                       struct error *err)
{
    counter->costs->stacks.series.prefetch = prefetch_symbols;
    counter->counts = selection == counter->costs->selection;
    return series_scan(&counter->costs->stacks.series, selection, true, count_item, counter, err);
}

// NULL if memory ran out.
static struct slice_row *find_row(struct counter *counter, uint32_t share, uint64_t slice)
{
    const uint64_t *whose = tuple_at(&counter->shares, share);
    uint32_t number = tuple_number(&counter->row_numbers, (uint64_t[]){whose[0], whose[1], slice});
    return number && (number <= counter->rows.count ||
                      vector_push(&counter->rows, (struct slice_row){0}))
               ? &counter->rows.items[number - 1]
               : NULL;
}

static bool add_change(struct counter *counter, uint32_t share, uint64_t slice,
                       const struct amount *amount, uint64_t times)
{
    uint32_t number = tuple_number(&counter->change_numbers, (uint64_t[]){share, slice});
    if (!number ||
        (number > counter->changes.count &&
         !vector_push(&counter->changes, (struct change){.share = share, .slice = slice})))
        return false;
    add_amount(&counter->changes.items[number - 1].amount, amount, times);
    return true;
}

static bool list_changes(struct counter *counter, const uint32_t *classes, struct error *err)
{
    const struct stack_tree *stacks = &counter->costs->stacks;
    vector_each (piece, &counter->pieces) {
        const struct tally *tally = &stacks->counted.by_path.list.items[piece->tally - 1];
        uint32_t frame = stacks->counted.tree.nodes.items[tally->subject].frame;
        int64_t symbol_id = stack_tree_symbol_id(stacks, stacks->frames.items[frame].symbol_id);
        const char *function = NULL; // of the waits that are only shown beside
        if (piece->amount.cost.samples &&
            !key_value_of_frame(&counter->functions, symbol_id, NULL, &function, err))
            return false;
        uint32_t share = tuple_number(
            &counter->shares, (uint64_t[]){tally->series, classes[frame], word_of_text(function)});
        if (!share || !add_change(counter, share, piece->first, &piece->amount, 1) ||
            !add_change(counter, share, piece->first + piece->count, &piece->amount, UINT64_MAX))
            return fail_no_memory(err);
        // A wait of no length makes its row too.
        if (!function && !piece->amount.waiting && !find_row(counter, share, piece->first))
            return fail_no_memory(err);
    }
    return true;
}

static int compare_changes(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    if (a->share != b->share)
        return a->share < b->share ? -1 : 1;
    return (a->slice > b->slice) - (a->slice < b->slice);
}

static bool add_to_row(struct counter *counter, uint32_t share, uint64_t slice,
                       const struct amount *amount)
{
    struct slice_row *row = find_row(counter, share, slice);
    if (!row)
        return false;
    add_amount(&row->amount, amount, 1);
    const char *function = text_of_word(tuple_at(&counter->shares, share)[2]);
    uint64_t weight =
        counter->costs->selection->options.by_samples ? amount->cost.samples : amount->cost.period;
    if (function && (!row->function || weight > row->its_weight ||
                     (weight == row->its_weight && strcmp(function, row->function) < 0))) {
        row->function = function;
        row->its_weight = weight;
    }
    return true;
}

// A share's last change brings it back to nothing.
static bool sweep_changes(struct counter *counter, struct error *err)
{
    if (counter->changes.count)
        qsort(counter->changes.items, counter->changes.count, sizeof(struct change),
              compare_changes);
    struct amount now = {0};
    vector_each (change, &counter->changes) {
        add_amount(&now, &change->amount, 1);
        for (uint64_t slice = change->slice;
             (now.cost.samples || now.waiting) && slice < change[1].slice; slice++)
            if (!add_to_row(counter, change->share, slice, &now))
                return fail_no_memory(err);
    }
    return true;
}

static bool fill_table(const struct counter *counter, struct error *err)
{
    struct slice_costs *costs = counter->costs;
    const struct key_list *keys = &costs->selection->keys;
    for (uint32_t number = 1; number <= counter->rows.count; number++) {
        const struct slice_row *row = &counter->rows.items[number - 1];
        const uint64_t *place = tuple_at(&counter->row_numbers, number);
        if (!WORD_TABLE_ADD(&costs->table, err, place[2], row->amount.cost.samples,
                            row->amount.cost.period, row->amount.waiting, row->amount.running,
                            word_of_text(row->function)) ||
            !add_key_words(&costs->table, &costs->stacks, keys, (uint32_t)place[0],
                           tuple_at(&counter->classes, (uint32_t)place[1]), err))
            return false;
    }
    return create_keyed_table(&costs->table, &costs->stacks, keys, "counted_slices",
                              "slice, samples, period, waiting_ns, running, function TEXT", err);
}

static void append_slices(const struct slice_costs *costs, struct text *sql)
{
    text_format(sql, "%s%s,\n", text_string(&costs->selection->tables),
                text_string(&costs->slices->tables));
}

bool slice_costs_count(struct slice_costs *costs, struct text *sql, struct error *err)
{
    append_slices(costs, sql);
    text_append_string(sql, "slice_costs AS (SELECT * FROM temp.counted_slices)");
    const struct selection *selection = costs->selection;
    struct stack_tree *stacks = &costs->stacks;
    struct counter counter = {
        .costs = costs,
        .functions = {.selection = selection,
                      .key = key_named("function"),
                      .texts = &stacks->series.texts},
        .shares.width = 3,
        .change_numbers.width = 2,
        .row_numbers.width = 3,
    };
    uint32_t *classes = NULL;
    bool ok =
        stack_tree_begin(stacks, selection, &selection->keys, err) &&
        (counter.is_idle = store_idle_threads(&selection->store, &counter.thread_count, err)) &&
        read_own_symbols(&counter, err) && scan_items(&counter, selection, err) &&
        (!costs->waits || scan_items(&counter, costs->waits, err)) &&
        stack_tree_finish(stacks, err) &&
        (classes = classify_frames(stacks, &selection->keys, &counter.classes, err)) &&
        list_changes(&counter, classes, err);
    free(classes);
    free(counter.own_symbols);
    free(counter.is_idle);
    vector_free(&counter.pieces);
    vector_free(&counter.last_pieces);
    key_values_deinit(&counter.functions);
    tuple_table_deinit(&counter.change_numbers);
    ok = ok && sweep_changes(&counter, err) && fill_table(&counter, err);
    tuple_table_deinit(&counter.classes);
    tuple_table_deinit(&counter.shares);
    tuple_table_deinit(&counter.row_numbers);
    vector_free(&counter.changes);
    vector_free(&counter.rows);
    return ok;
}

void slice_costs_in_sql(const struct slice_costs *costs, struct text *sql)
{
    char step[24];
    snprintf(step, sizeof step, "%" PRId64, costs->slices->step);
    struct text waits = {0}, fields = {0};
    for (enum item_field field = 0; field < ITEM_FIELD_COUNT; field++)
        if (field != ITEM_PERIOD)
            text_format(&fields, "%s%s", field ? ", " : "", item_columns[field].name);
    if (costs->waits)
        text_format(&waits,
                    "\n          UNION ALL SELECT 0, * FROM (WITH RECURSIVE %s\n"
                    "              SELECT period, %s FROM selected)",
                    text_string(&costs->waits->items), text_string(&fields));
    append_slices(costs, sql);
    sql_expand(sql, sliced_items_sql,
               (struct sql_value[]){{"items", text_string(&costs->selection->items)},
                                    {"waits", text_string(&waits)},
                                    {"fields", text_string(&fields)},
                                    {"step", step},
                                    {"idle", IDLE_THREADS},
                                    {0}});
    sql->failed |= waits.failed || fields.failed;
    text_deinit(&waits);
    text_deinit(&fields);
    struct text own = {0};
    sql_expand(
        &own, slice_costs_sql,
        (struct sql_value[]){{"running", costs->runs_by_period ? "period" : "samples"}, {0}});
    sql->failed |= own.failed;
    sql_costs_of_own_frames(costs->selection, ", slice, counts, is_wait, runs", text_string(&own),
                            sql);
    text_deinit(&own);
}

void slice_costs_deinit(struct slice_costs *costs)
{
    stack_tree_deinit(&costs->stacks);
    word_table_deinit(&costs->table);
}
