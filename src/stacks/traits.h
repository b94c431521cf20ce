// What is known of the code at an address of a recorded chain, to judge the chain by. Asking gives
// out no id, so an address that turns out to be no frame leaves no trace in the database.
#pragma once

#include "stacks/frames.h"
#include "stacks/landmarks.h"

enum {
    KNOWN_MAPS = 256,
    KNOWN_MAP_GRAIN = 1 << 16,
    TRAITS_CACHE_SIZE = 1 << 15,
    CALLERS_CACHE_SIZE = 1 << 14,
};

struct traits {
    uint8_t landmark; // enum landmark
    bool is_named;
    struct frame_shape shape; // of user code in a file
};

// Each part is worked out when it is first asked for.
struct cached_traits {
    uint64_t address; // with the tag, a `struct code_key`; a free slot has no part
    uint32_t tag;
    uint32_t into_function; // 1 + how far the code lies from its function's start
    bool has_traits, has_start, may_start_stack;
    struct traits traits;
    uint8_t footing; // enum footing
};

// How the addresses of a mapping become keys: a file's by offset, which serves every process.
struct known_map {
    uint64_t start, size, shift; // the size is without the first byte
    uint32_t version, space;
};

struct cached_caller {
    const struct dso *callee_dso, *return_dso; // NULL in a free slot
    uint64_t callee, returns_to;
    uint64_t files; // of the address space, which matter if the caller says so
    struct hidden_caller caller;
};

struct judge_caches {
    uint64_t files, files_state; // the last result of hash_files, and for which maps
    struct known_map maps[KNOWN_MAPS];
    struct cached_traits traits[TRAITS_CACHE_SIZE];
    struct cached_caller callers[CALLERS_CACHE_SIZE];
};

// What a chain is judged with. After an error, which sticks, all traits are zeros.
struct judge {
    const struct export_settings *settings;
    struct machines *machines;
    struct unwinder *unwinder;
    struct judge_caches *caches;
    const struct frames *frames; // NULL for the forerunner, which fails at a kernel address

    struct actor actor;
    struct error *err;
    bool failed;
};

struct traits judge_traits(struct judge *judge, struct code_address code);
struct location judge_locate(struct judge *judge, struct code_address code);

// The rest is for user addresses.

// Its place, if that is at hand. It is needed next anyway, so it keeps the footing too.
static inline struct place *judge_place(const struct judge *judge, struct code_address code)
{
    return judge->frames ? frames_known_place(judge->frames, judge->actor, code) : NULL;
}

// Here and below, `place` may be NULL.
static inline void place_keep_footing(struct place *place, enum footing footing)
{
    if (place)
        place->footing = footing & ((1U << FOOTING_BITS) - 1);
}

enum footing judge_footing_anew(struct judge *judge, struct code_address code, struct place *place);

// This is asked of every one.
static inline enum footing judge_footing_at(struct judge *judge, struct code_address code,
                                            struct place *place)
{
    return LIKELY(place && place->footing) ? place->footing
                                           : judge_footing_anew(judge, code, place);
}

static inline enum footing judge_footing(struct judge *judge, struct code_address code)
{
    return judge_footing_at(judge, code, judge_place(judge, code));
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
