#include "query/select/function_names.h"

#include "naming/name_forms.h"
#include "query/select/nearest.h"

#include <inttypes.h>

#define BLANKS " \t\r\n"
#define FUNCTION_NAMES "SELECT DISTINCT name FROM symbols WHERE id > 0"

// Keeps the symbols of the best match so far.
struct matcher {
    struct symbol_ids *found;
    size_t first; // of those that this search added
    enum name_match best;
};

static void offer(struct matcher *matcher, enum name_match match, struct rows *row)
{
    if (match == MATCH_NONE || match < matcher->best)
        return;
    if (match > matcher->best)
        matcher->found->ids.count = matcher->first;
    matcher->best = match;
    if (!vector_push(&matcher->found->ids, rows_integer(row, 0)))
        row->failed = !fail_no_memory(row->err);
}

static bool match_as_typed(const struct selection *selection, const char *name,
                           struct symbol_ids *found, struct error *err)
{
    struct matcher matcher = {found, found->ids.count, MATCH_NONE};
    struct name_scratch scratch = {0};
    struct rows rows = rows_start(&selection->store,
                                  "SELECT symbol_id, name, linkage_name, sym_start, kind = "
                                  "'inlined', code = 'jit' AND kind = 'function' "
                                  "FROM symbol_facts LEFT JOIN symbol_info ON id = symbol_id",
                                  err);
    while (rows_next(&rows)) {
        struct function_name function = {rows_text(&rows, 1), rows_text(&rows, 2),
                                         rows_integer(&rows, 3), rows_integer(&rows, 4),
                                         rows_integer(&rows, 5)};
        offer(&matcher, name_matches(name, &function, matcher.best, &scratch), &rows);
    }
    bool had_memory = name_scratch_deinit(&scratch);
    return rows_finish(&rows) && (had_memory || fail_no_memory(err));
}

// Blanks that were copied with a name are no part of it, unless a function has them.
bool match_functions(const struct selection *selection, const char *name, struct symbol_ids *found,
                     struct error *err)
{
    size_t before = found->ids.count;
    const char *start = name + strspn(name, BLANKS), *end = strchr(start, '\0');
    while (end > start && strchr(BLANKS, end[-1]))
        end--;
    if (!match_as_typed(selection, name, found, err))
        return false;
    if (found->ids.count > before || (start == name && !*end))
        return true;
    char *trimmed = strndup(start, (size_t)(end - start));
    bool ok = trimmed ? match_as_typed(selection, trimmed, found, err) : fail_no_memory(err);
    free(trimmed);
    return ok;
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
    return (!*pattern || match_functions(selection, pattern, found, err)) &&
           (found->ids.count > before ||
            explain_no_match(selection, option, pattern, "function", FUNCTION_NAMES, err));
}

bool match_dso_pattern(struct selection *selection, const char *pattern, struct symbol_ids *found,
                       struct error *err)
{
    struct matcher matcher = {found, found->ids.count, MATCH_NONE};
    struct rows rows = rows_start(&selection->store,
                                  "SELECT symbol_id, dso, stable_dso, long_name FROM "
                                  "symbol_facts CROSS JOIN dsos ON id = dso_id",
                                  err);
    while (*pattern && rows_next(&rows)) {
        enum name_match best = MATCH_NONE;
        for (int column = 1; column <= 3; column++)
            best = (enum name_match)max_u64(best, text_matches(pattern, rows_text(&rows, column)));
        offer(&matcher, best, &rows);
    }
    return rows_finish(&rows) &&
           (matcher.best != MATCH_NONE ||
            explain_no_match(selection, "--dso", pattern, "DSO",
                             "SELECT DISTINCT short_name FROM dsos WHERE id > 0", err));
}

void symbol_ids_append(struct text *sql, const struct symbol_ids *symbols)
{
    text_append_string(sql, "(");
    vector_each (id, &symbols->ids)
        text_format(sql, "%s%" PRId64, id == symbols->ids.items ? "" : ", ", *id);
    text_append_string(sql, ")");
}
