// Each distinct stack of names with its weight: the rows of folded.sql, without its cost of
// building and sorting every stack's text.
//
// A stack is a series of words: "name;" for each caller, then "name". As no name holds a ';',
// stacks sort as their words do. So a trie of words, with siblings in order, lists the stacks in
// order, and memory does not grow with their text.
#include "base/containers/sort.h"
#include "base/embed.h"
#include "base/utf8.h"
#include "query/reports/query.h"

#include <inttypes.h>
#include <string.h>

EMBED_FILE(folded_sql, "sql/reports/folded.sql");

struct word {
    const char *text, *shown;
    uint32_t rank; // in sorted order; equal words share one
};

// Index 0 is the root, and so stands for none in a link.
struct trie_node {
    const char *shown;
    uint32_t parent, first_child, next_sibling;
    uint64_t weight;
};

struct folder {
    struct profile profile;
    struct word *words; // for each function, as a leaf and then as a caller
    VECTOR(struct trie_node) nodes;
    VECTOR(struct sort_pair) places; // each node's parent and rank, and its index
    struct hash_table by_place;

    uint32_t at;       // the leaf whose row is being read
    struct text stack; // its words
    struct memory_table table;
};

static bool make_words(struct folder *folder, bool for_people)
{
    struct profile *profile = &folder->profile;
    struct text text = {0}, printable = {0};
    bool ok = (folder->words = calloc(2 * profile->functions.count + 1, sizeof *folder->words));
    for (size_t i = 0; ok && i < 2 * profile->functions.count; i++) {
        text_clear(&text);
        text_clear(&printable);
        for (const char *at = profile->functions.items[i / 2].name; *at; at++)
            text_append(&text, *at == ';' ? ":" : at, 1);
        text_append_string(&text, i % 2 ? ";" : "");
        text_append_printable(&printable, text_string(&text));
        struct word *word = &folder->words[i];
        word->text = string_pool_intern(&profile->strings, text_string(&text));
        word->shown = for_people ? string_pool_intern(&profile->strings, text_string(&printable))
                                 : word->text;
        ok = word->text && word->shown && !text.failed && !printable.failed;
    }
    text_deinit(&text);
    text_deinit(&printable);
    return ok;
}

static int compare_words(const void *a, const void *b, void *context)
{
    const struct word *words = context;
    return strcmp(words[*(const uint32_t *)a].text, words[*(const uint32_t *)b].text);
}

static bool rank_words(struct word *words, size_t count)
{
    uint32_t *order = calloc(count + 1, sizeof *order);
    if (!order)
        return false;
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, compare_words, words);
    for (size_t i = 1; i < count; i++) {
        struct word *word = &words[order[i]], *previous = &words[order[i - 1]];
        word->rank = previous->rank + (word->text != previous->text);
    }
    free(order);
    return true;
}

// Finds or adds it. 0 if memory ran out.
static uint32_t child_for(struct folder *folder, uint32_t parent, const struct word *word)
{
    struct sort_pair place = {pack_u32(parent, word->rank), folder->nodes.count};
    uint64_t known = hash_table_number(&folder->by_place, place.key);
    if (known)
        return (uint32_t)known;
    struct trie_node node = {.shown = word->shown, .parent = parent};
    bool ok = vector_push(&folder->nodes, node) && vector_push(&folder->places, place) &&
              hash_table_add_number(&folder->by_place, place.key, place.value);
    return ok ? (uint32_t)place.value : 0;
}

static bool make_trie(struct folder *folder)
{
    const struct profile *profile = &folder->profile;
    uint32_t *as_caller = calloc(profile->nodes.count, sizeof *as_caller);
    bool ok = as_caller && vector_push(&folder->nodes, (struct trie_node){0});
    for (size_t i = 1; ok && i < profile->nodes.count; i++) {
        const struct profile_node *node = &profile->nodes.items[i];
        const struct word *words = &folder->words[2 * (size_t)node->function];
        if (node->self.samples) {
            uint32_t leaf = child_for(folder, as_caller[node->parent], &words[0]);
            folder->nodes.items[leaf].weight += profile_weight(profile, node->self);
            ok = leaf;
        }
        if (ok && node->total.samples != node->self.samples)
            ok = (as_caller[i] = child_for(folder, as_caller[node->parent], &words[1]));
    }
    free(as_caller);
    return ok;
}

static bool link_siblings(struct folder *folder)
{
    if (!sort_pairs(folder->places.items, folder->places.count))
        return false;
    struct trie_node *nodes = folder->nodes.items;
    for (size_t i = folder->places.count; i--;) {
        uint32_t index = (uint32_t)folder->places.items[i].value;
        struct trie_node *parent = &nodes[nodes[index].parent];
        nodes[index].next_sibling = parent->first_child;
        parent->first_child = index;
    }
    return true;
}

static bool go_to_row(void *source, size_t row)
{
    struct folder *folder = source;
    const struct trie_node *nodes = folder->nodes.items;
    uint32_t at = folder->at;
    if (!row) {
        text_clear(&folder->stack);
        at = nodes[0].first_child;
    } else {
        do
            folder->stack.length -= strlen(nodes[at].shown);
        while (!nodes[at].next_sibling && (at = nodes[at].parent));
        at = nodes[at].next_sibling;
    }
    for (folder->at = 0; at; at = nodes[at].first_child) {
        text_append_string(&folder->stack, nodes[at].shown);
        folder->at = at;
    }
    return folder->at;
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
        sqlite3_result_int64(result, (int64_t)folder->nodes.items[folder->at].weight);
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
    bool ok = profile_load(&folder.profile, query->selection, err) &&
              ((make_words(&folder, format == FORMAT_TEXT) &&
                rank_words(folder.words, 2 * folder.profile.functions.count) &&
                make_trie(&folder) && link_siblings(&folder)) ||
               fail_no_memory(err)) &&
              memory_table_create(query->store, &folder.table, err) &&
              query_print(query, "SELECT stack, weight AS {weight} FROM temp.folded", write_lines,
                          NULL, err);
    profile_deinit(&folder.profile);
    free(folder.words);
    vector_free(&folder.nodes);
    vector_free(&folder.places);
    hash_table_deinit(&folder.by_place);
    text_deinit(&folder.stack);
    return ok;
}

const struct report folded_report = {
    .name = "folded",
    .summary = "stacks for FlameGraph, inferno and speedscope",
    .takes = TAKES_SELECTION | TAKES_TABLE | TAKES_HIDING | TAKES_KEYS_AS_FRAMES,
    .run = run,
};
