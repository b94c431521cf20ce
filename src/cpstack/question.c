// A path's state is the answer itself, but for QUESTION_HAS the number of patterns that it has met.
// Taking each at its outermost frame leaves the most room for the rest.
#include "cpstack/question.h"

#include "base/containers/hash.h"

enum {
    MOST_CACHED_BYTES = 32 << 20,
    PATHS_WORTH_A_STEP = 4, // a pass reads the tree in order, and a walk does not
};

static bool is_in_set(const struct question *question, size_t set, uint32_t path)
{
    uint32_t symbol = snapshot_symbol(question->snapshot, path);
    return question->sets[set * question->set_words + symbol / 64] >> symbol % 64 & 1;
}

static uint32_t root_state(const struct question *question)
{
    return question->kind == QUESTION_TRIM ? ROOT_PATH : 0;
}

static inline uint32_t next_state(const struct question *question, uint32_t above, uint32_t path)
{
    uint32_t parent = snapshot_parent(question->snapshot, path);
    switch (question->kind) {
    case QUESTION_HAS:
        return above + (above < question->set_count && is_in_set(question, above, path));
    case QUESTION_CALLS:
        return above || (parent != ROOT_PATH && is_in_set(question, 1, path) &&
                         is_in_set(question, 0, parent));
    case QUESTION_FIND:
        return is_in_set(question, 0, path) ? path : above;
    default:
        return is_in_set(question, 0, path) ? above : path;
    }
}

static bool answer_all(struct question *question, struct error *err)
{
    size_t count = snapshot_path_count(question->snapshot);
    uint32_t *states = question->states = malloc(count * sizeof *states);
    if (!states)
        return fail_no_memory(err);
    states[0] = 0;
    states[ROOT_PATH] = root_state(question);
    for (uint32_t path = ROOT_PATH + 1; path < count; path++)
        states[path] =
            next_state(question, states[snapshot_parent(question->snapshot, path)], path);
    if (question->cache)
        question->cache->bytes += count * sizeof *states;
    return true;
}

static bool answer_one(struct question *question, uint32_t path, uint32_t *state, struct error *err)
{
    if (!snapshot_climb(question->snapshot, path, &question->chain, err))
        return false;
    *state = path ? root_state(question) : 0;
    for (size_t i = question->chain.paths.count; i--;)
        *state = next_state(question, *state, question->chain.paths.items[i]);
    question->steps += question->chain.paths.count;
    return question->steps < snapshot_path_count(question->snapshot) / PATHS_WORTH_A_STEP ||
           answer_all(question, err);
}

bool question_answer(struct question *question, uint32_t path, uint32_t *answer, struct error *err)
{
    if (LIKELY(question->states))
        *answer = question->states[path];
    else if (!answer_one(question, path, answer, err))
        return false;
    if (question->kind == QUESTION_HAS)
        *answer = *answer == question->set_count;
    return true;
}

void question_release(void *released)
{
    struct question *question = released;
    if (--question->references)
        return;
    snapshot_release(question->snapshot);
    text_deinit(&question->patterns);
    vector_free(&question->chain.paths);
    free(question->sets);
    free(question->states);
    free(question);
}

static const char *next_pattern(const struct text *patterns, const char *pattern)
{
    pattern += strlen(pattern) + 1;
    return pattern < patterns->bytes + patterns->length ? pattern : NULL;
}

static bool fill_sets(struct question *question, struct error *err)
{
    const struct symbol_list *symbols = &question->snapshot->symbols;
    const struct text *patterns = &question->patterns;
    const char *pattern = patterns->bytes;
    bool takes_dso = question->kind == QUESTION_FIND || question->kind == QUESTION_TRIM;
    const char *dso = takes_dso ? next_pattern(patterns, pattern) : NULL;
    for (const char *at = pattern; at != dso; at = next_pattern(patterns, at))
        question->set_count++;
    question->set_words = symbols->count / 64 + 1;
    if (!(question->sets = calloc(question->set_count * question->set_words, sizeof(uint64_t))))
        return fail_no_memory(err);
    for (uint64_t *set = question->sets; pattern != dso; set += question->set_words) {
        uint8_t *marks = symbol_list_match(symbols, pattern, dso, err);
        if (!marks)
            return false;
        for (size_t id = 0; id < symbols->count; id++)
            set[id / 64] |= (uint64_t)marks[id] << id % 64;
        free(marks);
        pattern = next_pattern(patterns, pattern);
    }
    return true;
}

static struct question *make_question(struct snapshot *snapshot, enum question_kind kind,
                                      const struct text *patterns, struct error *err)
{
    struct question *question = malloc(sizeof *question);
    if (!question)
        return fail_no_memory(err), NULL;
    *question =
        (struct question){.references = 1, .kind = kind, .snapshot = snapshot_keep(snapshot)};
    text_append(&question->patterns, patterns->bytes, patterns->length);
    if (question->patterns.failed ? fail_no_memory(err) : fill_sets(question, err))
        return question;
    question_release(question);
    return NULL;
}

struct question *question_find(struct question_cache *cache, struct snapshot *snapshot,
                               enum question_kind kind, const struct text *patterns,
                               struct error *err)
{
    // One question's states may take more than the limit, and must stay all the same.
    if (cache->bytes > MOST_CACHED_BYTES + 2 * snapshot_path_count(snapshot) * sizeof(uint32_t))
        question_cache_clear(cache);
    struct hash_search search = {.key = hash_bytes(patterns->bytes, patterns->length, kind)};
    for (struct hash_slot *slot; (slot = hash_table_next(&cache->by_hash, &search));) {
        struct question *known = slot->pointer;
        if (known->kind == kind && known->patterns.length == patterns->length &&
            memcmp(known->patterns.bytes, patterns->bytes, patterns->length) == 0)
            return known;
    }
    struct question *question = make_question(snapshot, kind, patterns, err);
    if (!question)
        return NULL;
    if (!hash_table_add_pointer(&cache->by_hash, search.key, question)) {
        question_release(question);
        return fail_no_memory(err), NULL;
    }
    question->cache = cache;
    cache->bytes += sizeof *question + question->patterns.capacity +
                    question->set_count * question->set_words * sizeof(uint64_t);
    return question;
}

void question_cache_clear(struct question_cache *cache)
{
    for (size_t i = 0; i < cache->by_hash.capacity; i++) {
        struct question *question = cache->by_hash.slots[i].pointer;
        if (!question)
            continue;
        question->cache = NULL;
        question_release(question);
    }
    hash_table_deinit(&cache->by_hash);
    *cache = (struct question_cache){0};
}
