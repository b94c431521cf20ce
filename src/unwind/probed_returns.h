// A return probe replaces its function's return address with one in the kernel's page [uprobes].
// The sample of a probe on the function's entry still had the real one, so that is kept for as long
// as the call lasts. All zeros is none.
#pragma once

#include "base/containers/hash_table.h"
#include "base/containers/vector.h"

struct probed_return {
    uint64_t cfa; // the caller's sp, which tells the call
    uint64_t entry, return_address;
};

// One thread's open calls, outermost first.
struct probed_calls {
    VECTOR(struct probed_return) list;
};

struct probed_returns {
    struct hash_table by_thread;
};

// NULL if the thread has had none.
struct probed_calls *probed_returns_of(const struct probed_returns *returns, int32_t tid);

// False when memory runs out.
bool probed_returns_add(struct probed_returns *returns, int32_t tid, struct probed_return call);

// Forgets the calls that have ended by the time that sp is so high. `calls` may be NULL.
void probed_calls_end(struct probed_calls *calls, uint64_t sp);

// NULL if there is none. `calls` may be NULL.
const struct probed_return *probed_calls_find(const struct probed_calls *calls, uint64_t cfa);

// Forgets all.
void probed_returns_deinit(struct probed_returns *returns);
