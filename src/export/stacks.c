#include "export/stacks.h"

#include "base/hash.h"

#include <inttypes.h>

enum {
    CHAIN_CACHE_SIZE = 1 << 17,
};

// Only the chain's words are compared by their 64-bit hash; the rest is compared in full.
struct chain_key {
    uint64_t words_hash;
    uint32_t leaf_frame, event_id;
    uint32_t user_version, kernel_version;
};

struct cached_chain {
    struct chain_key key; // `event_id` is never 0, so a free entry matches nothing
    uint32_t tally;
    enum chain_cut cut;
};

bool stacks_init(struct stacks *stacks, struct frames *frames, struct error *err)
{
    *stacks = (struct stacks){.frames = frames};
    chain_init(&stacks->chain, frames->machines->search);
    stacks->cache = calloc(CHAIN_CACHE_SIZE, sizeof *stacks->cache);
    return stacks->cache ? call_tree_init(&stacks->tree, err) : fail_no_memory(err);
}

void stacks_deinit(struct stacks *stacks)
{
    call_tree_deinit(&stacks->tree);
    tallies_deinit(&stacks->by_path);
    tallies_deinit(&stacks->chainless);
    chain_deinit(&stacks->chain);
    vector_free(&stacks->path);
    free(stacks->cache);
}

// Appends `frame`, after the frames that it is inlined into.
static bool push_frames(struct stacks *stacks, uint32_t frame)
{
    const struct frame *all = stacks->frames->all.items;
    size_t end = stacks->path.count;
    for (uint32_t outer = frame; outer; outer = all[outer].inlined_into)
        end++;
    if (!vector_reserve(&stacks->path, end))
        return false;
    stacks->path.count = end;
    for (; frame; frame = all[frame].inlined_into)
        stacks->path.items[--end] = frame;
    return true;
}

// Turns the chain's `count` innermost addresses into frames, in caller order.
static bool resolve_chain(struct stacks *stacks, const struct record *record, struct actor actor,
                          size_t count, struct error *err)
{
    struct frames *frames = stacks->frames;
    bool with_inlines = frames->settings->inline_frames;
    stacks->path.count = 0;
    if (!vector_reserve(&stacks->path, count))
        return fail_no_memory(err);
    while (count--) {
        struct code_address code = stacks->chain.addresses.items[count];
        if (UNLIKELY(stacks->chain.enters_guest) &&
            !machines_actor(frames->machines, record, code.mode, &actor, err))
            return false;
        const struct place *place = frames_resolve(frames, actor, code, err);
        if (!place)
            return false;
        if (!with_inlines)
            stacks->path.items[stacks->path.count++] = place->frame;
        else if (!push_frames(stacks, place->frame))
            return fail_no_memory(err);
    }
    return true;
}

// The leaf node of the chain at hand; 0 on failure.
static uint32_t add_to_tree(struct stacks *stacks, const struct record *record, struct actor actor,
                            struct error *err)
{
    struct chain *chain = &stacks->chain;
    uint32_t max_stack = stacks->frames->settings->max_stack;
    size_t limit = max_stack ? max_stack : SIZE_MAX;
    if (!resolve_chain(stacks, record, actor, min_u64(chain->addresses.count, limit), err))
        return 0;
    size_t first = stacks->path.count - min_u64(stacks->path.count, limit);
    if (first || chain->addresses.count > limit)
        chain->cut = CUT_BY_OPTION;

    uint32_t node = ROOT_PATH;
    if (chain->cut) {
        uint32_t marker = frames_truncated(stacks->frames, err);
        node = marker ? call_tree_descend(&stacks->tree, node, marker, err) : 0;
    }
    for (size_t i = first; node && i < stacks->path.count; i++)
        node = call_tree_descend(&stacks->tree, node, stacks->path.items[i], err);
    return node;
}

