// Each distinct stack of names with its weight: the rows of folded.sql, without its cost of
// building and sorting every stack's text.
//
// A stack is a series of words: "name;" for each caller, then "name". As no name holds a ';',
// stacks sort as their words do. So a walk of the tree that takes the nodes of one word together,
// and words in order, lists the stacks in order, and memory does not grow with their text.
#include "base/containers/memory.h"
#include "base/embed.h"
#include "base/utf8.h"
#include "query/reports/query.h"

#include <inttypes.h>

EMBED_FILE(folded_sql, "sql/reports/folded.sql");

struct word {
    const char *text, *shown;
    uint32_t rank; // in sorted order; equal words share one
};

// 0 stands for none in a link.
struct branch {
    uint32_t first_child, next_sibling;
    uint64_t weight;
};

// A node that the walk has yet to take, as a leaf or as a caller.
struct pending {
    const struct word *word;
    size_t stack_length; // of its callers' words
    uint32_t node;
};

struct folder {
    struct stack_tree stacks;
    struct word *words;      // for each symbol, as a leaf and then as a caller
    struct branch *branches; // by node
    bool *is_leaf;

    VECTOR(struct pending) pending; // the next is last
    VECTOR(uint32_t) callers;
    struct text stack; // of the row at hand; its `failed` serves for the walk
    uint64_t weight;
    struct memory_table table;
};

static bool make_words(struct folder *folder, size_t symbol, const char *name, bool for_people)
{
    struct text text = {0}, printable = {0};
    for (const char *at = name; *at; at++)
        text_append(&text, *at == ';' ? ":" : at, 1);
    bool ok = true;
    for (struct word *word = &folder->words[2 * symbol]; word < &folder->words[2 * symbol + 2];
         word++) {
        text_clear(&printable);
        text_append_printable(&printable, text_string(&text));
        word->text = string_pool_intern(&folder->stacks.series.texts, text_string(&text));
        word->shown =
            for_people ? string_pool_intern(&folder->stacks.series.texts, text_string(&printable))
                       : word->text;
        ok = ok && word->text && word->shown && !text.failed && !printable.failed;
        text_append_string(&text, ";");
    }
    text_deinit(&text);
    text_deinit(&printable);
    return ok;
}

static bool name_frames(struct folder *folder, bool for_people, struct error *err)
{
    const struct stack_tree *stacks = &folder->stacks;
    const struct store *store = &stacks->selection->store;
    struct rows names = rows_start(store, "SELECT name FROM symbols WHERE id = ?", err);
    for (size_t id = 1; !names.failed && id < stacks->frames.count; id++) {
        size_t symbol = stacks->frames.items[id].symbol_id;
        if (folder->words[2 * symbol].text)
            continue;
        sqlite3_reset(names.statement);
        sqlite3_bind_int64(names.statement, 1, (int64_t)symbol);
        bool is_made = symbol >= stacks->stored_symbols;
        if (!is_made && !rows_next(&names))
            names.failed = names.failed || !store_fail_damaged(store, "a symbol is missing", err);
        else if (!make_words(folder, symbol,
                             is_made ? stacks->made_names.items[symbol - stacks->stored_symbols]
                                     : rows_text(&names, 0),
                             for_people))
            names.failed = !fail_no_memory(err);
    }
    return rows_finish(&names);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp((*(struct word *const *)a)->text, (*(struct word *const *)b)->text);
}

static bool rank_words(struct word *words, size_t count)
{
    struct word **order = calloc(count, sizeof *order);
    size_t used = 0;
    if (!order)
        return false;
    for (size_t i = 0; i < count; i++)
        if (words[i].text)
            order[used++] = &words[i];
    qsort(order, used, sizeof *order, compare_texts);
    for (size_t i = 1; i < used; i++)
        order[i]->rank = order[i - 1]->rank + (order[i]->text != order[i - 1]->text);
    free(order);
    return true;
}

static bool prepare(struct folder *folder, bool for_people, struct error *err)
{
    const struct counted_tree *counted = &folder->stacks.counted;
    size_t word_count = 2 * stack_tree_legend(&folder->stacks).symbol_count,
           node_count = counted->tree.nodes.count;
    struct branch *branches = folder->branches = allocate_array(node_count, sizeof *branches);
    folder->is_leaf = calloc(node_count, sizeof *folder->is_leaf);
    folder->words = calloc(word_count, sizeof *folder->words);
    if (!branches || !folder->is_leaf || !folder->words)
        return fail_no_memory(err);
    for (uint32_t node = ROOT_PATH + 1; node < node_count; node++) {
        struct branch *parent = &branches[counted->tree.nodes.items[node].parent];
        branches[node].next_sibling = parent->first_child;
        parent->first_child = node;
    }
    bool by_samples = folder->stacks.selection->options.by_samples;
    vector_each (tally, &counted->by_path.list) {
        branches[tally->subject].weight += by_samples ? tally->cost.samples : tally->cost.period;
        folder->is_leaf[tally->subject] = true;
    }
    return name_frames(folder, for_people, err) &&
           (rank_words(folder->words, word_count) || fail_no_memory(err));
}

