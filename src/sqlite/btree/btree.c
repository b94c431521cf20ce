#include "sqlite/btree/btree.h"

enum {
    BATCH_SIZE = 128 * 1024,
    LEAF_HEADER_SIZE = 8,
    INTERIOR_HEADER_SIZE = 12,
    PAGE_NUMBER_SIZE = 4,
    MIN_CELL_SIZE = 4,
    MIN_CHILDREN = 3, // of an interior page other than the root
};

// A page's first byte.
enum {
    PAGE_INDEX = 2,
    PAGE_TABLE = 5,
    PAGE_LEAF = 8, // added to either
};

// No page holds this many cells.
static size_t cell_limit(size_t page_size)
{
    return page_size / (MIN_CELL_SIZE + CELL_POINTER_SIZE);
}

// The cell that turns out not to fit may itself be nearly a page long.
static bool cell_list_init(struct cell_list *list, size_t page_size)
{
    list->bytes = malloc(2 * page_size);
    list->starts = malloc(cell_limit(page_size) * sizeof *list->starts);
    return list->bytes && list->starts;
}

static void cell_list_deinit(struct cell_list *list)
{
    free(list->bytes);
    free(list->starts);
}

bool btree_init(struct btree *tree, struct page_file *file, enum btree_kind kind, uint32_t root,
                struct error *err)
{
    size_t page_size = file->page_size;
    *tree = (struct btree){
        .file = file,
        .kind = kind,
        .root = root,
        .leaf_room = page_size - LEAF_HEADER_SIZE,
        .leaves = malloc(BATCH_SIZE),
        .leaf_dividers = malloc(BATCH_SIZE / page_size * sizeof *tree->leaf_dividers),
        .interior_page = malloc(page_size),
    };
    return (tree->leaves && tree->leaf_dividers && tree->interior_page &&
            cell_list_init(&tree->cells, page_size) &&
            cell_list_init(&tree->interior_cells, page_size)) ||
           fail_no_memory(err);
}

static void level_deinit(struct btree_level *level)
{
    if (level->above)
        level_deinit(level->above);
    free(level->above);
    vector_free(&level->children);
}

void btree_deinit(struct btree *tree)
{
    cell_list_deinit(&tree->cells);
    cell_list_deinit(&tree->interior_cells);
    free(tree->leaves);
    free(tree->leaf_dividers);
    free(tree->interior_page);
    level_deinit(&tree->parents);
    *tree = (struct btree){0};
}

// A page is a header, pointers to its cells, a gap, and the cells. A leaf has no `last_child`.
// Empties the list.
static void lay_out_page(const struct btree *tree, struct cell_list *cells, uint32_t last_child,
                         uint8_t *page)
{
    size_t content = tree->file->page_size - cells->size;
    uint8_t *out = page;
    uint8_t type = tree->kind == BTREE_TABLE ? PAGE_TABLE : PAGE_INDEX;
    *out++ = last_child ? type : type | PAGE_LEAF;
    out = put_big_endian(out, 0, 2); // no free blocks
    out = put_big_endian(out, cells->count, 2);
    out = put_big_endian(out, content, 2);
    *out++ = 0; // no fragments
    if (last_child)
        out = put_big_endian(out, last_child, PAGE_NUMBER_SIZE);
    for (const uint16_t *start = cells->starts, *end = start + cells->count; start < end; start++)
        out = put_big_endian(out, content + *start, CELL_POINTER_SIZE);
    memset(out, 0, (size_t)(page + content - out));
    memcpy(page + content, cells->bytes, cells->size);
    cells->size = cells->count = 0;
}

