#include "stacks/stacks.h"

#include "stacks/collect.h"
#include "stacks/restored.h"

bool stacks_init(struct stacks *stacks, struct frames *frames, const struct recording *recording,
                 struct error *err)
{
    *stacks = (struct stacks){.frames = frames};
    struct judge judge = {.settings = frames->settings,
                          .machines = frames->machines,
                          .unwinder = frames->unwinder,
                          .frames = frames};
    return (chain_init(&stacks->chain, judge, recording) &&
            chain_cache_init(&stacks->cache, stacks->chain.link_source)) ||
           fail_no_memory(err);
}

void stacks_deinit(struct stacks *stacks)
{
    chain_deinit(&stacks->chain);
    vector_free(&stacks->path);
    ready_chains_deinit(&stacks->ready);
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

// Two marks in a row say no more than one.
static bool push_gap(struct stacks *stacks, struct error *err)
{
    if (!stacks->skipped && !(stacks->skipped = frames_mark(stacks->frames, SYMBOL_SKIPPED, err)))
        return false;
    bool is_marked =
        stacks->path.count > 1 && stacks->path.items[stacks->path.count - 1] == stacks->skipped;
    if (!is_marked && !push_frames(stacks, stacks->skipped))
        return fail_no_memory(err);
    stacks->last_gap = stacks->path.count - 1;
    return true;
}

static bool push_unrecorded(struct stacks *stacks, struct code_address code, struct error *err)
{
    if (code.origin == ORIGIN_GAP)
        return push_gap(stacks, err);
    bool lacks_inlined;
    uint32_t frame = restored_frame(stacks->frames, &stacks->chain.restored.items[code.address],
                                    &lacks_inlined, err);
    if (!frame || !(push_frames(stacks, frame) || fail_no_memory(err)))
        return false;
    stacks->last_restored = stacks->path.count - 1;
    return !lacks_inlined || push_gap(stacks, err);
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
    stacks->last_restored = stacks->last_gap = 0;
    // look_ahead has asked for the others.
    for (size_t i = 0;
         (record->sample.extras || ready_chains_may_have(&stacks->ready, record)) && i < count; i++)
        prefetch(frames_cache_slot(frames, actor, stacks->chain.addresses.items[i]).set);
    while (count--) {
        struct code_address code = stacks->chain.addresses.items[count];
        if (UNLIKELY(code.origin)) {
            if (!push_unrecorded(stacks, code, err))
                return false;
            continue;
        }
        if (UNLIKELY(stacks->chain.enters_guest) &&
            !machines_actor(frames->machines, record, code.mode, &actor, err))
            return false;
        if (!code.frame) {
            const struct place *place = frames_resolve(frames, actor, code, err);
            if (!place)
                return false;
            if (UNLIKELY(place->is_uncertain) && (count || code.address != record->sample.ip))
                stacks->uncertain_callers++;
            code.frame = place->frame;
        }
        if (!with_inlines)
            stacks->path.items[stacks->path.count++] = code.frame;
        else if (!push_frames(stacks, code.frame))
            return fail_no_memory(err);
    }
    return true;
}

// Those of the chain at hand; none on failure. Sets the marks of `stack`.
static struct frame_list list_frames(struct stacks *stacks, const struct record *record,
                                     struct actor actor, struct stack *stack, struct error *err)
{
    struct chain *chain = &stacks->chain;
    uint32_t max_stack = stacks->frames->settings->max_stack;
    size_t limit = max_stack ? max_stack : SIZE_MAX;
    if (!resolve_chain(stacks, record, actor, min_u64(chain->addresses.count, limit), err))
        return (struct frame_list){0};
    size_t kept = min_u64(stacks->path.count - 1, limit);
    uint32_t *first = stacks->path.items + stacks->path.count - kept;
    if (kept < stacks->path.count - 1 || chain->addresses.count > limit)
        chain->cut = CUT_BY_OPTION;
    if (chain->cut == CUT_BY_KERNEL && !stacks->frames->all.items[*first].symbol_id)
        chain->cut = CUT_ASTRAY;
    if (*first == stacks->skipped && kept > 1) // [truncated] takes it in
        first++, kept--;
    stack->is_repaired = stacks->last_restored >= stacks->path.count - kept;
    stack->has_gap = stacks->last_gap >= stacks->path.count - kept;
    if (!chain->cut)
        return (struct frame_list){first, kept};
    if (!stacks->truncated)
        stacks->truncated = frames_mark(stacks->frames, SYMBOL_TRUNCATED, err);
    first[-1] = stacks->truncated;
    return (struct frame_list){first - 1, first[-1] ? kept + 1 : 0};
}

// What follows an entry stub in the kernel was interrupted, and made no call.
static bool mark_interrupted(struct stacks *stacks, const struct record *record, struct actor actor,
                             struct error *err)
{
    struct chain *chain = &stacks->chain;
    if (!chain_is_from_hosts_kernel(chain, record) || chain->link_source == LINK_IN_CHAIN)
        return true;
    struct judge *judge = chain_judge(chain, actor, err);
    struct code_address *all = chain->addresses.items;
    for (size_t i = 1; i < chain->addresses.count && all[i].mode == MODE_KERNEL; i++) {
        // The place is needed next anyway, but making one would give out ids too early.
        const struct place *inner = frames_known_place(stacks->frames, actor, all[i - 1]);
        if (all[i].is_return &&
            (inner ? inner->is_entry_stub
                   : judge_traits(judge, all[i - 1]).landmark == LANDMARK_ENTRY_STUB))
            all[i].is_return = false;
        all[i - 1].frame = inner && !inner->is_uncertain ? inner->frame : 0;
    }
    return !judge->failed;
}

static bool walk_stack(struct stacks *stacks, const struct record *record, struct actor actor,
                       struct stack *stack, struct frame_list *frames, struct error *err)
{
    *stack = (struct stack){0};
    struct chain *chain = &stacks->chain;
    const struct ready_chain *ready = ready_chains_find(&stacks->ready, record, actor);
    if (!(ready ? ready_chains_copy(&stacks->ready, ready, actor, chain, err)
                : chain_collect(chain, record, actor, err)) ||
        !mark_interrupted(stacks, record, actor, err) ||
        (chain->cut == CUT_BY_UNWINDER &&
         !unwinder_count_cut(stacks->frames->unwinder, record, actor.thread->space, chain->unwound,
                             err)))
        return false;

    // Lines and inlines live on nodes, so for them a sample with no chain needs one too.
    if (!chain->addresses.count && settings_want_source(stacks->frames->settings) &&
        !vector_push(&chain->addresses,
                     (struct code_address){.address = record->sample.ip, .mode = record->mode}))
        return fail_no_memory(err);
    if (!chain->addresses.count)
        return true;

    *frames = list_frames(stacks, record, actor, stack, err);
    stack->slot = SLOT_OF_UNCACHED;
    stack->cut = (uint8_t)chain->cut;
    stack->user_chain = chain->user_chain & 3;
    stack->uncertain_callers = stacks->uncertain_callers;
    return frames->count;
}

// It is kept with the place, for the next sample there.
static bool find_leaf_footing(struct stacks *stacks, const struct record *record,
                              struct actor actor, enum footing *footing, struct error *err)
{
    const struct ready_chain *ready = ready_chains_find(&stacks->ready, record, actor);
    struct judge *judge = chain_judge(&stacks->chain, actor, err);
    *footing = ready ? ready->footing : chain_leaf_footing(judge, record);
    struct code_address leaf = {.address = record->sample.ip, .mode = MODE_USER};
    place_keep_footing(judge_place(judge, leaf), *footing);
    return !judge->failed;
}

bool stacks_resolve(struct stacks *stacks, const struct record *record, struct actor actor,
                    const struct place *own, struct stack *stack, struct frame_list *new_frames,
                    struct error *err)
{
    new_frames->count = 0;
    struct chain_set *set = chain_cache_set(&stacks->cache, record);
    enum footing footing = own->footing;
    if (UNLIKELY(!footing) && chain_key_has_footing(stacks->frames->settings, record) &&
        !find_leaf_footing(stacks, record, actor, &footing, err))
        return false;
    struct chain_key key = chain_key_of(record, actor, own->frame, footing);
    const struct stack *known = set ? chain_cache_find(&stacks->cache, set, &key, record) : NULL;
    if (known) {
        *stack = *known;
        return true;
    }
    if (!walk_stack(stacks, record, actor, stack, new_frames, err))
        return false;
    if (set && stack->slot && !stacks->chain.enters_guest)
        chain_cache_keep(&stacks->cache, set, &key, record, stack);
    return true;
}
