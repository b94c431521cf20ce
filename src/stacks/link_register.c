#include "stacks/link_register.h"

#include "unwind/call_site.h"

enum {
    ARM64_LINK_BIT = 30,
    ARM64_ADDRESS_BITS = 48, // a signature takes those above
};

uint64_t sampled_link(enum link_source source, const struct record *record)
{
    const uint64_t bit = UINT64_C(1) << ARM64_LINK_BIT, mask = record->event->sample_regs_user;
    const struct sample_extras *extras = record->sample.extras;
    if (source != LINK_SAMPLED || !extras || !(mask & bit) ||
        extras->user_registers.abi != PERF_SAMPLE_REGS_ABI_64)
        return 0;
    size_t index = (size_t)__builtin_popcountll(mask & (bit - 1));
    return words_at(extras->user_registers.values, index) & UINT64_MAX >> (64 - ARM64_ADDRESS_BITS);
}

static bool calls_directly(const struct location *caller, const struct location *callee)
{
    uint64_t target;
    return caller->dso == callee->dso && callee->symbol && callee->dso->kind == DSO_FILE &&
           call_site_before(caller->dso->binary.code, caller->address + 1, &target) ==
               CALL_SITE_DIRECT &&
           target >= callee->symbol->start && target < callee->symbol->end;
}

// Whether `link` is the caller of `leaf` and `next`, the first address from the stack, is not.
//
// A call that has returned leaves an address of the leaf's own function. CFI may lag behind a
// prologue and ignore an epilogue, so the addresses are heard as well.
static bool adds_caller(struct judge *judge, struct code_address leaf, struct code_address link,
                        uint64_t next)
{
    struct frame_shape shape = judge_traits(judge, leaf).shape;
    struct location callee = judge_locate(judge, leaf), caller = judge_locate(judge, link);
    if (!caller.dso || caller.dso->kind == DSO_MEMORY)
        return false;
    bool is_elsewhere = caller.dso != callee.dso || caller.symbol != callee.symbol;
    if (shape.is_known && !shape.saved_return)
        return link.address != next || (!is_elsewhere && callee.symbol && !shape.moved_sp);
    return is_elsewhere && link.address != next &&
           (!shape.is_known || calls_directly(&caller, &callee));
}

void link_insert(struct chain *chain, struct judge *judge, uint64_t link)
{
    size_t at = chain_first_user_address(chain), count = chain->addresses.count;
    if (at == count)
        return;
    struct code_address *leaf = &chain->addresses.items[at],
                        caller = {link, MODE_USER, .is_return = true};
    if (!adds_caller(judge, *leaf, caller, at + 1 < count ? leaf[1].address : 0))
        return;
    memmove(leaf + 2, leaf + 1, (count - at - 1) * sizeof *leaf);
    leaf[1] = caller;
    chain->addresses.count++;
}

// In its own chains the kernel writes 0 for what is no code, and for a slot that repeats the link.
void link_prune(struct chain *chain, struct judge *judge)
{
    struct code_address *all = chain->addresses.items;
    size_t count = chain->addresses.count, kept = 0;
    for (size_t i = 0; i < count;) {
        struct code_address leaf = all[kept++] = all[i++];
        if (leaf.is_return || i == count || !all[i].is_return)
            continue;
        struct code_address link = all[i++], slot = {0};
        if (i < count && all[i].is_return)
            slot = all[i++];
        bool keeps_link = (slot.is_return && !slot.address && mode_is_kernel(leaf.mode))
                              ? link.address
                              : adds_caller(judge, leaf, link, slot.address);
        // A function that has a frame but has not saved the link finds old data in the slot.
        struct frame_shape shape = judge_traits(judge, leaf).shape;
        bool is_stale = keeps_link && shape.moved_sp && !shape.saved_return;
        if (keeps_link)
            all[kept++] = link;
        if (slot.address && !is_stale)
            all[kept++] = slot;
    }
    chain->addresses.count = kept;
}
