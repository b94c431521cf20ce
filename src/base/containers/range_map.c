// An AVL tree with reference-counted nodes. A change splits the tree and joins what it keeps,
// copying the shared nodes on its way. Each function takes over the references that it is given,
// also when it fails.
#include "base/containers/range_map.h"

#include <stdlib.h>

enum {
    LOWER,
    HIGHER,
};

struct range_node {
    struct range range;
    struct range_node *child[2];
    uint32_t references;
    int height;
};

static struct range_node *retain(struct range_node *node)
{
    if (node)
        node->references++;
    return node;
}

static void release(struct range_node *node)
{
    if (!node || --node->references)
        return;
    release(node->child[LOWER]);
    release(node->child[HIGHER]);
    free(node);
}

// Makes *link the only reference to its node, so that the node may be changed.
static bool unshare(struct range_node **link)
{
    struct range_node *shared = *link;
    if (shared->references == 1)
        return true;
    struct range_node *copy = malloc(sizeof *copy);
    if (!copy)
        return false;
    *copy = *shared;
    copy->references = 1;
    retain(copy->child[LOWER]);
    retain(copy->child[HIGHER]);
    shared->references--;
    *link = copy;
    return true;
}

static int height(const struct range_node *node)
{
    return node ? node->height : 0;
}

static void update_height(struct range_node *node)
{
    int lower = height(node->child[LOWER]), higher = height(node->child[HIGHER]);
    node->height = 1 + (lower > higher ? lower : higher);
}

// Lifts the child on `side` above its parent.
static bool rotate(struct range_node **link, int side)
{
    if (!unshare(link) || !unshare(&(*link)->child[side]))
        return false;
    struct range_node *parent = *link, *child = parent->child[side];
    parent->child[side] = child->child[!side];
    child->child[!side] = parent;
    update_height(parent);
    update_height(child);
    *link = child;
    return true;
}

static bool rebalance(struct range_node **link)
{
    struct range_node *node = *link;
    update_height(node);
    for (int side = LOWER; side <= HIGHER; side++) {
        const struct range_node *tall = node->child[side];
        if (!tall || tall->height < height(node->child[!side]) + 2)
            continue;
        const struct range_node *inner = tall->child[!side];
        if (inner && inner->height > height(tall->child[side]) &&
            !rotate(&node->child[side], !side))
            return false;
        return rotate(link, side);
    }
    return true;
}

// Makes *tree the union of itself, the unshared `middle` and `other`, which lies on `side` of both.
// *tree must not be much the shorter.
static bool graft(struct range_node **tree, struct range_node *middle, struct range_node *other,
                  int side)
{
    if (!*tree || (*tree)->height <= height(other) + 1) {
        middle->child[!side] = *tree;
        middle->child[side] = other;
        update_height(middle);
        *tree = middle;
        return true;
    }
    if (unshare(tree))
        return graft(&(*tree)->child[side], middle, other, side) && rebalance(tree);
    free(middle);
    release(other);
    return false;
}

static bool join(struct range_node **tree, struct range_node *middle, struct range_node *other,
                 int side)
{
    if (height(*tree) >= height(other))
        return graft(tree, middle, other, side);
    struct range_node *shorter = *tree;
    *tree = other;
    return graft(tree, middle, shorter, !side);
}

// Joins as above, with a new node for the part of `whole` from `start` to `end` in the middle.
static bool join_part(struct range_node **tree, struct range whole, uint64_t start, uint64_t end,
                      struct range_node *other, int side)
{
    struct range_node *middle = malloc(sizeof *middle);
    if (!middle) {
        release(other);
        return false;
    }
    struct range part = {start, end, whole.offset + (start - whole.start), whole.owner};
    *middle = (struct range_node){.range = part, .references = 1};
    return join(tree, middle, other, side);
}

// Parts `tree` at `address`, cutting the range that spans it. Both halves start as NULL.
static bool split(struct range_node *tree, uint64_t address, struct range_node *halves[2])
{
    if (!tree)
        return true;
    if (!unshare(&tree)) {
        release(tree);
        return false;
    }
    struct range range = tree->range;
    if (range.start < address && address < range.end) {
        halves[LOWER] = tree->child[LOWER];
        halves[HIGHER] = tree->child[HIGHER];
        free(tree);
        return join_part(&halves[LOWER], range, range.start, address, NULL, HIGHER) &&
               join_part(&halves[HIGHER], range, address, range.end, NULL, LOWER);
    }
    int side = range.start >= address ? HIGHER : LOWER;
    struct range_node *outer = tree->child[side];
    if (split(tree->child[!side], address, halves))
        return join(&halves[side], tree, outer, side);
    free(tree);
    release(outer);
    return false;
}

// Leaves in the map what lies below `start`, and gives what lies from `end` on.
static bool cut_out(struct range_map *map, uint64_t start, uint64_t end, struct range_node **higher)
{
    struct range_node *at_start[2] = {0}, *at_end[2] = {0};
    bool ok = split(map->root, start, at_start);
    map->root = at_start[LOWER];
    ok &= split(at_start[HIGHER], end, at_end);
    release(at_end[LOWER]);
    if (!ok)
        release(at_end[HIGHER]);
    *higher = at_end[HIGHER];
    return ok;
}

static bool overlay_part(struct range_map *map, struct range whole, uint64_t start, uint64_t end)
{
    struct range_node *higher;
    return start >= end || (cut_out(map, start, end, &higher) &&
                            join_part(&map->root, whole, start, end, higher, HIGHER));
}

const struct range *range_map_next(const struct range_map *map, uint64_t address)
{
    const struct range *best = NULL;
    for (const struct range_node *node = map->root; node;) {
        bool ends_after = node->range.end > address;
        if (ends_after && node->range.start <= address)
            return &node->range;
        best = ends_after ? &node->range : best;
        node = node->child[ends_after ? LOWER : HIGHER];
    }
    return best;
}

const struct range *range_map_find(const struct range_map *map, uint64_t address)
{
    const struct range *next = range_map_next(map, address);
    return next && next->start <= address ? next : NULL;
}

bool range_map_overlay(struct range_map *map, struct range range)
{
    return overlay_part(map, range, range.start, range.end);
}

bool range_map_fill_gaps(struct range_map *map, struct range range)
{
    for (uint64_t at = range.start; at < range.end;) {
        const struct range *next = range_map_next(map, at);
        uint64_t gap_end = next ? min_u64(next->start, range.end) : range.end;
        uint64_t resume = next ? next->end : range.end;
        if (!overlay_part(map, range, at, gap_end))
            return false;
        at = resume;
    }
    return true;
}

struct range_map range_map_copy(const struct range_map *map)
{
    return (struct range_map){retain(map->root)};
}

void range_map_deinit(struct range_map *map)
{
    release(map->root);
    map->root = NULL;
}
