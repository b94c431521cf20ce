// Deferred user chains. A sample taken in the kernel may end its chain with a cookie; the user part
// follows in a record of its own when the thread returns to user space, and serves every sample
// with that cookie. It takes the cookie's place, so the marker of deferral stays in the chain, and
// ends one whose user part never came.
//
// Such a sample is copied and held until then, so it is delivered after records that are later
// than it. It goes out with the kernel part alone if its thread exits or moves on to another
// cookie, if the recording ends, or if too much is held. The kernel writes a user part once, and
// may take more samples on its way out, so each thread's last one is kept for those.
//
// All zeros is the state with none held.
#pragma once

#include "base/diagnostics.h"
#include "base/text.h"
#include "perfdata/format.h"
#include "perfdata/record.h"

struct held_list {
    struct held_sample *first, *last;
};

struct deferring_thread {
    struct held_list held;
    uint64_t cookie;
    struct text user_part; // the last that came, after its marker; empty if none did
};

struct deferred_chains {
    VECTOR(struct deferring_thread) threads;
    struct hash_table thread_by_tid;
    size_t held_bytes;
    struct held_list released;
};

static inline bool sample_is_deferred(const struct sample *sample)
{
    return words_at(sample->chain, sample->chain.count - 2) == CHAIN_USER_DEFERRED;
}

// Released samples are to be taken before anything else is held or released.
static inline bool deferred_chains_has_released(const struct deferred_chains *chains)
{
    return chains->released.first;
}

// Those that give a bool give false when memory runs out.
bool deferred_chains_hold(struct deferred_chains *chains, const struct record *sample);
bool deferred_chains_supply(struct deferred_chains *chains, int32_t tid, uint64_t cookie,
                            struct words user_part);
void deferred_chains_release_thread(struct deferred_chains *chains, int32_t tid);
void deferred_chains_release_all(struct deferred_chains *chains);

// Gives the first sample released, with all that it points at in `arena`, and adds its size to
// `*bytes`.
bool deferred_chains_take(struct deferred_chains *chains, struct record *sample,
                          struct arena *arena, size_t *bytes, struct diagnostics *diagnostics);

void deferred_chains_deinit(struct deferred_chains *chains);
