// The scan sums the items by stack and slice, in pieces. Only then are the stacks' own frames
// known, by which the pieces are summed again.
#include "query/group/slice_costs.h"

#include "base/embed.h"
#include "query/group/frame_classes.h"
#include "query/group/spelled_costs.h"
#include "store/sql_text.h"
#include "store/table_pages.h"

#include <inttypes.h>
#include <stdio.h>

EMBED_FILE(sliced_items_sql, "sql/reports/parts/sliced_items.sql");
EMBED_FILE(slice_costs_sql, "sql/reports/parts/slice_costs.sql");

struct piece {
    uint32_t tally;
    int64_t slice;
    struct cost cost;
    uint64_t waiting;
};

struct slice_row {
    int64_t slice;
    uint32_t series, class;
    struct cost cost;
    uint64_t waiting;
    const char *function; // the hottest
    uint64_t its_weight;
};

// A function's part in a row.
struct share {
    uint32_t row;
    const char *function;
    struct cost cost;
};

struct counter {
    struct slice_costs *costs;
    bool counts;           // the items at hand are the selection's
    uint32_t *own_symbols; // by path; 0 where the stack itself is to be counted
    VECTOR(struct piece) pieces;
    VECTOR(size_t) last_pieces; // by tally, less one: its latest piece's position plus one

    struct key_values functions;
    struct tuple_table share_numbers, row_numbers;
    VECTOR(struct share) shares;
};

// Items come in time order, so the tally's latest piece is the only one worth a look.
static bool add_piece(struct counter *counter, struct piece piece)
{
    if (piece.tally > counter->last_pieces.count && !vector_push(&counter->last_pieces, 0))
        return false;
    size_t *last = &counter->last_pieces.items[piece.tally - 1];
    if (*last && counter->pieces.items[*last - 1].slice == piece.slice) {
        cost_add(&counter->pieces.items[*last - 1].cost, piece.cost);
        counter->pieces.items[*last - 1].waiting += piece.waiting;
        return true;
    }
    *last = counter->pieces.count + 1;
    return vector_push(&counter->pieces, piece);
}

