// Builds one b-tree, a table's or an index's, from cells that arrive in key order.
//
// Cells are encoded one after another in a buffer, and become a leaf page when the next one does
// not fit. Leaves are written in batches. Each level above holds the children that are not yet in a
// page: a page's worth and a few more, so that its last page is never left with too few. Whichever
// page ends up alone at the top overwrites the root that libsqlite3 made.
//
// Memory is one batch and a few pages for each level, whatever the size of the tree.
#pragma once

#include "base/containers/vector.h"
#include "sqlite/btree/encoding.h"
#include "sqlite/btree/page_file.h"

enum btree_kind {
    BTREE_TABLE,
    BTREE_INDEX, // on one integer column
};

struct btree_key {
    int64_t value; // only in an index
    int64_t rowid;
};

struct btree_child {
    uint32_t page;
    // What parts it from the next child. In a table, its own last key; in an index, the entry
    // between the two, which is in neither.
    struct btree_key divider;
};

struct btree_level {
    VECTOR(struct btree_child) children;
    struct btree_level *above;
};

// The cells of a page that is being put together.
struct cell_list {
    uint8_t *bytes;
    uint16_t *starts;
    size_t size, count;
};

struct btree {
    struct page_file *file;
    enum btree_kind kind;
    uint32_t root;
    size_t leaf_room; // for cells and their pointers

    struct cell_list cells;
    struct btree_key last_key;

    uint8_t *leaves; // the batch
    struct btree_key *leaf_dividers;
    size_t leaf_count;

    struct cell_list interior_cells;
    uint8_t *interior_page;
    struct btree_level parents; // of the leaves
};

enum {
    CELL_POINTER_SIZE = 2
};

// Call btree_deinit whatever the result. It also takes all zeros, and leaves them.
bool btree_init(struct btree *tree, struct page_file *file, enum btree_kind kind, uint32_t root,
                struct error *err);
void btree_deinit(struct btree *tree);

// Where to encode the next cell. There is room for the largest, and for ENCODING_SLACK.
static inline uint8_t *btree_next_cell(const struct btree *tree)
{
    return tree->cells.bytes + tree->cells.size;
}

// For btree_add_cell alone.
bool btree_start_leaf(struct btree *tree, size_t cell_size, struct error *err);

static inline void cell_list_add(struct cell_list *list, size_t cell_size)
{
    list->starts[list->count++] = (uint16_t)list->size;
    list->size += cell_size;
}

static inline bool cell_list_has_room(const struct cell_list *list, size_t cell_size, size_t room)
{
    return list->size + cell_size + (list->count + 1) * CELL_POINTER_SIZE <= room;
}

// Adds the cell that was encoded from btree_next_cell up to `end`.
static inline bool btree_add_cell(struct btree *tree, const uint8_t *end, struct btree_key key,
                                  struct error *err)
{
    size_t size = (size_t)(end - btree_next_cell(tree));
    if (UNLIKELY(!cell_list_has_room(&tree->cells, size, tree->leaf_room)) &&
        !btree_start_leaf(tree, size, err))
        return false;
    cell_list_add(&tree->cells, size);
    tree->last_key = key;
    return true;
}

// A record of the value and the rowid, after its size. It is too short ever to overflow.
static inline uint8_t *put_index_entry(uint8_t *out, struct btree_key key)
{
    uint8_t *end = put_integer(put_integer(out + 4, key.value, out + 2), key.rowid, out + 3);
    out[0] = (uint8_t)(end - out - 1);
    out[1] = 3;
    return end;
}

static inline bool btree_add_index_entry(struct btree *tree, struct btree_key key,
                                         struct error *err)
{
    return btree_add_cell(tree, put_index_entry(btree_next_cell(tree), key), key, err);
}

// Writes what is left, and the root.
bool btree_finish(struct btree *tree, struct error *err);
