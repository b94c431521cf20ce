// While a pattern is tried, a candidate's mark is one more than how well it matches.
#include "naming/patterns.h"

#include <stdlib.h>

#define BLANKS " \t\r\n"

static enum name_match rate(struct symbol_choice *choice, size_t index, enum name_match match,
                            enum name_match best)
{
    choice->marks[index] = (uint8_t)(match + 1);
    return match > best ? match : best;
}

static void keep_best(struct symbol_choice *choice, enum name_match best)
{
    for (size_t i = 0; i < choice->count; i++)
        choice->marks[i] = best != MATCH_NONE && choice->marks[i] == best + 1;
}

static enum name_match rate_functions(struct symbol_choice *choice, const char *pattern,
                                      struct name_scratch *scratch)
{
    enum name_match best = MATCH_NONE;
    for (size_t i = 0; *pattern && i < choice->count; i++)
        if (choice->marks[i])
            best = rate(choice, i,
                        name_matches(pattern, &choice->symbols[i].function, best, scratch), best);
    return best;
}

// Blanks that were copied with a name are no part of it, unless a function has them.
bool narrow_to_functions(struct symbol_choice *choice, const char *pattern)
{
    const char *start = pattern + strspn(pattern, BLANKS), *end = strchr(start, '\0');
    while (end > start && strchr(BLANKS, end[-1]))
        end--;
    struct name_scratch scratch = {0};
    bool had_memory = true;
    enum name_match best = rate_functions(choice, pattern, &scratch);
    if (best == MATCH_NONE && (start != pattern || *end)) {
        char *trimmed = strndup(start, (size_t)(end - start));
        if ((had_memory = trimmed))
            best = rate_functions(choice, trimmed, &scratch);
        free(trimmed);
    }
    keep_best(choice, best);
    return name_scratch_deinit(&scratch) && had_memory;
}

void narrow_to_dsos(struct symbol_choice *choice, const char *pattern)
{
    enum name_match best = MATCH_NONE;
    for (size_t i = 0; *pattern && i < choice->count; i++) {
        const struct named_symbol *symbol = &choice->symbols[i];
        const char *names[] = {symbol->dso, symbol->stable_dso, symbol->dso_path};
        enum name_match match = MATCH_NONE;
        for (size_t form = 0; choice->marks[i] && form < COUNT_OF(names); form++)
            match = (enum name_match)max_u64(match, text_matches(pattern, names[form]));
        if (choice->marks[i])
            best = rate(choice, i, match, best);
    }
    keep_best(choice, best);
}
