#include "export/spans/span_events.h"

#include "base/thinning.h"
#include "naming/event_names.h"

#define RETURN_SUFFIX "__return"

// The recording's events while their roles are sought.
struct survey {
    struct span_events *events;
    const struct recording *recording;
    struct traced_event *traced;
    size_t first_new;
    struct span_names *names;
    struct text scratch;
};

// What follows `prefix`, or NULL.
static const char *after(const char *name, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(name, prefix, length) == 0 ? name + length : NULL;
}

static const char *without_group(const char *name)
{
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

// The first event with that name, or with that name in any group; SIZE_MAX if there is none.
static size_t find_event(const struct survey *survey, const char *name, bool in_any_group)
{
    for (size_t i = 0; i < survey->recording->event_count; i++) {
        const char *own = survey->traced[i].name;
        if (strcmp(in_any_group ? without_group(own) : own, name) == 0)
            return i;
    }
    return SIZE_MAX;
}

// perf probe calls a value without a name arg1.
static struct trace_field find_result(const struct traced_event *traced, enum span_kind kind)
{
    static const char *const names[] = {"ret", "retval", "result", "arg1"};
    size_t count =
        COUNT_OF(names) - (kind != SPAN_FUNCTION || traced_event_field(traced, "arg2").size);
    struct trace_field field = {0};
    for (size_t i = 0; i < count && !field.size; i++)
        field = traced_event_field(traced, names[i]);
    return field;
}

// The static functions below that give a bool give false when memory runs out.

static bool add_role(struct survey *survey, size_t index, struct span_pair *pair, bool is_end)
{
    const struct traced_event *traced = &survey->traced[index];
    struct span_roles *roles = &survey->events->by_index.items[index];
    vector_each (role, &roles->list)
        if (role->pair == pair && role->is_end == is_end)
            return true;
    const char *key = pair->kind == SPAN_LOCK ? "lock_addr" : pair->name ? "__syscall_nr" : "id";
    struct span_role role = {pair,
                             is_end,
                             traced_event_field(traced, key),
                             find_result(traced, pair->kind),
                             traced_event_field(traced, "sp"),
                             traced_event_field(traced, "__probe_ip").size != 0};
    if (!vector_push(&roles->list, role))
        return false;
    if (is_end) {
        memmove(roles->list.items + 1, roles->list.items, (roles->list.count - 1) * sizeof role);
        roles->list.items[0] = role;
    }
    pair->is_thinned |= survey->recording->events[index]->uses_frequency;
    return true;
}

static struct span_pair *get_pair(struct span_events *events, enum span_kind kind, const char *name)
{
    // Probes of one name may be on different functions.
    vector_each (known, &events->pairs)
        if ((*known)->kind == kind && (*known)->name == name && kind != SPAN_FUNCTION)
            return *known;
    struct span_pair *pair = arena_allocate(&events->memory, sizeof *pair);
    if (!pair || !vector_push(&events->pairs, pair))
        return NULL;
    *pair = (struct span_pair){.kind = kind, .name = name};
    return pair;
}

// An event may be recorded more than once, as with different filters.
static bool add_pair(struct survey *survey, enum span_kind kind, const char *name, size_t start,
                     size_t end)
{
    if (start == SIZE_MAX || max_u64(start, end) < survey->first_new)
        return true;
    if (name && !(name = span_names_keep(survey->names, name)))
        return false;
    struct span_pair *pair = get_pair(survey->events, kind, name);
    for (size_t i = 0; pair && i < survey->recording->event_count; i++) {
        const char *own = survey->traced[i].name;
        if ((strcmp(own, survey->traced[start].name) == 0 && !add_role(survey, i, pair, false)) ||
            (strcmp(own, survey->traced[end].name) == 0 && !add_role(survey, i, pair, true)))
            return false;
    }
    return pair;
}

// perf probe calls further probes on one function X_1 and X__return_1.
static bool pair_return_probe(struct survey *survey, size_t end, const char *suffix)
{
    const char *name = survey->traced[end].name, *number = suffix + strlen(RETURN_SUFFIX);
    if (*number && (*number != '_' || number[1 + strspn(number + 1, "0123456789")]))
        return true;
    struct text *entry = &survey->scratch;
    text_format(entry, "%.*s%s", (int)(suffix - name), name, number);
    if (entry->failed)
        return false;
    size_t start = find_event(survey, entry->bytes, false);
    if (start == SIZE_MAX)
        start = find_event(survey, without_group(entry->bytes), true);
    entry->bytes[suffix - name] = '\0';
    return add_pair(survey, SPAN_FUNCTION, without_group(entry->bytes), start, end);
}

static bool pair_by_name(struct survey *survey, size_t end)
{
    const char *name = survey->traced[end].name, *rest;
    if (survey->recording->events[end]->type != PERF_TYPE_TRACEPOINT ||
        find_event(survey, name, false) != end)
        return true;
    text_clear(&survey->scratch);
    if (strcmp(name, "raw_syscalls:sys_exit") == 0)
        return add_pair(survey, SPAN_SYSCALL, NULL,
                        find_event(survey, "raw_syscalls:sys_enter", false), end);
    if (strcmp(name, "lock:contention_end") == 0)
        return add_pair(survey, SPAN_LOCK, NULL, find_event(survey, "lock:contention_begin", false),
                        end);
    if ((rest = after(name, "syscalls:sys_exit_"))) {
        text_format(&survey->scratch, "syscalls:sys_enter_%s", rest);
        return !survey->scratch.failed &&
               add_pair(survey, SPAN_SYSCALL, rest,
                        find_event(survey, survey->scratch.bytes, false), end);
    }
    const char *suffix = NULL;
    for (rest = without_group(name); (rest = strstr(rest, RETURN_SUFFIX)); rest++)
        suffix = rest;
    return !suffix || pair_return_probe(survey, end, suffix);
}

static bool find_asked(struct survey *survey, const struct span_request *request, const char *name,
                       size_t *index, struct error *err)
{
    struct text *bare = &survey->scratch;
    text_clear(bare);
    event_bare_name(name + (*name == '%'), bare); // perf record takes an SDT probe with a %
    *index = find_event(survey, text_string(bare), false);
    if (*index == SIZE_MAX)
        *index = find_event(survey, text_string(bare), true);
    if (*index != SIZE_MAX)
        return true;
    struct text *list = &survey->scratch;
    text_clear(list);
    for (size_t i = 0; i < survey->recording->event_count; i++)
        if (!survey->recording->events[i]->is_dummy)
            text_format(list, "%s%s", list->length ? ", " : "", survey->traced[i].name);
    return FAIL(err, ERROR_USAGE, "--span %s: %s has no event %s. It has: %s", request->name,
                survey->recording->name, name, text_string(list));
}

static bool pair_all(struct survey *survey, const struct export_job *job, struct error *err)
{
    const struct recording *recording = survey->recording;
    for (size_t i = 0; i < recording->event_count; i++)
        if (!traced_event_init(&survey->traced[i], job->reader, recording->events[i]) ||
            (i >= survey->first_new &&
             !vector_push(&survey->events->by_index, (struct span_roles){0})))
            return fail_no_memory(err);
    for (size_t i = 0; i < recording->event_count; i++)
        if (!pair_by_name(survey, i))
            return fail_no_memory(err);
    for (size_t i = 0; i < job->span_count; i++) {
        const struct span_request *request = &job->spans[i];
        size_t start, end;
        if (!find_asked(survey, request, request->start, &start, err) ||
            !find_asked(survey, request, request->end, &end, err))
            return false;
        if (!add_pair(survey, SPAN_CUSTOM, request->name, start, end))
            return fail_no_memory(err);
    }
    return true;
}

bool span_events_decide(struct span_events *events, const struct export_job *job,
                        struct span_names *names, struct error *err)
{
    const struct recording *recording = reader_recording(job->reader);
    size_t count = recording->event_count;
    if (events->by_index.count == count)
        return true;
    struct survey survey = {events, recording, calloc(count, sizeof *survey.traced),
                            events->by_index.count, .names = names};
    if (!survey.traced)
        return fail_no_memory(err);
    bool ok = pair_all(&survey, job, err);
    for (size_t i = 0; i < count; i++)
        traced_event_deinit(&survey.traced[i]);
    free(survey.traced);
    text_deinit(&survey.scratch);
    return ok;
}

void span_events_report(const struct span_events *events, struct diagnostics *diagnostics)
{
    static const char *const messages[MISS_COUNT] = {
        [MISS_START] = "These ends have no start, so they are in no span: it came before the "
                       "recording, in the parent of a new thread, or before a loss.",
        [MISS_END] = "These starts have no end, so they are in no span: the thread left by exit, "
                     "exec, longjmp or an exception, or return probes nested more than 64 deep.",
        [MISS_STILL_OPEN] = "These starts had no end when the recording ended. Their spans are "
                            "marked as open.",
        [MISS_LOST] = "Records were lost after these starts, so their ends are not known and they "
                      "are in no span. Record with a larger buffer (-m).",
        [MISS_THINNED] = "These events were thinned out by -F or -c, so they cannot be paired and "
                         "are in no span. ",
        [MISS_UNREADABLE] = "These events lack a time, or a field that pairing needs, so they are "
                            "in no span.",
    };
    vector_each (entry, &events->pairs) {
        const struct span_pair *pair = *entry;
        const char *subject = pair->kind == SPAN_SYSCALL ? "system calls"
                              : pair->kind == SPAN_LOCK  ? "lock contention"
                                                         : pair->name;
        for (enum span_miss miss = 0; miss < MISS_COUNT; miss++)
            if (pair->misses[miss])
                diagnostics_add(diagnostics, DIAGNOSTIC_SPANS, subject, pair->misses[miss], "%s%s",
                                messages[miss], miss == MISS_THINNED ? thinning_remedy(true) : "");
    }
}

void span_events_deinit(struct span_events *events)
{
    vector_each (roles, &events->by_index)
        vector_free(&roles->list);
    vector_free(&events->by_index);
    vector_free(&events->pairs);
    arena_deinit(&events->memory);
}
