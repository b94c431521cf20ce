// From an address to what it means in the database.
//
// Many addresses share one frame. Addresses recur, so their results are kept in a cache of fixed
// size, under the version of the address space; a hit touches one cache line. Each process has its
// own addresses for a file, so a file's results are also kept by offset, for the next process.
#pragma once

#include "base/containers/memory.h"
#include "calltree/counted_tree.h"
#include "catalog/symbol_catalog.h"
#include "stacks/code_address.h"
#include "stacks/settings.h"
#include "unwind/footing.h"
#include "unwind/hidden_caller.h"
#include "unwind/unwinder.h"

enum {
    DSO_ID_BITS = 31 - FOOTING_BITS,
};

struct place {
    uint64_t address;
    uint32_t cache_tag;
    uint32_t frame; // the innermost; 0 marks a free cache entry
    uint32_t dso_id : DSO_ID_BITS;
    uint32_t footing : FOOTING_BITS; // once a chain has asked
    bool is_entry_stub : 1;          // see LANDMARK_ENTRY_STUB
    uint32_t symbol_id;
    uint64_t symbol_offset : 63;
    bool is_uncertain : 1; // as a location's
};

enum {
    PLACE_CACHE_SETS = 1 << 15,
    KNOWN_FUNCTIONS = 1 << 13,
    KNOWN_RESTORED_FRAMES = 1 << 12,
};

struct restored_frame {
    struct hidden_caller caller;
    uint32_t frame; // 0 in a free slot
    bool lacks_inlined;
};

struct place_set {
    _Alignas(CACHE_LINE) struct place ways[2]; // the newer first
};

// Where the cache keeps an address, and under which tag.
struct place_slot {
    struct place_set *set;
    uint32_t tag;
};

struct frames {
    const struct export_settings *settings;
    struct machines *machines;
    struct symbol_catalog *symbols;
    struct unwinder *unwinder;
    struct diagnostics *diagnostics;

    VECTOR(struct frame) all; // frame 0 is the root's
    struct hash_table by_content;
    struct string_pool files;
    struct source_frame jit_source; // the last line found in a jitdump
    struct place_set *cache;
    void *cache_memory;
    struct place *functions; // by symbol, for its next address; the tag tells the DSO and mode
    struct restored_frame *restored;           // for restored.c
    VECTOR(struct source_frame) common_source; // the same
};

// Set the first five fields before, and leave the rest zero. Deinit it after a failure too.
bool frames_init(struct frames *frames, struct error *err);
void frames_deinit(struct frames *frames);

// Afterwards no address can be resolved.
void frames_drop_cache(struct frames *frames);

// The frame of [truncated] or [skipped]; 0 on failure.
uint32_t frames_mark(struct frames *frames, enum symbol_kind kind, struct error *err);

// The innermost frame of a user function with this source; 0 on failure.
uint32_t frames_of_source(struct frames *frames, const struct location *location,
                          struct source_frames source, struct error *err);

// For an address that is no frame, such as a data address: fills the ids and the offset only.
bool frames_name_address(struct frames *frames, struct actor actor, enum cpu_mode mode,
                         uint64_t address, struct place *place, struct error *err);

// Leaves `found` empty where nothing tells the source. The location has a DSO.
bool frames_find_source(struct frames *frames, const struct location *location,
                        struct source_frames *found, struct error *err);

static inline struct place_slot place_slot_of(const struct frames *frames, struct code_key key)
{
    return (struct place_slot){&frames->cache[code_key_hash(key) % PLACE_CACHE_SETS], key.tag};
}

// NULL if it is not there.
static inline struct place *place_slot_find(struct place_slot slot, uint64_t address)
{
    // Either way is as likely, so arithmetic chooses, where a branch would be mispredicted.
    struct place *place = slot.set->ways;
    place += ((place->address ^ address) | (place->cache_tag ^ slot.tag)) != 0;
    return LIKELY(place->address == address && place->cache_tag == slot.tag && place->frame) ? place
                                                                                             : NULL;
}

static inline struct place_slot frames_cache_slot(const struct frames *frames, struct actor actor,
                                                  struct code_address code)
{
    return place_slot_of(frames, code_key_of(actor, code));
}

// NULL if it is not in the cache.
static inline struct place *frames_known_place(const struct frames *frames, struct actor actor,
                                               struct code_address code)
{
    return place_slot_find(frames_cache_slot(frames, actor, code), code.address);
}

const struct place *frames_resolve_anew(struct frames *frames, struct actor actor,
                                        struct code_address code, struct place_slot slot,
                                        struct error *err);

// The result is valid until the next call.
static inline const struct place *frames_resolve(struct frames *frames, struct actor actor,
                                                 struct code_address code, struct error *err)
{
    struct place_slot slot = frames_cache_slot(frames, actor, code);
    const struct place *place = place_slot_find(slot, code.address);
    return LIKELY(place) ? place : frames_resolve_anew(frames, actor, code, slot, err);
}
