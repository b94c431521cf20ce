#include "base/diagnostics.h"

#include "base/containers/hash.h"
#include "base/text.h"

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
    [DIAGNOSTIC_SYMBOL_FILE] = {"symbol_file", false},
    [DIAGNOSTIC_TRUNCATED_STACK] = {"truncated_stack", false},
    [DIAGNOSTIC_DEBUG_INFO] = {"debug_info", false},
    [DIAGNOSTIC_WAITS] = {"waits", false},
    [DIAGNOSTIC_MERGE] = {"merge", true},
};

void diagnostics_add(struct diagnostics *diagnostics, enum diagnostic_kind kind,
                     const char *subject, uint64_t count, const char *format, ...)
{
    struct hash_search search = {.key = hash_string(subject, kind)};
    for (struct hash_slot *slot; (slot = hash_table_next(&diagnostics->by_subject, &search));) {
        struct diagnostic *known = &diagnostics->list.items[slot->number - 1];
        if (known->kind == kind && strcmp(known->subject, subject) == 0) {
            known->count = add_saturating(known->count, count);
            return;
        }
    }

    struct text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&message, format, arguments);
    va_end(arguments);
    struct diagnostic added = {
        .kind = kind,
        .subject = arena_copy_string(&diagnostics->strings, subject),
        .message = arena_copy_string(&diagnostics->strings, text_string(&message)),
        .count = count,
    };
    if (message.failed || !added.subject || !added.message ||
        !vector_push(&diagnostics->list, added) ||
        !hash_table_add_number(&diagnostics->by_subject, search.key, diagnostics->list.count))
        diagnostics->failed = true;
    text_deinit(&message);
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
