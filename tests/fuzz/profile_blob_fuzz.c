// Any bytes as a profile, under a checksum that is right. What is listed must add up.
#include "base/containers/hash.h"
#include "cpstack/listing.h"

#include <endian.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static uint64_t sum_of_selves(struct listing *listing)
{
    uint64_t sum = 0;
    vector_each (row, &listing->rows) {
        if (row->self > row->total || row->total > INT64_MAX)
            abort();
        sum += row->self;
    }
    vector_free(&listing->rows);
    return sum;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct call_node nodes[] = {{0, 0}, {0, 0}, {1, 1}, {2, 2}, {2, 3}, {3, 1}, {4, 1}, {1, 0}};
    struct jit_copy copies[] = {{0, false}, {1, false}, {2, true}, {2, false}};
    struct snapshot snapshot = {.tree.nodes = {nodes, COUNT_OF(nodes), COUNT_OF(nodes)},
                                .symbols.count = COUNT_OF(copies),
                                .copies = copies};
    uint64_t checksum = htole64(hash_bytes(bytes, size, snapshot.fingerprint));
    struct text blob = {0};
    text_append_string(&blob, "cpstack1");
    text_append(&blob, &checksum, sizeof checksum);
    text_append(&blob, bytes, size);

    struct listing top = {.snapshot = &snapshot}, tree = top;
    struct error err;
    if (list_functions(&top, blob.bytes, blob.length, &err) !=
            list_tree(&tree, blob.bytes, blob.length, &err) ||
        sum_of_selves(&top) != sum_of_selves(&tree))
        abort();
    text_deinit(&blob);
    return 0;
}
