// A function without a frame leaves the frame pointer of an outer one in place. The chain then goes
// on with that one's return address, and lacks the function itself. The call before that address
// tells which it was.
#pragma once

#include "machine/address_space.h"

enum {
    MOST_CALL_SITES = 7,
};

struct hidden_caller {
    struct dso *dso; // NULL if it cannot be named
    uint64_t start;  // a file offset
    // Its calls that lead to the callee, by their last byte from `start`. Any, if there are none.
    uint32_t sites[MOST_CALL_SITES];
    uint8_t site_count;
    bool leaves_gap;      // frames that cannot be named are missing, after it if it is known
    bool is_false;        // no frame can hold that return address
    bool is_rust_main;    // it holds only under LANDMARK_RUST_START
    bool depends_on_maps; // and not on the two files alone
};

struct rule_finder;

// `callee` lies in the function without a frame, and `returns_to` is the next word of the chain;
// neither has its symbol. With `all_sites`, the search goes on after the first call is found.
// The finder has the process's maps, and gets any error.
struct hidden_caller hidden_caller_find(struct rule_finder *finder, struct location callee,
                                        struct location returns_to, bool all_sites);
