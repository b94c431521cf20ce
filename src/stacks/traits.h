// What is known of the code at an address of a recorded chain, to judge the chain by. Asking gives
// out no id, so an address that turns out to be no frame leaves no trace in the database.
#pragma once

#include "stacks/frames.h"
#include "stacks/landmarks.h"

enum {
    TRAITS_CACHE_SIZE = 1 << 14,
    CALLERS_CACHE_SIZE = 1 << 14,
};

struct traits {
    uint8_t landmark; // enum landmark
    bool is_named;
    struct frame_shape shape; // of user code in a file
};

// Each part is worked out when it is first asked for.
struct cached_traits {
    uint64_t address; // or the offset in a file
    uint32_t tag;     // as a place's
    bool is_filled, has_traits, has_start, may_start_stack;
    struct traits traits;
    uint8_t footing; // enum footing
};

struct cached_caller {
    const struct dso *callee_dso, *return_dso; // NULL in a free slot
    uint64_t callee, returns_to;
    uint32_t version; // of the address space, which matters if the caller says so
    struct hidden_caller caller;
};

struct judge_caches {
    struct cached_traits traits[TRAITS_CACHE_SIZE];
    struct cached_caller callers[CALLERS_CACHE_SIZE];
};

// What a chain is judged with. After an error, which sticks, all traits are zeros.
struct judge {
    struct frames *frames;
    struct judge_caches *caches;
    struct actor actor;
    struct error *err;
    bool failed;
};

struct traits judge_traits(struct judge *judge, struct code_address code);
// This is asked of every kernel address, so it is kept with the place, which is needed next anyway.
bool judge_is_entry_stub(struct judge *judge, struct code_address code);
struct location judge_locate(struct judge *judge, struct code_address code);

// The rest is for user addresses. `place` may be NULL.
enum footing judge_footing_anew(struct judge *judge, struct code_address code, struct place *place);

// This is asked of every one, and is kept with the place too.
static inline enum footing judge_footing(struct judge *judge, struct code_address code)
{
    struct place *place =
        place_slot_find(frames_cache_slot(judge->frames, judge->actor, code), code.address);
    return LIKELY(place && place->footing) ? place->footing
                                           : judge_footing_anew(judge, code, place);
}

bool judge_may_start_stack(struct judge *judge, struct code_address code);
// 0 unless it is x86 code that is at hand.
unsigned judge_instruction_size(struct judge *judge, struct code_address code);
// RUNTIME_OTHER unless it is generated code.
enum runtime judge_runtime(struct judge *judge, struct code_address code);
// Whether it is x86 code that pushes the frame pointer, or marks a branch target.
bool judge_starts_prologue(struct judge *judge, struct code_address code);

// Valid until the next call.
const struct hidden_caller *judge_hidden_caller(struct judge *judge, struct code_address callee,
                                                struct code_address returns_to);