// Fills `interior_page` with as many of the children as fit, and returns how many. The last of
// them takes no cell.
static size_t lay_out_interior(struct btree *tree, const struct btree_child *children, size_t count)
{
    struct cell_list *cells = &tree->interior_cells;
    const struct btree_child *child = children;
    for (; child < children + count - 1; child++) {
        uint8_t *cell = cells->bytes + cells->size;
        uint8_t *end = put_big_endian(cell, child->page, PAGE_NUMBER_SIZE);
        end = tree->kind == BTREE_TABLE ? put_varint(end, (uint64_t)child->divider.rowid)
                                        : put_index_entry(end, child->divider);
        size_t size = (size_t)(end - cell);
        if (!cell_list_has_room(cells, size, tree->file->page_size - INTERIOR_HEADER_SIZE))
            break;
        cell_list_add(cells, size);
    }
    lay_out_page(tree, cells, child->page, tree->interior_page);
    return (size_t)(child - children) + 1;
}

static bool add_child(struct btree *tree, struct btree_level *level, struct btree_child child,
                      struct error *err);

// Moves a level's first children, `most` at most, into a page that becomes a child of the next.
static bool write_interior(struct btree *tree, struct btree_level *level, size_t most,
                           struct error *err)
{
    struct btree_child *children = level->children.items;
    size_t taken = lay_out_interior(tree, children, most);
    uint64_t slot = page_file_reserve(tree->file, 1);
    struct btree_child page = {page_file_number(tree->file, slot), children[taken - 1].divider};
    level->children.count -= taken;
    memmove(children, children + taken, level->children.count * sizeof *children);

    if (!level->above && !(level->above = calloc(1, sizeof *level->above)))
        return fail_no_memory(err);
    return page_file_write(tree->file, slot, tree->interior_page, 1, err) &&
           add_child(tree, level->above, page, err);
}

static bool add_child(struct btree *tree, struct btree_level *level, struct btree_child child,
                      struct error *err)
{
    if (!vector_push(&level->children, child))
        return fail_no_memory(err);
    size_t limit = cell_limit(tree->file->page_size);
    return level->children.count < limit + MIN_CHILDREN || write_interior(tree, level, limit, err);
}

static bool write_leaves(struct btree *tree, struct error *err)
{
    size_t count = tree->leaf_count;
    tree->leaf_count = 0;
    uint64_t slot = page_file_reserve(tree->file, count);
    bool ok = page_file_write(tree->file, slot, tree->leaves, count, err);
    for (size_t i = 0; ok && i < count; i++) {
        struct btree_child leaf = {page_file_number(tree->file, slot + i), tree->leaf_dividers[i]};
        ok = add_child(tree, &tree->parents, leaf, err);
    }
    return ok;
}

static void close_leaf(struct btree *tree)
{
    lay_out_page(tree, &tree->cells, 0, tree->leaves + tree->leaf_count * tree->file->page_size);
    tree->leaf_dividers[tree->leaf_count++] = tree->last_key;
}

bool btree_start_leaf(struct btree *tree, size_t cell_size, struct error *err)
{
    const uint8_t *next = btree_next_cell(tree);
    if (tree->kind == BTREE_INDEX) // its last entry moves up, as the divider
        tree->cells.size = tree->cells.starts[--tree->cells.count];
    close_leaf(tree);
    memmove(tree->cells.bytes, next, cell_size);
    return tree->leaf_count * tree->file->page_size < BATCH_SIZE || write_leaves(tree, err);
}

static bool finish_level(struct btree *tree, struct btree_level *level, struct error *err)
{
    while (lay_out_interior(tree, level->children.items, level->children.count) <
           level->children.count)
        if (!write_interior(tree, level, level->children.count - MIN_CHILDREN, err))
            return false;
    if (!level->above)
        return page_file_replace(tree->file, tree->root, tree->interior_page, err);
    return write_interior(tree, level, level->children.count, err) &&
           finish_level(tree, level->above, err);
}

bool btree_finish(struct btree *tree, struct error *err)
{
    close_leaf(tree);
    if (tree->leaf_count == 1 && !tree->parents.children.count)
        return page_file_replace(tree->file, tree->root, tree->leaves, err);
    return write_leaves(tree, err) && finish_level(tree, &tree->parents, err);
}
