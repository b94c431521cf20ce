// What was lost, skipped, cut or left unnamed: the rows of the `diagnostics` table in the making.
//
// Each stage and each task fills a list of its own, and the export core merges them in a fixed
// order, so the rows do not depend on timing. All zeros is an empty list.
#pragma once

#include "base/containers/arena.h"
#include "base/containers/hash_table.h"
#include "base/containers/vector.h"
#include "base/text.h"

// docs/schema.md explains each kind.
enum diagnostic_kind {
    DIAGNOSTIC_INCOMPLETE,      // the recording was cut short
    DIAGNOSTIC_LOST,            // the kernel dropped records or samples
    DIAGNOSTIC_THROTTLED,       // the kernel lowered the sampling rate
    DIAGNOSTIC_AUX_DATA,        // a hardware trace that is not decoded
    DIAGNOSTIC_SKIPPED,         // a record, feature or field that is unknown or unreadable
    DIAGNOSTIC_UNUSABLE_FILE,   // a file that the user named does not serve, or only in part
    DIAGNOSTIC_UNNAMED,         // frames without a function name, by DSO
    DIAGNOSTIC_UNCERTAIN,       // frames where a perf map lists different functions, by map
    DIAGNOSTIC_SYMBOL_FILE,     // a file that was found is damaged, or gives less than it should
    DIAGNOSTIC_TRUNCATED_STACK, // stacks without their outer frames, by cause
    DIAGNOSTIC_REPAIRED_STACK,  // stacks with a caller that the chain lacked
    DIAGNOSTIC_SKIPPED_FRAMES,  // stacks with [skipped]
    DIAGNOSTIC_BROKEN_STACK,    // chains through code that keeps no frame pointer
    DIAGNOSTIC_DEBUG_INFO,      // inlines or lines that are missing or unreadable
    DIAGNOSTIC_NO_CODE,         // sampled functions whose code --annotate did not find, by DSO
    DIAGNOSTIC_MERGE,           // an input was left out as a duplicate, or differs from the others
    DIAGNOSTIC_WAITS,           // waits that are left out or doubtful, by cause
    DIAGNOSTIC_SPANS,           // events that are in no whole span, by cause
    DIAGNOSTIC_THINNED,         // a tracepoint of which -F or -c kept only some occurrences
};

struct diagnostic {
    enum diagnostic_kind kind;
    const char *subject; // a path, an event, a record type: what it is about
    const char *message; // the cause, then the remedy
    uint64_t count;
};

struct diagnostics {
    VECTOR(struct diagnostic) list;
    struct hash_table by_subject;
    struct arena strings;
    struct text message; // the one in hand
    bool failed;         // memory ran out; merging passes it on, so only the last owner checks
};

// Adds `count` to the entry of this kind, subject and message. So that a list stays short, the
// messages of a subject past its first few share one entry.
PRINTF_LIKE(5, 6)
void diagnostics_add(struct diagnostics *diagnostics, enum diagnostic_kind kind,
                     const char *subject, uint64_t count, const char *format, ...);
void diagnostics_merge(struct diagnostics *into, const struct diagnostics *from);
void diagnostics_deinit(struct diagnostics *diagnostics);

const char *diagnostic_kind_name(enum diagnostic_kind kind);
// DIAGNOSTIC_SKIPPED for a name that this release does not know.
enum diagnostic_kind diagnostic_kind_named(const char *name);
// Whether the user must hear of it even when asking for quiet.
bool diagnostic_kind_is_warning(enum diagnostic_kind kind);
