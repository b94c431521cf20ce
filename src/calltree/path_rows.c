#include "calltree/path_rows.h"

#include "base/containers/hash.h"
#include "base/containers/memory.h"

#include <endian.h>

bool write_call_paths(struct row_sink *sink, const struct call_tree *tree,
                      const struct tree_legend *legend, struct error *err)
{
    struct row_batch rows = {.sink = sink, .table = TABLE_CALL_PATHS};
    bool ok = true;
    for (size_t id = ROOT_PATH; ok && id < tree->nodes.count; id++) {
        const struct call_node *node = &tree->nodes.items[id];
        const struct frame *frame = &legend->frames[node->frame];
        ok = ADD_ROW(&rows, err, id, node->parent, frame->symbol_id, frame->ip);
        if (ok && (frame->file || frame->inlined_into))
            ok =
                WRITE_ROW(sink, TABLE_CALL_PATH_LINES, err, integer_cell(id),
                          string_cell(frame->file), optional_integer_cell(frame->line, frame->line),
                          integer_cell(frame->inlined_into != 0));
    }
    ok = ok && row_batch_flush(&rows, err);
    row_batch_deinit(&rows);
    return ok;
}

// docs/schema.md states this algorithm, and databases of different releases must agree on it.
static uint64_t hash_path(uint64_t parent_hash, uint64_t name_hash)
{
    uint64_t words[] = {htole64(parent_hash), htole64(name_hash)};
    return hash_bytes(words, sizeof words, 0);
}

// What a node hands down to its children.
struct ancestry {
    uint64_t hash;
    uint32_t depth;
};

bool write_call_path_info(struct row_sink *sink, const struct call_tree *tree,
                          const struct tree_legend *legend, const struct tree_shape *shape,
                          struct error *err)
{
    struct ancestry *ancestries = allocate_array(tree->nodes.count, sizeof *ancestries);
    if (!ancestries)
        return fail_no_memory(err);
    struct row_batch rows = {.sink = sink, .table = TABLE_CALL_PATH_INFO};
    bool ok = true;
    for (size_t id = ROOT_PATH; ok && id < tree->nodes.count; id++) {
        const struct call_node *node = &tree->nodes.items[id];
        prefetch(&ancestries[call_tree_parent(tree, id + NODES_FETCHED_AHEAD)]);
        const struct node_shape *place = &shape->nodes[id];
        const struct ancestry *parent = &ancestries[node->parent];
        uint64_t name_hash = legend->name_hashes[place->symbol_id];
        if (id != ROOT_PATH)
            ancestries[id] =
                (struct ancestry){hash_path(parent->hash, name_hash), parent->depth + 1};
        ok = ADD_ROW(&rows, err, id, ancestries[id].depth, legend->frames[node->frame].in_kernel,
                     place->recursive, ancestries[id].hash, place->preorder, place->preorder_end);
    }
    ok = ok && row_batch_finish(&rows, err);
    row_batch_deinit(&rows);
    free(ancestries);
    return ok;
}
