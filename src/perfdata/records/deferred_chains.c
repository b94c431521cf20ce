#include "perfdata/records/deferred_chains.h"

enum {
    MAX_HELD_BYTES = 64 << 20,
};

struct held_sample {
    struct held_sample *next;
    struct record record;
    size_t size;
    _Alignas(uint64_t) unsigned char contents[];
};

static size_t size_of_words(struct words words)
{
    return words.count * sizeof(uint64_t);
}

// Of all that the sample points at.
static size_t size_of_contents(const struct sample *sample)
{
    const struct sample_extras *extras = sample->extras;
    size_t size = size_of_words(sample->chain);
    if (extras)
        size += sizeof *extras + size_of_words(extras->branches) +
                size_of_words(extras->user_registers.values) +
                size_of_words(extras->interrupt_registers.values) + cursor_left(&extras->raw) +
                cursor_left(&extras->user_stack);
    return size;
}

static unsigned char *append(unsigned char **room, const void *bytes, size_t size)
{
    unsigned char *start = *room;
    if (size)
        memcpy(start, bytes, size);
    *room += size;
    return start;
}

static void move_words(struct words *words, unsigned char **room)
{
    words->bytes = append(room, words->bytes, size_of_words(*words));
}

static void move_cursor(struct cursor *c, unsigned char **room)
{
    *c = cursor_over(append(room, c->at, cursor_left(c)), cursor_left(c), c->swap);
}

// Copies all that the sample points at to `room`, the chain last. Returns the end of the copy.
static unsigned char *move_contents(struct sample *sample, unsigned char *room)
{
    if (sample->extras) {
        struct sample_extras *extras = (void *)append(&room, sample->extras, sizeof *extras);
        move_words(&extras->branches, &room);
        move_words(&extras->user_registers.values, &room);
        move_words(&extras->interrupt_registers.values, &room);
        move_cursor(&extras->raw, &room);
        move_cursor(&extras->user_stack, &room);
        sample->extras = extras;
    }
    move_words(&sample->chain, &room);
    return room;
}

// Moves all of `from` to the end of `to`.
static void splice(struct held_list *to, struct held_list *from)
{
    if (!from->first)
        return;
    *(to->first ? &to->last->next : &to->first) = from->first;
    to->last = from->last;
    *from = (struct held_list){0};
}

static struct deferring_thread *find_thread(const struct deferred_chains *chains, int32_t tid)
{
    size_t number = hash_table_number(&chains->thread_by_tid, (uint32_t)tid);
    return number && chains->threads.items ? &chains->threads.items[number - 1] : NULL;
}

// NULL when memory runs out.
static struct deferring_thread *get_thread(struct deferred_chains *chains, int32_t tid)
{
    struct deferring_thread *thread = find_thread(chains, tid);
    if (thread)
        return thread;
    if (!vector_push(&chains->threads, (struct deferring_thread){0}) ||
        !hash_table_add_number(&chains->thread_by_tid, (uint32_t)tid, chains->threads.count))
        return NULL;
    return &chains->threads.items[chains->threads.count - 1];
}

static bool has_user_part_of(const struct deferring_thread *thread, const struct held_sample *held)
{
    struct words chain = held->record.sample.chain;
    return thread->user_part.length && words_at(chain, chain.count - 1) == thread->cookie;
}

bool deferred_chains_hold(struct deferred_chains *chains, const struct record *sample)
{
    struct deferring_thread *thread = get_thread(chains, sample->tid);
    if (!thread)
        return false;
    size_t size = sizeof(struct held_sample) + size_of_contents(&sample->sample);
    struct held_sample *held = malloc(size);
    if (!held)
        return false;
    *held = (struct held_sample){.record = *sample, .size = size};
    move_contents(&held->record.sample, held->contents);
    splice(has_user_part_of(thread, held) ? &chains->released : &thread->held,
           &(struct held_list){held, held});
    chains->held_bytes += size;
    if (chains->held_bytes > MAX_HELD_BYTES)
        deferred_chains_release_all(chains);
    return true;
}

void deferred_chains_release_thread(struct deferred_chains *chains, int32_t tid)
{
    struct deferring_thread *thread = find_thread(chains, tid);
    if (!thread)
        return;
    splice(&chains->released, &thread->held);
    text_deinit(&thread->user_part);
    thread->user_part = (struct text){0};
}

void deferred_chains_release_all(struct deferred_chains *chains)
{
    vector_each (thread, &chains->threads)
        splice(&chains->released, &thread->held);
}

bool deferred_chains_supply(struct deferred_chains *chains, int32_t tid, uint64_t cookie,
                            struct words user_part)
{
    struct deferring_thread *thread = get_thread(chains, tid);
    if (!thread)
        return false;
    splice(&chains->released, &thread->held);
    thread->cookie = cookie;
    text_clear(&thread->user_part);
    text_append(&thread->user_part, &(uint64_t){PERF_CONTEXT_USER}, sizeof(uint64_t));
    text_append(&thread->user_part, user_part.bytes, size_of_words(user_part));
    return !thread->user_part.failed;
}

static void drop_first_released(struct deferred_chains *chains)
{
    struct held_sample *held = chains->released.first;
    chains->released.first = held->next;
    chains->held_bytes -= held->size;
    free(held);
}

bool deferred_chains_take(struct deferred_chains *chains, struct record *sample,
                          struct arena *arena, size_t *bytes, struct diagnostics *diagnostics)
{
    *sample = chains->released.first->record;
    struct words *chain = &sample->sample.chain;
    const struct deferring_thread *thread = find_thread(chains, sample->tid);
    bool joined = has_user_part_of(thread, chains->released.first);
    if (!joined)
        diagnostics_add(
            diagnostics, DIAGNOSTIC_TRUNCATED_STACK, "deferred user chain", 1,
            "The deferred user part of a chain never came, because its thread did not "
            "return to user space or the record was lost. Only kernel frames are kept.");
    chain->count--; // the cookie

    size_t user_size = joined ? thread->user_part.length : 0;
    size_t size = size_of_contents(&sample->sample) + user_size;
    unsigned char *room = arena_allocate(arena, size);
    if (!room)
        return false;
    room = move_contents(&sample->sample, room);
    append(&room, thread->user_part.bytes, user_size);
    chain->count += user_size / sizeof(uint64_t);
    *bytes += size;
    drop_first_released(chains);
    return true;
}

void deferred_chains_deinit(struct deferred_chains *chains)
{
    deferred_chains_release_all(chains);
    while (chains->released.first)
        drop_first_released(chains);
    vector_each (thread, &chains->threads)
        text_deinit(&thread->user_part);
    vector_free(&chains->threads);
    hash_table_deinit(&chains->thread_by_tid);
}
