// A stack is a series of words: "name;" for each caller, then "name". As no name holds a ';',
// stacks sort as their words do. So a trie of words, with siblings in order, lists the stacks in
// order, and memory does not grow with their text.
#include "query/reports/folded.h"

#include "base/containers/sort.h"
#include "base/utf8.h"
#include "query/group/profile.h"

#include <inttypes.h>
#include <string.h>

struct word {
    const char *text, *printable;
    uint32_t rank; // in sorted order; equal words share one
};

// Index 0 is the root, and so stands for none in a link.
struct trie_node {
    const char *printable;
    uint32_t parent, first_child, next_sibling;
    uint64_t weight;
};

struct folder {
    struct profile profile;
    struct word *words; // for each function, as a leaf and then as a caller
    VECTOR(struct trie_node) nodes;
    VECTOR(struct sort_pair) places; // each node's parent and rank, and its index
    struct hash_table by_place;
};

static bool make_words(struct folder *folder)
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
        word->printable = string_pool_intern(&profile->strings, text_string(&printable));
        ok = word->text && word->printable && !text.failed && !printable.failed;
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
    struct trie_node node = {.printable = word->printable, .parent = parent};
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

static bool write_lines(const struct trie_node *nodes, struct output *output, size_t *line_count,
                        struct error *err)
{
    struct text callers = {0};
    bool ok = true;
    for (uint32_t at = nodes[0].first_child; ok && at;) {
        for (; nodes[at].first_child; at = nodes[at].first_child)
            text_append_string(&callers, nodes[at].printable);
        text_append(&output->pending, callers.bytes, callers.length);
        text_format(&output->pending, "%s %" PRIu64 "\n", nodes[at].printable, nodes[at].weight);
        output->pending.failed |= callers.failed;
        ok = output_flush(output, err);
        ++*line_count;
        while (!nodes[at].next_sibling && (at = nodes[at].parent))
            callers.length -= strlen(nodes[at].printable);
        at = nodes[at].next_sibling;
    }
    text_deinit(&callers);
    return ok;
}

bool write_folded(const struct selection *selection, struct output *output, size_t *line_count,
                  struct error *err)
{
    struct folder folder = {0};
    bool ok =
        profile_load(&folder.profile, selection, err) &&
        ((make_words(&folder) && rank_words(folder.words, 2 * folder.profile.functions.count) &&
          make_trie(&folder) && link_siblings(&folder)) ||
         fail_no_memory(err)) &&
        write_lines(folder.nodes.items, output, line_count, err);
    profile_deinit(&folder.profile);
    free(folder.words);
    vector_free(&folder.nodes);
    vector_free(&folder.places);
    hash_table_deinit(&folder.by_place);
    return ok;
}
