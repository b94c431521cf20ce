// The call tree of a selection, in flat arrays: what flame graphs, pprof files and folded
// stacks are made from.
//
// Node 0 is the root, and a parent comes before its children. Every other node has samples under
// it. A sample with no chain is a stack of one frame. Siblings may share a name, as twins and
// unknown places do, and even a function: one for each source line after an export with --lines,
// or one for each address at which nothing was mapped.
#pragma once

#include "base/containers/string_pool.h"
#include "base/containers/vector.h"
#include "query/group/stack_tree.h"

enum function_kind {
    FUNCTION_USER,
    FUNCTION_KERNEL, // modules and BPF programs too
    FUNCTION_JIT,
    FUNCTION_INLINED,
    FUNCTION_TRUNCATED, // [truncated], under which the cut stacks hang
    FUNCTION_SKIPPED,   // [skipped], which stands for frames in between
    FUNCTION_GROUP,     // no code: a key's value, [hidden] or [no stack]
    FUNCTION_UNKNOWN,   // a place with no name, which is called "unknown"
};

// Whether it stands for frames that are missing.
static inline bool function_kind_is_mark(enum function_kind kind)
{
    return kind == FUNCTION_TRUNCATED || kind == FUNCTION_SKIPPED;
}

// In small letters, such as "jit".
const char *function_kind_name(enum function_kind kind);

// No string is NULL; one that is absent is empty. Equal strings have equal pointers.
struct profile_function {
    int64_t symbol_id;
    enum function_kind kind;
    const char *name;
    const char *linkage_name; // if the name was demangled
    const char *dso;          // the short name, and "[JIT]" for any JIT: equal across recordings
    const char *dso_path, *build_id;
    uint32_t start_line;                           // of its definition; 0 if not known
    uint64_t start, end;                           // as in the table `symbols`
    uint64_t text_offset, text_address, text_size; // as in `dso_info`; 0 if it has no ELF file
};

struct profile_node {
    uint32_t parent, function; // indexes; 0 and meaningless at the root
    uint32_t line;             // 0 if not known
    const char *file;          // empty if not known
    struct cost self, total;
    struct cost waiting; // the part of `self` that is waits
};

// What one thread, under one name, adds to a node's own cost at one instruction.
struct profile_part {
    uint32_t node;
    int32_t pid;
    const char *process, *thread;
    struct cost cost;
    int64_t symbol_id; // in which the samples fell, even if it is hidden; 0 if not known
    uint64_t sym_offset;
};

// All zeros is an empty one.
struct profile {
    bool wants_parts;                  // set it before the load
    VECTOR(struct profile_part) parts; // none if the database has only sums

    VECTOR(struct profile_node) nodes;
    VECTOR(struct profile_function) functions; // those of the nodes, each once

    enum weighing weighing;
    const char *event, *unit; // the unit is that of the periods
    bool by_samples;          // the user weighs by samples, not by period
    const char *filters;      // as on a command line, such as "--pid 7"; empty for none
    const char *hostname, *command_line;
    uint64_t sample_period; // 0 if the event was sampled by frequency
    uint64_t duration;      // nanoseconds from the recording's first sample to its last
    uint64_t start_time;    // of the first, in nanoseconds since 1970; 0 if not known

    struct string_pool strings;
};

// Fills an empty profile, which needs a deinit even after a failure, and outlives the selection.
bool profile_load(struct profile *profile, const struct selection *selection, struct error *err);
// The same from stacks that are loaded, whose series it joins. Their node N is its N - ROOT_PATH.
// With --wall, the series must have the key `state`, or all passes for waiting.
bool profile_from_stacks(struct profile *profile, struct stack_tree *stacks, struct error *err);
void profile_deinit(struct profile *profile);

static inline uint64_t profile_weight(const struct profile *profile, struct cost cost)
{
    return profile->by_samples ? cost.samples : cost.period;
}
