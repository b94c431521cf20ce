#include "cpstack/reached_tree.h"

#include "base/containers/tuple_table.h"

struct builder {
    struct reached_tree *reached;
    const struct snapshot *snapshot;
    uint64_t *is_reached; // a bit for each path
    uint32_t *node_of;    // by path; only the entries of those are written
    struct tuple_table
        siblings; // numbers the nodes, from the root's first child, if it has a width
    struct hash_table outermost; // each symbol's first node under the root
};

static void mark_reached(struct builder *builder)
{
    vector_each (tally, &builder->reached->counted.by_path.list) {
        uint32_t path =
            tally->subject < snapshot_path_count(builder->snapshot) ? tally->subject : 0;
        for (; path > ROOT_PATH && !(builder->is_reached[path / 64] >> path % 64 & 1);
             path = snapshot_parent(builder->snapshot, path))
            builder->is_reached[path / 64] |= 1ULL << path % 64;
    }
}

static uint32_t first_copy(const struct snapshot *snapshot, uint32_t symbol)
{
    return snapshot->copies ? snapshot->copies[symbol].first : symbol;
}

// These give a node, or 0 if memory ran out.
static uint32_t add_node(struct builder *builder, struct call_node node, uint32_t path)
{
    struct reached_tree *reached = builder->reached;
    size_t id = reached->paths.count;
    bool ok = vector_push(&reached->counted.tree.nodes, node) && vector_push(&reached->paths, path);
    if (ok && node.parent == ROOT_PATH && !hash_table_find(&builder->outermost, node.frame))
        ok = hash_table_add_number(&builder->outermost, node.frame, id);
    return ok ? (uint32_t)id : 0;
}

static uint32_t place_path(struct builder *builder, uint32_t path)
{
    const struct snapshot *snapshot = builder->snapshot;
    struct call_node node = {builder->node_of[snapshot_parent(snapshot, path)],
                             first_copy(snapshot, snapshot_symbol(snapshot, path))};
    if (!builder->siblings.width)
        return add_node(builder, node, path);
    struct source_place place =
        snapshot->places ? snapshot->places[path] : (struct source_place){0};
    uint32_t number =
        tuple_number(&builder->siblings, (uint64_t[]){pack_u32(node.parent, node.frame),
                                                      (uintptr_t)place.file, place.line});
    if (!number)
        return 0;
    return ROOT_PATH + number < builder->reached->paths.count ? ROOT_PATH + number
                                                              : add_node(builder, node, path);
}

static uint32_t place_subject(struct builder *builder, uint32_t subject)
{
    const struct snapshot *snapshot = builder->snapshot;
    uint32_t path_count = (uint32_t)snapshot_path_count(snapshot);
    if (subject > ROOT_PATH && subject < path_count)
        return builder->node_of[subject];
    uint32_t symbol = subject >= path_count ? first_copy(snapshot, subject - path_count)
                                            : (uint32_t)snapshot->symbols.count +
                                                  (subject ? LISTED_HIDDEN : LISTED_NO_STACK);
    uint32_t node = (uint32_t)hash_table_number(&builder->outermost, symbol);
    return node ? node : add_node(builder, (struct call_node){ROOT_PATH, symbol}, 0);
}

static bool build(struct builder *builder, size_t word_count)
{
    mark_reached(builder);
    builder->node_of[ROOT_PATH] = ROOT_PATH;
    for (size_t word = 0; word < word_count; word++) {
        for (uint64_t bits = builder->is_reached[word]; bits; bits &= bits - 1) {
            uint32_t path = (uint32_t)(word * 64 + __builtin_ctzll(bits));
            if (!(builder->node_of[path] = place_path(builder, path)))
                return false;
        }
    }
    vector_each (tally, &builder->reached->counted.by_path.list)
        if (!(tally->subject = place_subject(builder, tally->subject)))
            return false;
    return true;
}

bool reached_tree_build(struct reached_tree *reached, const struct snapshot *snapshot,
                        const void *profile, size_t size, bool joins_copies, struct error *err)
{
    size_t path_count = snapshot_path_count(snapshot), word_count = path_count / 64 + 1;
    if (!counted_tree_init(&reached->counted, err) ||
        !weights_unpack(profile, size, snapshot->fingerprint, path_count + snapshot->symbols.count,
                        &reached->counted.by_path, &reached->scale, err))
        return false;
    struct builder builder = {.reached = reached,
                              .snapshot = snapshot,
                              .is_reached = calloc(word_count, sizeof(uint64_t)),
                              .node_of = malloc(path_count * sizeof(uint32_t)),
                              .siblings.width = joins_copies && snapshot->copies ? 3 : 0};
    bool ok = builder.is_reached && builder.node_of && vector_push(&reached->paths, 0) &&
              vector_push(&reached->paths, ROOT_PATH) && build(&builder, word_count);
    free(builder.is_reached);
    free(builder.node_of);
    tuple_table_deinit(&builder.siblings);
    hash_table_deinit(&builder.outermost);
    return ok || fail_no_memory(err);
}

void reached_tree_deinit(struct reached_tree *reached)
{
    counted_tree_deinit(&reached->counted);
    vector_free(&reached->paths);
}
