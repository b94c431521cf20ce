#include "naming/event_names.h"

#include <sqlite3.h>

// A probe's own name may consist of the modifiers' letters.
static size_t length_without_modifiers(const char *name, size_t length)
{
    const char *colon = memrchr(name, ':', length);
    if (!colon || strspn(colon + 1, "ukhIGHpPSDWebR") < (size_t)(name + length - colon - 1))
        return length;
    bool is_probe = has_prefix(name, "probe") && colon == strchr(name, ':');
    return is_probe ? length : (size_t)(colon - name);
}

// Whether a term tells how to sample, and not what to count.
static bool is_sampling_term(const char *term)
{
    static const char *const terms[] = {
        "freq",         "period",  "time",        "call-graph", "stack-size",
        "max-stack",    "nr",      "inherit",     "no-inherit", "overwrite",
        "no-overwrite", "percore", "branch_type", "aux-output", "aux-sample-size"};
    size_t length = strcspn(term, "=,/");
    for (size_t i = 0; i < COUNT_OF(terms); i++)
        if (strlen(terms[i]) == length && has_prefix(term, terms[i]))
            return true;
    return !length;
}

void event_bare_name(const char *name, struct text *out)
{
    const char *open = strchr(name, '/'), *close = open ? strchr(open + 1, '/') : NULL;
    if (!close) {
        text_append(out, name, length_without_modifiers(name, strlen(name)));
        return;
    }
    for (const char *term = open + 1; term < close; term += strcspn(term, ",/") + 1) {
        size_t length = strcspn(term, ",/");
        if (!is_sampling_term(term) && !memchr(term, '=', length)) {
            text_append(out, term, length_without_modifiers(term, length));
            return;
        }
    }
    text_append(out, name, (size_t)(open - name));
    size_t kept = 0;
    for (const char *term = open + 1; term < close; term += strcspn(term, ",/") + 1)
        if (!is_sampling_term(term))
            text_format(out, "%c%.*s", kept++ ? ',' : '/', (int)strcspn(term, ",/"), term);
    text_append_string(out, kept ? "/" : "");
}

enum event_match event_match(const char *name, const char *typed, struct text *scratch)
{
    if (strcasecmp(name, typed) == 0)
        return strcmp(name, typed) ? EVENT_BUT_FOR_CASE : EVENT_EXACTLY;
    for (const char *at = name; *typed && (at = strstr(at, typed)); at++)
        if ((at == name || strchr("/,", at[-1])) && strspn(at + strlen(typed), "/,"))
            return EVENT_BY_PART;
    text_clear(scratch);
    event_bare_name(name, scratch);
    const char *bare = text_string(scratch);
    if (strcasecmp(bare, typed) == 0)
        return EVENT_BY_PART;
    return sqlite3_strglob(typed, name) && sqlite3_strglob(typed, bare) ? EVENT_DIFFERS
                                                                        : EVENT_BY_GLOB;
}

size_t event_name_length(const char *list)
{
    size_t length = strcspn(list, ",/");
    // The one slash of `mem:0x1000/8` opens no terms.
    const char *close =
        list[length] == '/' && !has_prefix(list, "mem:") ? strchr(list + length + 1, '/') : NULL;
    return close ? (size_t)(close - list) + strcspn(close, ",") : strcspn(list, ",");
}
