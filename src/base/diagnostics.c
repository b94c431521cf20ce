#include "base/diagnostics.h"

#include "base/containers/hash.h"

#define FURTHER_CAUSES "These have further causes, too many to list."

enum {
    MOST_CAUSES = 16, // for one subject
};

static const struct {
    const char *name;
    bool is_warning;
} kinds[] = {
    [DIAGNOSTIC_INCOMPLETE] = {"incomplete", true},
    [DIAGNOSTIC_LOST] = {"lost", true},
    [DIAGNOSTIC_THROTTLED] = {"throttled", false},
    [DIAGNOSTIC_AUX_DATA] = {"aux_data", true},
    [DIAGNOSTIC_SKIPPED] = {"skipped", false},
    [DIAGNOSTIC_UNUSABLE_FILE] = {"unusable_file", true},
    [DIAGNOSTIC_UNNAMED] = {"unnamed", false},
    [DIAGNOSTIC_UNCERTAIN] = {"uncertain", false},
    [DIAGNOSTIC_SYMBOL_FILE] = {"symbol_file", false},
    [DIAGNOSTIC_TRUNCATED_STACK] = {"truncated_stack", false},
    [DIAGNOSTIC_REPAIRED_STACK] = {"repaired_stack", false},
    [DIAGNOSTIC_SKIPPED_FRAMES] = {"skipped_frames", false},
    [DIAGNOSTIC_BROKEN_STACK] = {"broken_stack", true},
    [DIAGNOSTIC_DEBUG_INFO] = {"debug_info", false},
    [DIAGNOSTIC_NO_CODE] = {"no_code", false},
    [DIAGNOSTIC_WAITS] = {"waits", false},
    [DIAGNOSTIC_SPANS] = {"spans", false},
    [DIAGNOSTIC_THINNED] = {"thinned", true},
    [DIAGNOSTIC_MERGE] = {"merge", true},
};

static bool add_entry(struct diagnostics *diagnostics, struct diagnostic entry)
{
    struct hash_search search = {.key = hash_string(entry.subject, entry.kind)};
    struct diagnostic *further = NULL;
    size_t causes = 0;
    for (struct hash_slot *slot; (slot = hash_table_next(&diagnostics->by_subject, &search));) {
        struct diagnostic *known = &diagnostics->list.items[slot->number - 1];
        if (known->kind != entry.kind || strcmp(known->subject, entry.subject) != 0)
            continue;
        if (strcmp(known->message, entry.message) == 0) {
            known->count = add_saturating(known->count, entry.count);
            return true;
        }
        if (strcmp(known->message, FURTHER_CAUSES) == 0)
            further = known;
        causes++;
    }
    if (causes >= MOST_CAUSES && further) {
        further->count = add_saturating(further->count, entry.count);
        return true;
    }
    if (causes >= MOST_CAUSES)
        entry.message = FURTHER_CAUSES;
    return (entry.subject = arena_copy_string(&diagnostics->strings, entry.subject)) &&
           (entry.message = arena_copy_string(&diagnostics->strings, entry.message)) &&
           vector_push(&diagnostics->list, entry) &&
           hash_table_add_number(&diagnostics->by_subject, search.key, diagnostics->list.count);
}

void diagnostics_add(struct diagnostics *diagnostics, enum diagnostic_kind kind,
                     const char *subject, uint64_t count, const char *format, ...)
{
    text_clear(&diagnostics->message);
    PASS_FORMAT(format, text_format_list, &diagnostics->message);
    struct diagnostic entry = {kind, subject, text_string(&diagnostics->message), count};
    if (diagnostics->message.failed || !add_entry(diagnostics, entry))
        diagnostics->failed = true;
}

void diagnostics_merge(struct diagnostics *into, const struct diagnostics *from)
{
    into->failed |= from->failed;
    vector_each (entry, &from->list)
        diagnostics_add(into, entry->kind, entry->subject, entry->count, "%s", entry->message);
}

void diagnostics_deinit(struct diagnostics *diagnostics)
{
    vector_free(&diagnostics->list);
    hash_table_deinit(&diagnostics->by_subject);
    arena_deinit(&diagnostics->strings);
    text_deinit(&diagnostics->message);
    diagnostics->failed = false;
}

const char *diagnostic_kind_name(enum diagnostic_kind kind)
{
    return kinds[kind].name;
}

enum diagnostic_kind diagnostic_kind_named(const char *name)
{
    for (enum diagnostic_kind kind = 0; kind < COUNT_OF(kinds); kind++)
        if (strcmp(kinds[kind].name, name) == 0)
            return kind;
    return DIAGNOSTIC_SKIPPED;
}

bool diagnostic_kind_is_warning(enum diagnostic_kind kind)
{
    return kinds[kind].is_warning;
}
