// A name is as near as the fewest edits that turn the wanted text into some part of it, ignoring
// case. That finds `ns::Parser::parse` from `parse` as well as `main` from `mian`.
#include "query/select/nearest.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_SUGGESTIONS = 5,
    WANTED_BYTES = 64, // how much of each side is compared, which bounds the time
    CANDIDATE_BYTES = 512,
};

struct suggestion {
    size_t edits, length_difference;
    char name[CANDIDATE_BYTES + 1];
};

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// An edit adds, drops or changes a byte, or swaps two neighbours.
static size_t edits_to_part(const char *wanted, const char *name)
{
    size_t length = strnlen(wanted, WANTED_BYTES), best = length;
    size_t columns[3][WANTED_BYTES + 1] = {0};
    for (size_t i = 0; i <= length; i++)
        columns[0][i] = i;
    for (size_t j = 1; name[j - 1]; j++) {
        size_t *now = columns[j % 3];
        const size_t *last = columns[(j + 2) % 3], *earlier = columns[(j + 1) % 3];
        for (size_t i = 1; i <= length; i++) {
            now[i] = min_u64(min_u64(now[i - 1], last[i]) + 1,
                             last[i - 1] + !same_letter(wanted[i - 1], name[j - 1]));
            if (i > 1 && j > 1 && same_letter(wanted[i - 1], name[j - 2]) &&
                same_letter(wanted[i - 2], name[j - 1]))
                now[i] = min_u64(now[i], earlier[i - 2] + 1);
        }
        best = min_u64(best, now[length]);
    }
    return best;
}

static bool is_nearer(const struct suggestion *a, const struct suggestion *b)
{
    return a->edits != b->edits ? a->edits < b->edits : a->length_difference < b->length_difference;
}

// `best` is in order, and has a spare place at its end.
static size_t offer(struct suggestion *best, size_t count, const char *wanted, const char *name)
{
    struct suggestion offered;
    snprintf(offered.name, sizeof offered.name, "%s", name);
    offered.edits = edits_to_part(wanted, offered.name);
    offered.length_difference = (size_t)labs((long)strlen(name) - (long)strlen(wanted));
    size_t at = count;
    for (; at > 0 && is_nearer(&offered, &best[at - 1]); at--)
        best[at] = best[at - 1];
    best[at] = offered;
    return min_u64(count + 1, MOST_SUGGESTIONS);
}

bool append_nearest(struct text *list, const struct store *store, const char *wanted,
                    const char *candidates, struct error *err)
{
    struct suggestion best[MOST_SUGGESTIONS + 1];
    size_t count = 0;
    struct rows rows = rows_start(store, candidates, err);
    while (rows_next(&rows))
        count = offer(best, count, wanted, rows_text(&rows, 0));
    for (size_t i = 0; i < count && best[i].edits <= best[0].edits * 3 / 2; i++)
        text_format(list, "%s%s", i ? ", " : "; nearest: ", best[i].name);
    return rows_finish(&rows) && (!list->failed || fail_no_memory(err));
}

bool fail_with_nearest(const struct store *store, const char *what, const char *wanted,
                       const char *candidates, struct error *err)
{
    struct text list = {0};
    if (append_nearest(&list, store, wanted, candidates, err))
        error_set(err, ERROR_INPUT, "%s: no %s is called '%.*s'%s", store->path, what,
                  CANDIDATE_BYTES, wanted, text_string(&list));
    text_deinit(&list);
    return false;
}
