// A thread's spans that have started, outermost first, and which of them an end belongs to.
#pragma once

#include "export/spans/span_events.h"

// Where in its thread's stack a probe on a user function fired. What is not recorded is 0.
struct stack_place {
    uint64_t pointer;    // at an entry, below what it will be at the return
    uint64_t chain_hash; // of the user chain; only at a return
    uint64_t tail_hash;  // the same without its first address
};

struct open_span {
    struct span_pair *pair;
    const char *name; // NULL for a lock, which its path will name
    int64_t key;
    uint64_t start;
    int64_t sample_id;
    uint32_t thread_id, path;
    int32_t cpu;
    uint32_t symbol_id;
    struct stack_place place;
    bool is_user_function;
    bool has_twin;    // both kinds of tracepoint have told of this system call
    bool may_be_over; // another of its pair began, and nothing shows that it lies inside
};

struct open_spans {
    VECTOR(struct open_span) list;
    uint32_t starts_in_a_row; // of user functions, with no return between
};

#define NO_START SIZE_MAX

struct stack_place stack_place_of(const struct resolved_sample *sample,
                                  const struct span_role *role, enum architecture architecture);

// Gives up the spans from `index` on, and counts them.
void open_spans_drop(struct open_spans *open, size_t index, enum span_miss why);

// First drops the spans that its start shows to be over. False when memory runs out.
bool open_spans_push(struct open_spans *open, const struct open_span *span);

// The innermost span of the pair, which for a lock must also have the key.
size_t open_spans_find(const struct open_spans *open, const struct span_pair *pair, int64_t key);
// The system call that the thread is in.
size_t open_spans_find_syscall(const struct open_spans *open);
// The call of a user function that returns. It drops all if they cannot be told apart.
size_t open_spans_find_call(struct open_spans *open, struct span_pair *pair,
                            struct stack_place place, uint32_t symbol_id);