static int compare_pending(const void *a, const void *b)
{
    uint32_t left = ((const struct pending *)a)->word->rank,
             right = ((const struct pending *)b)->word->rank;
    return (left < right) - (left > right);
}

// Queues the children of all `callers`, whose word the stack ends in.
static bool queue_children(struct folder *folder)
{
    const struct stack_tree *stacks = &folder->stacks;
    size_t start = folder->pending.count;
    vector_each (caller, &folder->callers) {
        for (uint32_t node = folder->branches[*caller].first_child; node;
             node = folder->branches[node].next_sibling) {
            size_t symbol =
                stacks->frames.items[stacks->counted.tree.nodes.items[node].frame].symbol_id;
            struct pending leaf = {&folder->words[2 * symbol], folder->stack.length, node},
                           as_caller = leaf;
            as_caller.word++;
            if ((folder->is_leaf[node] && !vector_push(&folder->pending, leaf)) ||
                (folder->branches[node].first_child && !vector_push(&folder->pending, as_caller)))
                return false;
        }
    }
    if (folder->pending.count > start + 1)
        qsort(folder->pending.items + start, folder->pending.count - start, sizeof(struct pending),
              compare_pending);
    return true;
}

// Takes all the pending nodes that have the next word, and tells whether they are leaves.
static bool take_word(struct folder *folder)
{
    struct pending first = folder->pending.items[folder->pending.count - 1];
    folder->stack.length = first.stack_length;
    text_append_string(&folder->stack, first.word->shown);
    folder->callers.count = folder->weight = 0;
    for (; folder->pending.count; folder->pending.count--) {
        const struct pending *next = &folder->pending.items[folder->pending.count - 1];
        if (next->word->rank != first.word->rank || next->stack_length != first.stack_length)
            break;
        folder->weight += folder->branches[next->node].weight;
        folder->stack.failed |= !vector_push(&folder->callers, next->node);
    }
    return (first.word - folder->words) % 2 == 0;
}

// When memory runs out there is one more row, whose cells tell it.
static bool go_to_row(void *source, size_t row)
{
    struct folder *folder = source;
    if (!row) {
        text_clear(&folder->stack);
        folder->pending.count = folder->callers.count = 0;
        folder->stack.failed |=
            !vector_push(&folder->callers, ROOT_PATH) || !queue_children(folder);
    }
    while (!folder->stack.failed && folder->pending.count) {
        if (take_word(folder))
            return true;
        folder->stack.failed |= !queue_children(folder);
    }
    return folder->stack.failed;
}

static void give_cell(void *source, size_t row, int column, sqlite3_context *result)
{
    (void)row;
    const struct folder *folder = source;
    if (folder->stack.failed)
        sqlite3_result_error_nomem(result);
    else if (column == 0)
        sqlite3_result_text64(result, text_string(&folder->stack), folder->stack.length,
                              SQLITE_TRANSIENT, SQLITE_UTF8);
    else
        sqlite3_result_int64(result, (int64_t)folder->weight);
}

static void write_lines(struct rows *rows, const void *context, struct output *output)
{
    (void)context;
    while (rows_next(rows)) {
        text_append_string(&output->pending, rows_text(rows, 0));
        text_format(&output->pending, " %" PRIu64 "\n", (uint64_t)rows_integer(rows, 1));
        rows->failed = !output_flush(output, rows->err);
    }
}

static bool run(struct query *query, struct error *err)
{
    enum report_format format = query->request->format;
    if (format == FORMAT_SQL)
        return store_check_tree(query->store, err) &&
               query_define_costs(query, COSTS_OF_PATHS, err) &&
               query_print(query, folded_sql, NULL, NULL, err);
    struct folder folder = {.table = {"folded", "stack, weight", &folder, go_to_row, give_cell}};
    bool ok = stack_tree_load(&folder.stacks, query->selection, NULL, err) &&
              prepare(&folder, format == FORMAT_TEXT, err) &&
              memory_table_create(query->store, &folder.table, err) &&
              query_print(query, "SELECT stack, weight AS {weight} FROM temp.folded", write_lines,
                          NULL, err);
    stack_tree_deinit(&folder.stacks);
    free(folder.words);
    free(folder.branches);
    free(folder.is_leaf);
    vector_free(&folder.pending);
    vector_free(&folder.callers);
    text_deinit(&folder.stack);
    return ok;
}

const struct report folded_report = {
    .name = "folded",
    .summary = "stacks for FlameGraph, inferno and speedscope",
    .takes = TAKES_SELECTION | TAKES_TABLE | TAKES_HIDING | TAKES_KEYS_AS_FRAMES,
    .run = run,
};
