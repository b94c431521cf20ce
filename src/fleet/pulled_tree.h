// Fetches the stacks and frames of a pull, and makes a call tree of them.
#pragma once

#include "fleet/server.h"
#include "profile/profile_writer.h"

struct pulled_stack {
    uint32_t path; // 0 until it has come; for samples with no chain, their frame instead
    bool has_chain;
};

// Needs an init, and a deinit even after a failure.
struct pulled_tree {
    struct server *server;
    struct profile_writer profile;
    struct tuple_table stack_keys; // the caller adds those that it wants
    struct tuple_table frame_keys; // a key's number is its frame's in the tree
    struct pulled_stack *stacks;   // by the key's number
    bool *has_frame;
    size_t missing;          // rows of the reply at hand
    VECTOR(uint32_t) frames; // of the stack at hand
};

bool pulled_tree_init(struct pulled_tree *pulled, struct server *server, struct row_sink *sink,
                      struct error *err);
void pulled_tree_deinit(struct pulled_tree *pulled);

// Fails unless every one comes.
bool pulled_tree_fetch(struct pulled_tree *pulled, struct error *err);

// After the fetch. `stack` is a key's number.
bool pulled_tree_count(struct pulled_tree *pulled, uint32_t event_id, uint32_t stack,
                       struct cost cost, struct error *err);
