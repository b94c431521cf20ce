// What is known of the code at an address of a recorded chain, to judge the chain by. Asking gives
// out no id, so an address that turns out to be no frame leaves no trace in the database.
#pragma once

#include "stacks/frames.h"
#include "stacks/landmarks.h"

enum {
    TRAITS_CACHE_SIZE = 1 << 14,
};

struct traits {
    uint8_t landmark; // enum landmark
    bool is_named;
    struct frame_shape shape; // of user code in a file
};

struct cached_traits {
    uint64_t address; // or the offset in a file
    uint32_t tag;     // as a place's
    bool is_filled;
    struct traits traits;
};

// What a chain is judged with. After an error, which sticks, all traits are zeros.
struct judge {
    struct frames *frames;
    struct cached_traits *cache;
    struct actor actor;
    struct error *err;
    bool failed;
};

struct traits judge_traits(struct judge *judge, struct code_address code);
// This is asked of every kernel address, so it is kept with the place, which is needed next anyway.
bool judge_is_entry_stub(struct judge *judge, struct code_address code);
struct location judge_locate(struct judge *judge, struct code_address code);
