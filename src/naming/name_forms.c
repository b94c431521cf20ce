#include "naming/name_forms.h"

#include "base/columns.h"
#include "base/utf8.h"

#include <inttypes.h>
#include <sqlite3.h>

#define ELLIPSIS "..."

static bool has_suffix(const char *string, size_t length, const char *suffix)
{
    size_t size = strlen(suffix);
    return size <= length && memcmp(string + length - size, suffix, size) == 0;
}

static bool is_cut_from(const char *typed, const char *text)
{
    size_t length = strlen(text);
    for (const char *dots = typed; (dots = strstr(dots, ELLIPSIS)); dots++) {
        size_t head = (size_t)(dots - typed);
        if (head < length && memcmp(typed, text, head) == 0 &&
            has_suffix(text + head, length - head, dots + strlen(ELLIPSIS)))
            return true;
    }
    return false;
}

enum name_match text_matches(const char *typed, const char *text)
{
    return strcmp(typed, text) == 0            ? MATCH_EXACT
           : is_cut_from(typed, text)          ? MATCH_SHORTENED
           : sqlite3_strglob(typed, text) == 0 ? MATCH_GLOB
                                               : MATCH_NONE;
}

// Labels and shortened names are made as reports make them, and then compared.
static enum name_match label_matches(const char *typed, const char *label, struct text *form)
{
    if (strcmp(typed, label) == 0)
        return MATCH_EXACT;
    text_clear(form);
    if (strchr(typed, '\\')) {
        text_append_printable(form, label);
        if (strcmp(typed, text_string(form)) == 0)
            return MATCH_EXACT;
    }
    if (is_cut_from(typed, label))
        return MATCH_SHORTENED;
    if (!strchr(label, '<') || !(strstr(typed, "<>") || strstr(typed, ELLIPSIS)))
        return MATCH_NONE;
    text_clear(form);
    append_without_templates(form, label);
    return strcmp(typed, text_string(form)) == 0 || is_cut_from(typed, text_string(form))
               ? MATCH_SHORTENED
               : MATCH_NONE;
}

// Leaves in `form` what a person calls the function. V8 writes `JS:*name FILE:LINE`, CPython
// `py::name:FILE`, the JVM and .NET `TYPE name(PARAMETERS)`, and a linker `name@@VERSION`.
static void make_bare(const char *name, struct text *form)
{
    size_t tag = strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz");
    const char *end;
    text_clear(form);
    if (has_prefix(name, "py::")) {
        name += strlen("py::");
        end = strchrnul(name, ':');
    } else if (tag && name[tag] == ':' && name[tag + 1] != ':') {
        name += tag + 1;
        name += strspn(name, "*^~+'");
        end = memrchr(name, ' ', strcspn(name, "/")); // a path may have blanks too
        end = end ? end : strchr(name, '\0');
    } else if ((end = strchr(name, '(')) && end > name && end[-1] != ':' && end[-1] != '.') {
        const char *blank = memrchr(name, ' ', (size_t)(end - name));
        name = blank ? blank + 1 : name;
    } else if (!(end = strchr(name, '@')) || strcmp(end, "@plt") == 0) {
        append_without_templates(form, name);
        form->length -= has_suffix(text_string(form), form->length, "<>") ? strlen("<>") : 0;
        return;
    }
    text_append(form, name, (size_t)(end - name));
}

// A JIT's method also goes without its type, its package and its class.
static bool ends_method(const char *typed, const char *name, size_t length)
{
    return has_suffix(name, length, typed) && length > strlen(typed) &&
           strchr("./:;$] ", name[length - strlen(typed) - 1]);
}

static bool is_bare_name(const char *typed, const struct function_name *function, struct text *form)
{
    make_bare(function->name, form);
    const char *bare = text_string(form);
    if (!*typed)
        return false;
    if (form->length == strlen(typed) && has_suffix(bare, form->length, typed))
        return true;
    return function->has_copies &&
           (ends_method(typed, bare, form->length) || sqlite3_strglob(typed, bare) == 0 ||
            (strchr(typed, '(') && ends_method(typed, function->name, strlen(function->name))));
}

enum name_match name_matches(const char *typed, const struct function_name *function,
                             enum name_match at_least, struct name_scratch *scratch)
{
    const char *address = strstr(typed, "@0x");
    enum name_match best = *function->linkage_name && strcmp(typed, function->linkage_name) == 0
                               ? MATCH_EXACT
                               : label_matches(typed, function->name, &scratch->form);
    if (best != MATCH_EXACT && (function->is_inlined || address || strstr(typed, ELLIPSIS))) {
        text_clear(&scratch->label);
        text_append_string(&scratch->label, function->name);
        if (function->is_inlined)
            text_append_string(&scratch->label, " (inlined)");
        else if (function->has_copies && address)
            text_append_string(&scratch->label, address);
        else
            text_format(&scratch->label, "@0x%" PRIx64, function->start);
        best = (enum name_match)max_u64(
            best, label_matches(typed, text_string(&scratch->label), &scratch->form));
    }
    if (best != MATCH_NONE || at_least > MATCH_GLOB)
        return best;
    if (sqlite3_strglob(typed, function->name) == 0)
        return MATCH_GLOB;
    return at_least <= MATCH_BARE && is_bare_name(typed, function, &scratch->form) ? MATCH_BARE
                                                                                   : MATCH_NONE;
}

bool name_scratch_deinit(struct name_scratch *scratch)
{
    bool had_memory = !scratch->label.failed && !scratch->form.failed;
    text_deinit(&scratch->label);
    text_deinit(&scratch->form);
    return had_memory;
}
