#include "calltree/call_tree.h"

#include "base/containers/memory.h"

#include <string.h>

enum {
    MOST_CALL_PATHS = 2000000000, // keeps ids within 32 bits
    FEWEST_ENTRY_BITS = 10,
    FETCHED_AHEAD = 8,
    STRETCHES = 4,
};

bool call_tree_init(struct call_tree *tree, struct error *err)
{
    *tree = (struct call_tree){0};
    while (tree->nodes.count <= ROOT_PATH)
        if (!vector_push(&tree->nodes, (struct call_node){0}))
            return fail_no_memory(err);
    return true;
}

void call_tree_deinit(struct call_tree *tree)
{
    vector_free(&tree->nodes);
    vector_free(&tree->hashes);
    free(tree->entries);
}

static uint64_t extend_hash(uint64_t hash, uint32_t frame)
{
    hash = (hash + frame) * 0xbf58476d1ce4e5b9U;
    hash = (hash ^ hash >> 29) * 0x94d049bb133111ebU;
    return hash ^ hash >> 32;
}

// The high bits choose the place, so that the table is copied in order when it grows.
static size_t home_of(const struct call_tree *tree, uint64_t hash)
{
    return hash >> (64 - tree->entry_bits);
}

static size_t place_after(const struct call_tree *tree, size_t at)
{
    return (at + 1) & (((size_t)1 << tree->entry_bits) - 1);
}

static struct path_entry *free_entry(const struct call_tree *tree, uint64_t hash)
{
    size_t at = home_of(tree, hash);
    while (tree->entries[at].node)
        at = place_after(tree, at);
    return &tree->entries[at];
}

static bool has_path(const struct call_node *nodes, uint32_t node, const uint32_t *frames,
                     size_t count)
{
    for (; count && node != ROOT_PATH && nodes[node].frame == frames[count - 1]; count--)
        node = nodes[node].parent;
    return !count && node == ROOT_PATH;
}

// The first node with this hash, or 0.
static uint32_t guess_node(const struct call_tree *tree, uint64_t hash)
{
    size_t at = home_of(tree, hash);
    while (tree->entries[at].node && tree->entries[at].hash != hash)
        at = place_after(tree, at);
    return tree->entries[at].node;
}

// Each step to a parent waits for the one before, so this walks stretches of the path side by side,
// from ancestors that their hashes suggest. It is true only if the stretches join up to the path,
// but a wrong guess makes it false. Node 0, where a walk past the root stays, is its own parent.
static bool has_path_by_guess(const struct call_tree *tree, uint32_t node, const uint32_t *frames,
                              size_t count)
{
    const struct call_node *nodes = tree->nodes.items;
    size_t length = count / STRETCHES;
    if (length < 2)
        return false;
    uint32_t ends[STRETCHES] = {ROOT_PATH}, at[STRETCHES], difference = 0;
    for (size_t i = 1; i < STRETCHES; i++)
        ends[i] = at[i - 1] = guess_node(tree, tree->hashes.items[i * length - 1]);
    for (; count > STRETCHES * length; node = nodes[node].parent)
        difference |= nodes[node].frame ^ frames[--count];
    at[STRETCHES - 1] = node;
    for (size_t left = length; left--;) {
#pragma GCC unroll STRETCHES
        for (size_t i = 0; i < STRETCHES; i++) {
            difference |= nodes[at[i]].frame ^ frames[i * length + left];
            at[i] = nodes[at[i]].parent;
        }
    }
    return !difference && memcmp(at, ends, sizeof at) == 0;
}

// The entry of the first `count` frames of the path at hand, or NULL.
static struct path_entry *find_entry(const struct call_tree *tree, const uint32_t *frames,
                                     size_t count)
{
    uint64_t hash = tree->hashes.items[count - 1];
    for (size_t at = home_of(tree, hash); tree->entries[at].node; at = place_after(tree, at))
        if (tree->entries[at].hash == hash &&
            (has_path_by_guess(tree, tree->entries[at].node, frames, count) ||
             has_path(tree->nodes.items, tree->entries[at].node, frames, count)))
            return &tree->entries[at];
    return NULL;
}

static bool make_room(struct call_tree *tree, size_t node_count)
{
    struct path_entry *old = tree->entries;
    size_t old_count = old ? (size_t)1 << tree->entry_bits : 0;
    if (4 * node_count > 3 * old_count) {
        unsigned bits = FEWEST_ENTRY_BITS;
        while (4 * node_count > (size_t)3 << bits)
            bits++;
        struct path_entry *grown = allocate_array((size_t)1 << bits, sizeof *grown);
        if (!grown)
            return false;
        tree->entries = grown;
        tree->entry_bits = bits;
        for (size_t i = 0; i < old_count; i++)
            if (old[i].node)
                *free_entry(tree, old[i].hash) = old[i];
        free(old);
    }
    return vector_reserve(&tree->nodes, node_count);
}

static bool may_grow(const struct call_tree *tree, size_t frame_count, struct error *err)
{
    return tree->nodes.count + frame_count <= MOST_CALL_PATHS ||
           FAIL(err, ERROR_INPUT, "more than %d call paths; try --max-stack", MOST_CALL_PATHS);
}

uint32_t call_tree_append(struct call_tree *tree, uint32_t parent, uint32_t frame,
                          struct error *err)
{
    if (!may_grow(tree, 1, err))
        return 0;
    if (!vector_push(&tree->nodes, (struct call_node){parent, frame}))
        return fail_no_memory(err);
    return (uint32_t)tree->nodes.count - 1;
}

static bool prepare(struct call_tree *tree, size_t frame_count, struct error *err)
{
    if (!may_grow(tree, frame_count, err))
        return false;
    return (vector_reserve(&tree->hashes, frame_count) &&
            make_room(tree, tree->nodes.count + frame_count)) ||
           fail_no_memory(err);
}

struct path_entry *call_tree_add(struct call_tree *tree, const uint32_t *frames, size_t count,
                                 struct error *err)
{
    if (!prepare(tree, count, err))
        return NULL;
    uint64_t *hashes = tree->hashes.items, hash = 0;
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash = extend_hash(hash, frames[i]);
        if (i + FETCHED_AHEAD >= count)
            prefetch(&tree->entries[home_of(tree, hash)]);
    }

    size_t known = count;
    struct path_entry *entry = NULL;
    for (; known && !(entry = find_entry(tree, frames, known)); known--)
        if (known > FETCHED_AHEAD)
            prefetch(&tree->entries[home_of(tree, hashes[known - 1 - FETCHED_AHEAD])]);
    for (; known < count; known++) {
        uint32_t parent = known ? entry->node : ROOT_PATH;
        entry = free_entry(tree, hashes[known]);
        *entry = (struct path_entry){.hash = hashes[known], .node = (uint32_t)tree->nodes.count};
        tree->nodes.items[tree->nodes.count++] = (struct call_node){parent, frames[known]};
    }
    return entry;
}