// Fills the entry's tally, which stays 0 if the sample has no stack, and its cut.
static bool walk_stack(struct stacks *stacks, const struct record *record, struct actor actor,
                       uint32_t event_id, struct cached_chain *entry, struct error *err)
{
    struct chain *chain = &stacks->chain;
    uint32_t kernel_limit = chain->kernel_limit;
    if (!chain_collect(chain, stacks->frames, record, actor, err))
        return false;
    if (chain->kernel_limit != kernel_limit)
        memset(stacks->cache, 0, CHAIN_CACHE_SIZE * sizeof *stacks->cache);

    // Lines and inlines live on nodes, so for them a sample with no chain needs one too.
    const struct export_settings *settings = stacks->frames->settings;
    if (!chain->addresses.count && (settings->lines || settings->inline_frames) &&
        !vector_push(&chain->addresses,
                     (struct code_address){record->sample.ip, record->mode, false}))
        return fail_no_memory(err);
    if (!chain->addresses.count)
        return true;

    uint32_t node = add_to_tree(stacks, record, actor, err);
    entry->tally = node ? tallies_find(&stacks->by_path, event_id, node, err) : 0;
    entry->cut = chain->cut;
    return entry->tally;
}

// The cache's slot for this chain, with its key in *key; NULL if more than the chain's words and
// the host's maps decide the stack.
static struct cached_chain *cache_slot(struct stacks *stacks, const struct record *record,
                                       struct actor actor, uint32_t event_id,
                                       const struct place *own, struct chain_key *key)
{
    struct words words = record->sample.chain;
    if (words.count < 2 || mode_is_guest(record->mode) ||
        (record->sample.extras && (has_stack_copy(record) || has_call_branches(record))))
        return NULL;

    uint64_t own_marker = record->mode == MODE_KERNEL ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
    bool starts_at_ip = words_at(words, 0) == own_marker &&
                        words_at(words, 1) == record->sample.ip &&
                        (record->mode == MODE_KERNEL || record->mode == MODE_USER);
    size_t skipped = starts_at_ip ? 2 * sizeof(uint64_t) : 0;
    *key = (struct chain_key){
        .words_hash = XXH3_64bits(words.bytes + skipped, words.count * sizeof(uint64_t) - skipped),
        .leaf_frame = starts_at_ip ? own->frame : 0,
        .event_id = event_id,
        .user_version = actor.thread->space->version,
        .kernel_version = actor.machine->kernel_version,
    };
    uint64_t context = pack_u32(key->user_version + (event_id << 20), key->leaf_frame);
    return &stacks->cache[(key->words_hash ^ hash_integer(context)) % CHAIN_CACHE_SIZE];
}

bool stacks_add_sample(struct stacks *stacks, const struct record *record, struct actor actor,
                       uint32_t event_id, const struct place *own, uint32_t *path,
                       struct error *err)
{
    struct cached_chain entry = {0};
    struct cached_chain *slot = cache_slot(stacks, record, actor, event_id, own, &entry.key);
    if (slot && memcmp(&slot->key, &entry.key, sizeof entry.key) == 0) {
        entry = *slot;
    } else {
        if (!walk_stack(stacks, record, actor, event_id, &entry, err))
            return false;
        if (slot && !stacks->chain.enters_guest)
            *slot = entry;
    }

    if (entry.tally) {
        stacks->cut_samples[entry.cut]++;
        *path = tallies_count(&stacks->by_path, entry.tally, record->sample.period);
        return true;
    }
    *path = 0;
    uint32_t tally = tallies_find(&stacks->chainless, event_id, own->symbol_id, err);
    if (tally)
        tallies_count(&stacks->chainless, tally, record->sample.period);
    return tally;
}

void stacks_report(const struct stacks *stacks, struct diagnostics *diagnostics)
{
    if (stacks->cut_samples[CUT_BY_OPTION])
        diagnostics_add(diagnostics, DIAGNOSTIC_TRUNCATED_STACK, "--max-stack",
                        stacks->cut_samples[CUT_BY_OPTION],
                        "Only the %" PRIu32 " frames nearest the leaf were kept. Export without "
                        "--max-stack to keep all.",
                        stacks->frames->settings->max_stack);
    if (stacks->cut_samples[CUT_BY_KERNEL])
        diagnostics_add(diagnostics, DIAGNOSTIC_TRUNCATED_STACK, "kernel.perf_event_max_stack",
                        stacks->cut_samples[CUT_BY_KERNEL],
                        "The chain fills the kernel's limit, so its outer frames are missing. "
                        "Raise the limit, as with sysctl kernel.perf_event_max_stack=1024, and "
                        "record again.");
    unwinder_report(stacks->frames->unwinder, diagnostics);
}
