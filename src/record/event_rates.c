#include "record/event_rates.h"

#include <inttypes.h>

// Commas between slashes separate terms, but the slash of a breakpoint starts its length.
static size_t event_length(const char *event)
{
    bool in_terms = false, has_terms = !has_prefix(event, "mem:");
    size_t length = 0;
    for (; event[length] && (in_terms || !strchr(",}", event[length])); length++)
        in_terms ^= has_terms && event[length] == '/';
    return length;
}

static bool is_named(const char *event, size_t length, const char *name)
{
    return length == strlen(name) && has_prefix(event, name);
}

// As NAME, NAME:MODIFIERS, NAME/TERMS/MODIFIERS or SYSTEM:TRACEPOINT.
static void append_event(struct text *rated, const char *event, size_t length, uint64_t frequency,
                         struct event_kinds *kinds)
{
    size_t name = min_u64(strcspn(event, ":/"), length);
    int mark = name < length ? (unsigned char)event[name] : 0;
    const char *rest = event + name + (mark != '\0');
    int rest_length = (int)(event + length - rest);
    bool is_traced = mark == ':' && (int)strspn(rest, "ukhIGHpPSDWebR") < rest_length;
    bool is_switch = is_named(event, name, "context-switches") || is_named(event, name, "cs");
    kinds->has_traced |= is_traced || is_switch;
    kinds->has_sampled |= !is_traced && !is_switch;
    if (is_traced || memmem(rest, rest_length, "freq=", 5) ||
        memmem(rest, rest_length, "period=", 7)) {
        text_append(rated, event, length);
        return;
    }
    text_append(rated, event, name);
    if (is_switch)
        text_append_string(rated, "/period=1");
    else
        text_format(rated, "/freq=%" PRIu64, frequency);
    text_format(rated, "%s%.*s", mark != '/' ? "/" : *rest == '/' ? "" : ",", rest_length, rest);
}

// In {a,b}:S only the first samples, and the others are read with it.
static bool is_read_by_leader(const char *member)
{
    const char *end = strchr(member, '}');
    return end && memchr(end, 'S', strcspn(end, ","));
}

void append_with_rates(struct text *rated, const char *list, uint64_t frequency,
                       struct event_kinds *kinds)
{
    bool has_leader = false;
    for (const char *at = list; *at;) {
        size_t length = *at == '}' ? strcspn(at, ",") : strspn(at, " ,{");
        if (length) {
            has_leader &= *at != '}';
            text_append(rated, at, length);
        } else if (length = event_length(at), has_leader) {
            text_append(rated, at, length);
        } else {
            append_event(rated, at, length, frequency, kinds);
            has_leader = strcspn(at, "{") > strcspn(at, "}") && is_read_by_leader(at);
        }
        at += length;
    }
}
