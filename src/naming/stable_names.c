#include "naming/stable_names.h"

#include "base/containers/tuple_table.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

bool stable_names_add(struct stable_names *names, uint64_t recording, const char *name)
{
    struct seen_name seen = {.name = string_pool_intern(&names->pool, name),
                             .recording = recording};
    return seen.name && name_parts_of(name, &names->pool, &names->scratch, &seen.parts) &&
           vector_push(&names->seen, seen);
}

static int order_of(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

// The strings are pooled, and any order serves that brings equal ones together.
static int order_of_texts(const char *a, const char *b)
{
    return order_of((uintptr_t)a, (uintptr_t)b);
}

static int then(int first, int second)
{
    return first ? first : second;
}

typedef int order(const void *, const void *);

// The end of the run of those that are equal to `first`.
static struct seen_name *end_of_run(struct seen_name *first, const struct seen_name *end, order *by)
{
    struct seen_name *next = first;
    while (next < end && !by(first, next))
        next++;
    return next;
}

static int by_tail_in_recording(const void *left, const void *right)
{
    const struct seen_name *a = left, *b = right;
    return then(order_of_texts(a->parts.tail, b->parts.tail), order_of(a->recording, b->recording));
}

// Files with the same tail in one recording are known by their paths from the folder that they
// share. Those go into `known`, alone and with their recording.
static bool tell_files_apart(struct stable_names *names, struct seen_name *first,
                             const struct seen_name *end, struct tuple_table *known)
{
    const char *path = first->parts.path;
    size_t shared = strlen(path);
    bool differ = false;
    for (const struct seen_name *seen = first; seen < end; seen++) {
        const char *other = seen->parts.path;
        size_t most = min_u64(shared, strlen(other) - strlen(seen->parts.tail));
        differ |= other != path;
        shared = 0;
        for (size_t i = 0; i < most && path[i] == other[i]; i++)
            shared = path[i] == '/' ? i + 1 : shared;
    }
    for (struct seen_name *seen = first; differ && seen < end; seen++)
        if (!(seen->file = string_pool_intern(&names->pool, seen->parts.path + shared)) ||
            !tuple_number(known, (uint64_t[]){(uintptr_t)seen->file, 0, 0}) ||
            !tuple_number(known, (uint64_t[]){(uintptr_t)seen->file, 1, seen->recording}))
            return false;
    return true;
}

// The longest ending by which some recording knows a file, unless this one knows another by it.
static const char *choose_file(const struct stable_names *names, const struct seen_name *seen,
                               const struct tuple_table *known)
{
    const char *path = seen->parts.path, *tail = path + strlen(path) - strlen(seen->parts.tail);
    for (const char *at = path; at < tail; at = strchr(at, '/') + 1) {
        const char *file = string_pool_find(&names->pool, at);
        if (file && tuple_find(known, (uint64_t[]){(uintptr_t)file, 0, 0}) &&
            (file == seen->file ||
             !tuple_find(known, (uint64_t[]){(uintptr_t)file, 1, seen->recording})))
            return file;
    }
    return seen->parts.tail;
}

static bool settle_files(struct stable_names *names, struct seen_name *first, struct seen_name *end)
{
    struct tuple_table known = {.width = 3};
    bool ok = true;
    qsort(first, (size_t)(end - first), sizeof *first, by_tail_in_recording);
    for (struct seen_name *run = first, *next; ok && run < end; run = next) {
        next = end_of_run(run, end, by_tail_in_recording);
        ok = tell_files_apart(names, run, next, &known);
    }
    for (struct seen_name *seen = first; seen < end; seen++)
        seen->file = choose_file(names, seen, &known);
    tuple_table_deinit(&known);
    return ok;
}

static int by_function(const void *left, const void *right)
{
    const struct seen_name *a = left, *b = right;
    return then(order_of_texts(a->parts.head, b->parts.head), order_of_texts(a->file, b->file));
}

static int by_recording(const void *left, const void *right)
{
    const struct seen_name *a = left, *b = right;
    return then(by_function(a, b), order_of(a->recording, b->recording));
}

static int by_column(const void *left, const void *right)
{
    const struct seen_name *a = left, *b = right;
    return then(by_function(a, b), order_of(a->parts.column, b->parts.column));
}

static int by_column_and_line(const void *left, const void *right)
{
    const struct seen_name *a = left, *b = right;
    return then(by_column(a, b),
                then(order_of(a->recording, b->recording), order_of(a->parts.line, b->parts.line)));
}

// Namesakes in one file, which start in one column. An edit moves their lines but keeps their
// order, so they take the lines of the first recording, if each recording has as many and no line
// would be two functions. Otherwise each keeps its own.
static bool match_by_order(struct seen_name *first, const struct seen_name *end)
{
    VECTOR(uint32_t) lines = {0};
    struct hash_table rank_of_line = {0};
    bool ok = true, agree = true;
    size_t rank = 0;
    for (struct seen_name *seen = first; ok && agree && seen < end; seen++) {
        bool starts = seen == first || seen[-1].recording != seen->recording;
        bool ends = seen + 1 == end || seen[1].recording != seen->recording;
        rank = starts ? 1 : rank + (seen[-1].parts.line != seen->parts.line);
        if (seen->recording == first->recording && rank > lines.count)
            ok = vector_push(&lines, seen->parts.line);
        uint64_t known = hash_table_number(&rank_of_line, seen->parts.line);
        ok = ok && (known || hash_table_add_number(&rank_of_line, seen->parts.line, rank));
        agree = rank <= lines.count && (!ends || rank == lines.count) && (!known || known == rank);
        seen->line = agree ? lines.items[rank - 1] : 0;
    }
    for (struct seen_name *seen = first; !agree && seen < end; seen++)
        seen->line = seen->parts.line;
    vector_free(&lines);
    hash_table_deinit(&rank_of_line);
    return ok;
}

// Of the functions that have one name in one file.
static bool settle_places(struct seen_name *first, struct seen_name *end)
{
    bool needs_places = first->parts.is_anonymous, ok = true;
    for (const struct seen_name *seen = first + 1; seen < end; seen++)
        needs_places |=
            seen[-1].recording == seen->recording && (seen[-1].parts.line != seen->parts.line ||
                                                      seen[-1].parts.column != seen->parts.column);
    if (!needs_places)
        return true;
    qsort(first, (size_t)(end - first), sizeof *first, by_column_and_line);
    for (struct seen_name *run = first, *next; ok && run < end; run = next) {
        next = end_of_run(run, end, by_column);
        ok = match_by_order(run, next);
    }
    return ok;
}

static bool settle_scripts(struct stable_names *names)
{
    struct seen_name *first = names->seen.items, *end = first;
    vector_each (seen, &names->seen)
        if (*seen->parts.path) {
            struct seen_name script = *seen;
            *seen = *end;
            *end++ = script;
        }
    bool ok = settle_files(names, first, end);
    qsort(first, (size_t)(end - first), sizeof *first, by_recording);
    for (struct seen_name *run = first, *next; ok && run < end; run = next) {
        next = end_of_run(run, end, by_function);
        ok = settle_places(run, next);
    }
    return ok;
}

// The pooled text before the head's last dot; NULL if there is none, or memory ran out.
static const char *stem_of(struct stable_names *names, const char *head)
{
    const char *dot = strrchr(head, '.');
    if (!dot)
        return NULL;
    text_clear(&names->scratch);
    text_append(&names->scratch, head, (size_t)(dot - head));
    const char *stem = string_pool_intern(&names->pool, text_string(&names->scratch));
    names->scratch.failed |= !stem;
    return stem;
}

// In C `parse.cold` is a part of `parse`, but in Go `main.cold` is a function beside `main.hot`.
static bool join_split_functions(struct stable_names *names)
{
    struct hash_table packages = {0};
    bool ok = true;
    vector_each (seen, &names->seen) {
        const char *stem = seen->parts.may_be_split ? NULL : stem_of(names, seen->parts.head);
        ok = ok && (!stem || hash_table_find(&packages, (uintptr_t)stem) ||
                    hash_table_add_number(&packages, (uintptr_t)stem, 1));
    }
    vector_each (seen, &names->seen) {
        const char *stem = seen->parts.may_be_split ? stem_of(names, seen->parts.head) : NULL;
        if (stem && !strpbrk(stem, "/)") && !hash_table_find(&packages, (uintptr_t)stem))
            seen->parts.head = stem;
    }
    hash_table_deinit(&packages);
    return ok;
}

static const char *spell(struct stable_names *names, const struct seen_name *seen)
{
    struct text *text = &names->scratch;
    if (!seen->file)
        return seen->parts.head;
    text_clear(text);
    text_format(text, "%s%s", seen->parts.head, seen->file);
    if (seen->line)
        text_format(text, seen->parts.column ? ":%u:%u" : ":%u", seen->line, seen->parts.column);
    text_append_string(text, seen->parts.rest);
    return string_pool_intern(&names->pool, text_string(text));
}

static int by_stable_name(const void *left, const void *right)
{
    const struct seen_name *a = left, *b = right;
    return order_of_texts(a->stable, b->stable);
}

bool stable_names_settle(struct stable_names *names)
{
    if (!names->seen.count)
        return true;
    struct seen_name *first = names->seen.items, *end = first + names->seen.count;
    bool ok = join_split_functions(names) && settle_scripts(names);
    for (struct seen_name *seen = first; ok && seen < end; seen++)
        ok = (seen->stable = spell(names, seen));
    qsort(first, names->seen.count, sizeof *first, by_stable_name);
    for (struct seen_name *run = first, *next; ok && run < end; run = next) {
        next = end_of_run(run, end, by_stable_name);
        bool varies = false;
        for (const struct seen_name *seen = run; seen < next; seen++)
            varies |= seen->name != run->name;
        for (struct seen_name *seen = run; ok && varies && seen < next; seen++)
            ok = seen->name == seen->stable ||
                 hash_table_find(&names->by_name, (uintptr_t)seen->name) ||
                 hash_table_add_pointer(&names->by_name, (uintptr_t)seen->name,
                                        (void *)seen->stable);
    }
    return ok && !names->scratch.failed;
}

const char *stable_name(const struct stable_names *names, const char *name)
{
    const char *pooled = names->by_name.count ? string_pool_find(&names->pool, name) : NULL;
    const char *stable = pooled ? hash_table_pointer(&names->by_name, (uintptr_t)pooled) : NULL;
    return stable ? stable : name;
}

void stable_name_clue(const char *name, struct text *clue)
{
    struct stable_names alone = {0};
    const char *best = "";
    size_t longest = 0;
    clue->failed |= !stable_names_add(&alone, 0, name) || !join_split_functions(&alone);
    vector_each (seen, &alone.seen) {
        const char *head = seen->parts.head;
        const char *parts[] = {head + (has_prefix(head, "JS:") ? strlen("JS:") : 0),
                               seen->parts.tail};
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            for (const char *at = parts[i]; *at;) {
                size_t length = strspn(at, LETTERS);
                if (length > longest)
                    best = at, longest = length;
                at += length ? length : 1;
            }
    }
    text_append(clue, best, longest);
    stable_names_deinit(&alone);
}

void stable_names_deinit(struct stable_names *names)
{
    vector_free(&names->seen);
    hash_table_deinit(&names->by_name);
    string_pool_deinit(&names->pool);
    text_deinit(&names->scratch);
}
