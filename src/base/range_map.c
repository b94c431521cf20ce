// An AVL tree with reference-counted nodes. A change copies the shared nodes on its path first.
#include "base/range_map.h"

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

static bool insert(struct range_node **link, const struct range *range)
{
    if (*link)
        return unshare(link) &&
               insert(&(*link)->child[range->start > (*link)->range.start], range) &&
               rebalance(link);
    *link = malloc(sizeof **link);
    if (*link)
        **link = (struct range_node){.range = *range, .references = 1, .height = 1};
    return *link;
}

// Removes the range that begins at `start`.
static bool remove_at(struct range_node **link, uint64_t start)
{
    if (!*link)
        return true;
    if (!unshare(link))
        return false;
    struct range_node *node = *link;
    if (start != node->range.start)
        return remove_at(&node->child[start > node->range.start], start) && rebalance(link);
    if (!node->child[LOWER] || !node->child[HIGHER]) {
        *link = node->child[node->child[LOWER] ? LOWER : HIGHER];
        free(node);
        return true;
    }
    const struct range_node *successor = node->child[HIGHER];
    while (successor->child[LOWER])
        successor = successor->child[LOWER];
    node->range = successor->range;
    return remove_at(&node->child[HIGHER], node->range.start) && rebalance(link);
}

// Inserts the part of `whole` from `start` to `end`, unless it is empty.
static bool insert_part(struct range_map *map, struct range whole, uint64_t start, uint64_t end)
{
    struct range part = {start, end, whole.offset + (start - whole.start), whole.owner};
    return start >= end || insert(&map->root, &part);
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

bool range_map_erase(struct range_map *map, uint64_t start, uint64_t end)
{
    const struct range *next;
    while (start < end && (next = range_map_next(map, start)) && next->start < end) {
        struct range old = *next;
        if (!remove_at(&map->root, old.start) || !insert_part(map, old, old.start, start) ||
            !insert_part(map, old, end, old.end))
            return false;
    }
    return true;
}

bool range_map_overlay(struct range_map *map, struct range range)
{
    return range_map_erase(map, range.start, range.end) &&
           insert_part(map, range, range.start, range.end);
}

bool range_map_fill_gaps(struct range_map *map, struct range range)
{
    for (uint64_t at = range.start; at < range.end;) {
        const struct range *next = range_map_next(map, at);
        uint64_t gap_end = next ? min_u64(next->start, range.end) : range.end;
        uint64_t resume = next ? next->end : range.end;
        if (!insert_part(map, range, at, gap_end))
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
