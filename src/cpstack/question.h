// What a function with patterns asks of a path. Each answer follows from that for the path's
// parent, so it takes a walk down one stack or, once those add up, one pass over the tree for all
// paths.
#pragma once

#include "cpstack/snapshot.h"

enum question_kind {
    QUESTION_HAS,   // the patterns are of functions, outer first; the answer is 0 or 1
    QUESTION_CALLS, // the same, for a caller and a callee
    QUESTION_FIND,  // of a function, and perhaps a DSO; the answer is a path, or 0
    QUESTION_TRIM,  // the same
};

struct question {
    size_t references;
    enum question_kind kind;
    struct snapshot *snapshot;
    struct text patterns; // each ends in a NUL
    uint64_t *sets;       // for each pattern of a function, a bit for each symbol
    size_t set_count, set_words;
    uint32_t *states; // by path, or NULL
    size_t steps;     // that were walked while there were none
    struct chain chain;
    struct question_cache *cache; // NULL once it has left it
};

// Keeps questions for the next row or statement, up to a number of bytes. All zeros is empty.
struct question_cache {
    struct hash_table by_hash;
    size_t bytes;
};

// Finds or makes one; NULL on failure. It lasts until the cache is next used, unless it is kept.
// All questions in a cache are about one snapshot.
struct question *question_find(struct question_cache *cache, struct snapshot *snapshot,
                               enum question_kind kind, const struct text *patterns,
                               struct error *err);
void question_cache_clear(struct question_cache *cache);

static inline struct question *question_keep(struct question *question)
{
    question->references++;
    return question;
}

void question_release(void *released);

bool question_answer(struct question *question, uint32_t path, uint32_t *answer, struct error *err);