static bool count_item(void *context, const struct item *item, struct error *err)
{
    struct counter *counter = context;
    const struct time_slices *slices = counter->costs->slices;
    struct span span = (uint64_t)item->machine_id < slices->machine_count
                           ? slices->spans[item->machine_id]
                           : (struct span){0, -1};
    uint64_t duration = item->duration > 0 ? item->duration : 0, end = item->time + duration;
    if (item->time < 0 || item->time > span.last || end < (uint64_t)span.first + (duration > 0)) {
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
    if (!tally)
        return false;
    uint64_t step = slices->step, at = max_u64(item->time, span.first) - span.first;
    end = min_u64(end, span.last) - span.first;
    do {
        uint64_t slice = at / step, length = min_u64(end, (slice + 1) * step) - at;
        struct cost cost = {item->cost.samples, duration ? length : item->cost.period};
        if (!add_piece(counter, (struct piece){tally, (int64_t)slice,
                                               counter->counts ? cost : (struct cost){0}, length}))
            return fail_no_memory(err);
        at += length;
    } while (at < end);
    return true;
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

// Gives its number, or 0 on failure.
static uint32_t add_share(struct counter *counter, const struct piece *piece, uint32_t series,
                          uint32_t class, const struct frame *own, struct error *err)
{
    struct slice_costs *costs = counter->costs;
    struct share share = {0};
    if (!key_value_of_frame(&counter->functions,
                            stack_tree_symbol_id(&costs->stacks, own->symbol_id), NULL,
                            &share.function, err))
        return 0;
    uint64_t place[] = {piece->slice, pack_u32(series, class), word_of_text(share.function)};
    uint32_t number = tuple_number(&counter->share_numbers, place);
    if (number && number <= counter->shares.count)
        return number;
    struct slice_row row = {.slice = piece->slice, .series = series, .class = class};
    share.row = tuple_number(&counter->row_numbers, place);
    return number && share.row &&
                   (share.row <= costs->rows.count || vector_push(&costs->rows, row)) &&
                   vector_push(&counter->shares, share)
               ? number
               : fail_no_memory(err);
}

static bool sum_pieces(struct counter *counter, const uint32_t *classes, struct error *err)
{
    const struct stack_tree *stacks = &counter->costs->stacks;
    vector_each (piece, &counter->pieces) {
        const struct tally *tally = &stacks->counted.by_path.list.items[piece->tally - 1];
        uint32_t frame = stacks->counted.tree.nodes.items[tally->subject].frame;
        uint32_t number = add_share(counter, piece, tally->series, classes[frame],
                                    &stacks->frames.items[frame], err);
        if (!number)
            return false;
        struct share *share = &counter->shares.items[number - 1];
        struct slice_row *row = &counter->costs->rows.items[share->row - 1];
        cost_add(&share->cost, piece->cost);
        cost_add(&row->cost, piece->cost);
        row->waiting += piece->waiting;
    }
    return true;
}

static void find_hottest(const struct counter *counter)
{
    bool by_samples = counter->costs->selection->options.by_samples;
    vector_each (share, &counter->shares) {
        struct slice_row *row = &counter->costs->rows.items[share->row - 1];
        uint64_t weight = by_samples ? share->cost.samples : share->cost.period;
        if (share->cost.samples &&
            (!row->function || weight > row->its_weight ||
             (weight == row->its_weight && strcmp(share->function, row->function) < 0))) {
            row->function = share->function;
            row->its_weight = weight;
        }
    }
}

static bool count_rows(struct slice_costs *costs, struct error *err)
{
    const struct selection *selection = costs->selection;
    struct stack_tree *stacks = &costs->stacks;
    struct counter counter = {
        .costs = costs,
        .functions = {.selection = selection,
                      .key = key_named("function"),
                      .texts = &stacks->series.texts},
        .share_numbers.width = 3,
        .row_numbers.width = 2,
    };
    uint32_t *classes = NULL;
    bool ok = stack_tree_begin(stacks, selection, &selection->keys, err) &&
              read_own_symbols(&counter, err) && scan_items(&counter, selection, err) &&
              (!costs->waits || scan_items(&counter, costs->waits, err)) &&
              stack_tree_finish(stacks, err) &&
              (classes = classify_frames(stacks, &selection->keys, &costs->classes, err)) &&
              sum_pieces(&counter, classes, err);
    if (ok)
        find_hottest(&counter);
    free(classes);
    free(counter.own_symbols);
    vector_free(&counter.pieces);
    vector_free(&counter.last_pieces);
    key_values_deinit(&counter.functions);
    tuple_table_deinit(&counter.share_numbers);
    tuple_table_deinit(&counter.row_numbers);
    vector_free(&counter.shares);
    return ok;
}

static bool has_row(void *source, size_t row)
{
    return row < ((struct slice_costs *)source)->rows.count;
}

static void give_key(const struct slice_costs *costs, const struct slice_row *row, size_t position,
                     sqlite3_context *result)
{
    const struct key_list *keys = &costs->selection->keys;
    give_key_value(&keys->items[position],
                   classified_value(&costs->stacks, keys, row->series,
                                    tuple_at(&costs->classes, row->class), position),
                   result);
}

static void give_cell(void *source, size_t index, int column, sqlite3_context *result)
{
    enum {
        FUNCTION_COLUMN = 4
    };
    const struct slice_costs *costs = source;
    const struct slice_row *row = &costs->rows.items[index];
    uint64_t cells[FUNCTION_COLUMN] = {row->slice, row->cost.samples, row->cost.period,
                                       row->waiting};
    if (column < FUNCTION_COLUMN)
        sqlite3_result_int64(result, (int64_t)cells[column]);
    else if (column == FUNCTION_COLUMN)
        sqlite3_result_text(result, row->function, -1, SQLITE_STATIC);
    else
        give_key(costs, row, column - FUNCTION_COLUMN - 1, result);
}

static void spell_slices(const struct slice_costs *costs, struct text *sql)
{
    text_format(sql, "%s%s,\n", text_string(&costs->selection->tables),
                text_string(&costs->slices->tables));
}

bool slice_costs_count(struct slice_costs *costs, struct text *sql, struct error *err)
{
    const struct key_list *keys = &costs->selection->keys;
    spell_slices(costs, sql);
    text_append_string(sql, "slice_costs AS (SELECT * FROM temp.counted_slices)");
    text_format(&costs->columns, "slice, samples, period, waiting_ns, function%s",
                keys->count ? ", " : "");
    spell_key_names(keys, &costs->columns);
    costs->table = (struct memory_table){"counted_slices", text_string(&costs->columns), costs,
                                         has_row, give_cell};
    return count_rows(costs, err) && (!costs->columns.failed || fail_no_memory(err)) &&
           memory_table_create(&costs->selection->store, &costs->table, err);
}

void slice_costs_spell(const struct slice_costs *costs, struct text *sql)
{
    char step[24];
    snprintf(step, sizeof step, "%" PRId64, costs->slices->step);
    struct text waits = {0};
    if (costs->waits)
        text_format(&waits,
                    "\n          UNION ALL SELECT 0, * FROM (WITH RECURSIVE %s\n"
                    "              SELECT * FROM selected)",
                    text_string(&costs->waits->items));
    spell_slices(costs, sql);
    sql_expand(sql, sliced_items_sql,
               (struct sql_value[]){{"items", text_string(&costs->selection->items)},
                                    {"waits", text_string(&waits)},
                                    {"step", step},
                                    {0}});
    sql->failed |= waits.failed;
    text_deinit(&waits);
    spell_own_costs(costs->selection, ", slice, counts, is_wait", slice_costs_sql, sql);
}

void slice_costs_deinit(struct slice_costs *costs)
{
    stack_tree_deinit(&costs->stacks);
    tuple_table_deinit(&costs->classes);
    vector_free(&costs->rows);
    text_deinit(&costs->columns);
}
