#include "stacks/stacks.h"

bool stacks_init(struct stacks *stacks, struct frames *frames, struct call_tree *tree,
                 enum architecture architecture, struct error *err)
{
    *stacks = (struct stacks){.frames = frames, .tree = tree};
    return (chain_init(&stacks->chain, frames->machines->chain_limit, architecture) &&
            chain_cache_init(&stacks->cache, stacks->chain.link_source)) ||
           fail_no_memory(err);
}

void stacks_deinit(struct stacks *stacks)
{
    chain_deinit(&stacks->chain);
    vector_free(&stacks->path);
    chain_cache_deinit(&stacks->cache);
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
    if (!vector_reserve(&stacks->path, count + 1))
        return fail_no_memory(err);
    stacks->path.count = 1;
    stacks->uncertain_callers = 0;
    // look_ahead has asked for those of a recorded chain.
    for (size_t i = 0; record->sample.extras && i < count; i++)
        prefetch(frames_cache_slot(frames, actor, stacks->chain.addresses.items[i]).set);
    while (count--) {
        struct code_address code = stacks->chain.addresses.items[count];
        if (UNLIKELY(stacks->chain.enters_guest) &&
            !machines_actor(frames->machines, record, code.mode, &actor, err))
            return false;
        const struct place *place = frames_resolve(frames, actor, code, err);
        if (!place)
            return false;
        if (UNLIKELY(place->is_uncertain) && (count || code.address != record->sample.ip))
            stacks->uncertain_callers++;
        if (!with_inlines)
            stacks->path.items[stacks->path.count++] = place->frame;
        else if (!push_frames(stacks, place->frame))
            return fail_no_memory(err);
    }
    return true;
}

// The leaf of the chain at hand; 0 on failure.
static uint32_t add_to_tree(struct stacks *stacks, const struct record *record, struct actor actor,
                            struct error *err)
{
    struct chain *chain = &stacks->chain;
    uint32_t max_stack = stacks->frames->settings->max_stack;
    size_t limit = max_stack ? max_stack : SIZE_MAX;
    if (!resolve_chain(stacks, record, actor, min_u64(chain->addresses.count, limit), err))
        return 0;
    size_t kept = min_u64(stacks->path.count - 1, limit);
    uint32_t *first = stacks->path.items + stacks->path.count - kept;
    if (kept < stacks->path.count - 1 || chain->addresses.count > limit)
        chain->cut = CUT_BY_OPTION;
    if (chain->cut == CUT_BY_KERNEL && !stacks->frames->all.items[*first].symbol_id)
        chain->cut = CUT_ASTRAY;
    if (!chain->cut)
        return call_tree_add(stacks->tree, first, kept, err);
    first[-1] = frames_truncated(stacks->frames, err);
    return first[-1] ? call_tree_add(stacks->tree, first - 1, kept + 1, err) : 0;
}

static bool walk_stack(struct stacks *stacks, const struct record *record, struct actor actor,
                       struct stack *stack, struct error *err)
{
    *stack = (struct stack){0};
    struct chain *chain = &stacks->chain;
    if (!chain_collect(chain, stacks->frames, record, actor, err))
        return false;

    // Lines and inlines live on nodes, so for them a sample with no chain needs one too.
    const struct export_settings *settings = stacks->frames->settings;
    if (!chain->addresses.count && (settings->lines || settings->inline_frames) &&
        !vector_push(&chain->addresses,
                     (struct code_address){record->sample.ip, record->mode, false}))
        return fail_no_memory(err);
    if (!chain->addresses.count)
        return true;

    uint32_t leaf = add_to_tree(stacks, record, actor, err);
    if (leaf)
        *stack = (struct stack){leaf, (uint8_t)chain->cut, (uint8_t)chain->user_chain,
                                stacks->uncertain_callers};
    return leaf;
}

bool stacks_resolve(struct stacks *stacks, const struct record *record, struct actor actor,
                    uint32_t own_frame, struct stack *stack, struct error *err)
{
    struct chain_key key = chain_key_of(record, actor, own_frame);
    struct chain_set *set = chain_cache_set(&stacks->cache, record);
    const struct stack *known = set ? chain_cache_find(&stacks->cache, set, &key, record) : NULL;
    if (known) {
        *stack = *known;
        return true;
    }
    if (!walk_stack(stacks, record, actor, stack, err))
        return false;
    if (set && !stacks->chain.enters_guest)
        chain_cache_keep(&stacks->cache, set, &key, record, *stack);
    return true;
}
