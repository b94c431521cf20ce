// What is known of the code at an address of a recorded chain, to judge the chain by. Asking gives
// out no id, so an address that turns out to be no frame leaves no trace in the database.
#pragma once

#include "stacks/code_address.h"
#include "stacks/landmarks.h"
#include "stacks/settings.h"
#include "unwind/footing.h"
#include "unwind/hidden_caller.h"
#include "unwind/unwinder.h"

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
    uint64_t files; // a hash of those that are mapped in `files_version`
    uint32_t files_version;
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

    struct actor actor;
    struct error *err;
    bool failed;
};

static inline struct known_map *known_map_at(const struct judge *judge, uint64_t address)
{
    return &judge->caches->maps[address / KNOWN_MAP_GRAIN % KNOWN_MAPS];
}

// False if the user address is not well inside a known mapping.
static inline bool known_key(const struct judge *judge, struct code_address code,
                             struct code_key *key)
{
    const struct known_map *map = known_map_at(judge, code.address);
    bool is_inside = code.address - map->start - 1 < map->size;
    code.address += map->shift;
    *key = code_key_in(map->space, code);
    return is_inside && map->version == judge->actor.thread->space->version;
}

static inline struct cached_traits *traits_slot(const struct judge *judge, struct code_key key)
{
    return &judge->caches->traits[code_key_hash(key) % TRAITS_CACHE_SIZE];
}

struct traits judge_traits(struct judge *judge, struct code_address code);
struct location judge_locate(struct judge *judge, struct code_address code);

// The rest is for user addresses.
enum footing judge_footing_anew(struct judge *judge, struct code_address code);

// This is asked of every one.
static inline enum footing judge_footing(struct judge *judge, struct code_address code)
{
    struct code_key key;
    if (LIKELY(known_key(judge, code, &key))) {
        const struct cached_traits *slot = traits_slot(judge, key);
        if (LIKELY(slot->address == key.address && slot->tag == key.tag && slot->footing))
            return slot->footing;
    }
    return judge_footing_anew(judge, code);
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
