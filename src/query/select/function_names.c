#include "query/select/function_names.h"

#include "cpstack/symbol_list.h"
#include "naming/compiled_parts.h"
#include "query/select/nearest.h"

#include <inttypes.h>

#define FUNCTION_NAMES "SELECT DISTINCT name FROM symbols WHERE id > 0"

// One of the patterns is NULL.
static bool add_matches(const struct selection *selection, const char *function, const char *dso,
                        bool with_parts, struct symbol_ids *found, struct error *err)
{
    struct symbol_list symbols = {0};
    uint8_t *marks = NULL;
    bool ok = symbol_list_load(&symbols, &selection->store, err) &&
              (marks = symbol_list_match(&symbols, function, dso, err)) &&
              (!with_parts ||
               widen_to_compiled_parts(&(struct symbol_choice){symbols.items, marks, symbols.count},
                                       function) ||
               fail_no_memory(err));
    for (size_t id = 0; ok && id < symbols.count; id++)
        ok = !marks[id] || vector_push(&found->ids, (int64_t)id) || fail_no_memory(err);
    free(marks);
    symbol_list_deinit(&symbols);
    return ok;
}

bool match_functions(const struct selection *selection, const char *name, struct symbol_ids *found,
                     struct error *err)
{
    return add_matches(selection, name, NULL, false, found, err);
}

bool match_source_functions(const struct selection *selection, const char *name,
                            struct symbol_ids *found, struct error *err)
{
    return add_matches(selection, name, NULL, true, found, err);
}

bool fail_as_no_function(const struct selection *selection, const char *name, struct error *err)
{
    return fail_with_nearest(&selection->store, "sampled function", name, FUNCTION_NAMES, err);
}

static bool has_open_bracket(const char *pattern)
{
    for (const char *at = pattern; (at = strchr(at, '['));) {
        at += 1 + (at[1] == '^');
        if (!*at || !(at = strchr(at + 1, ']')))
            return true;
    }
    return false;
}

static bool explain_no_match(struct selection *selection, const char *option, const char *pattern,
                             const char *what, const char *candidates, struct error *err)
{
    if (!*pattern || has_open_bracket(pattern))
        return FAIL(err, ERROR_USAGE,
                    "%s needs a name, or a glob such as 'parse_*' or 'lib[cm].so*'; not '%s'",
                    option, pattern);
    struct text nearest = {0};
    bool ok = append_nearest(&nearest, &selection->store, pattern, candidates, err);
    bool is_regex = strstr(pattern, ".*") || strpbrk(pattern, "^$|\\");
    selection_remark(selection, "%s '%s' matches no %s%s%s", option, pattern, what,
                     is_regex ? " (a pattern is a glob, as in 'parse_*', and no regular expression)"
                              : "",
                     text_string(&nearest));
    text_deinit(&nearest);
    return ok;
}

bool match_function_pattern(struct selection *selection, const char *option, const char *pattern,
                            struct symbol_ids *found, struct error *err)
{
    size_t before = found->ids.count;
    return match_functions(selection, pattern, found, err) &&
           (found->ids.count > before ||
            explain_no_match(selection, option, pattern, "function", FUNCTION_NAMES, err));
}

bool match_dso_pattern(struct selection *selection, const char *option, const char *pattern,
                       struct symbol_ids *found, struct error *err)
{
    size_t before = found->ids.count;
    return add_matches(selection, NULL, pattern, false, found, err) &&
           (found->ids.count > before ||
            explain_no_match(selection, option, pattern, "DSO",
                             "SELECT DISTINCT short_name FROM dsos WHERE id > 0", err));
}

static bool hide_others(struct selection *selection, const struct symbol_ids *kept,
                        struct error *err)
{
    size_t count;
    if (!store_id_bound(&selection->store, "symbols", &count, err))
        return false;
    bool *is_kept = calloc(count + 1, sizeof *is_kept), ok = is_kept;
    vector_each (id, &kept->ids)
        if (ok && (uint64_t)*id < count)
            is_kept[*id] = true;
    for (size_t id = 0; ok && id < count; id++)
        ok = is_kept[id] || vector_push(&selection->hidden.ids, (int64_t)id);
    free(is_kept);
    return ok || fail_no_memory(err);
}

bool match_hidden(struct selection *selection, struct error *err)
{
    struct symbol_ids kept = {0}, *hidden = &selection->hidden;
    bool ok = true;
    for (const struct filter *filter = selection->options.filters; ok && filter->value; filter++) {
        if (filter->kind == FILTER_HIDE)
            ok = match_function_pattern(selection, "--hide", filter->value, hidden, err);
        else if (filter->kind == FILTER_HIDE_DSO)
            ok = match_dso_pattern(selection, "--hide-dso", filter->value, hidden, err);
        else if (filter->kind == FILTER_ONLY)
            ok = match_function_pattern(selection, "--only", filter->value, &kept, err);
        else if (filter->kind == FILTER_ONLY_DSO)
            ok = match_dso_pattern(selection, "--only-dso", filter->value, &kept, err);
    }
    if (selection_filter(selection, FILTER_ONLY) || selection_filter(selection, FILTER_ONLY_DSO))
        ok = ok && hide_others(selection, &kept, err);
    vector_free(&kept.ids);
    return ok;
}

void symbol_ids_append(struct text *sql, const struct symbol_ids *symbols)
{
    text_append_string(sql, "(");
    vector_each (id, &symbols->ids)
        text_format(sql, "%s%" PRId64, id == symbols->ids.items ? "" : ", ", *id);
    text_append_string(sql, ")");
}
