#include "stacks/chain.h"

enum {
    DEFAULT_KERNEL_LIMIT = 127,
};

void chain_init(struct chain *chain, struct chain_limit known)
{
    *chain = (struct chain){.kernel_limit = DEFAULT_KERNEL_LIMIT, .known = known};
}

void chain_deinit(struct chain *chain)
{
    vector_free(&chain->addresses);
}

static enum cpu_mode mode_after(uint64_t marker)
{
    switch (marker) {
    case (uint64_t)PERF_CONTEXT_KERNEL:
        return MODE_KERNEL;
    case (uint64_t)PERF_CONTEXT_USER:
        return MODE_USER;
    case (uint64_t)PERF_CONTEXT_HV:
        return MODE_HYPERVISOR;
    case (uint64_t)PERF_CONTEXT_GUEST:
    case (uint64_t)PERF_CONTEXT_GUEST_KERNEL:
        return MODE_GUEST_KERNEL;
    case (uint64_t)PERF_CONTEXT_GUEST_USER:
        return MODE_GUEST_USER;
    default:
        return MODE_UNKNOWN;
    }
}

static bool fills_kernel_limit(struct chain *chain, const struct record *record)
{
    size_t length =
        chain->known.counts_markers ? record->sample.chain.count : chain->addresses.count;
    if (record->event->sample_max_stack)
        return length == record->event->sample_max_stack;
    if (length > chain->kernel_limit)
        chain->kernel_limit = length <= chain->known.sysctl ? chain->known.sysctl : UINT32_MAX;
    return length == chain->kernel_limit || (length && length == chain->known.sysctl);
}

static bool read_recorded_chain(struct chain *chain, const struct record *record)
{
    struct words words = record->sample.chain;
    if (!vector_reserve(&chain->addresses, words.count))
        return false;
    struct code_address next = {.mode = mode_is_guest(record->mode) ? MODE_GUEST_USER : MODE_USER};
    size_t count = 0;
    for (size_t i = 0; i < words.count; i++) {
        next.address = words_at(words, i);
        if (UNLIKELY(next.address >= CHAIN_FIRST_MARKER)) {
            next = (struct code_address){.mode = (uint8_t)mode_after(next.address)};
            chain->enters_guest |= mode_is_guest(next.mode);
            continue;
        }
        chain->addresses.items[count++] = next;
        next.is_return = true;
    }
    chain->addresses.count = count;
    chain->cut = fills_kernel_limit(chain, record) ? CUT_BY_KERNEL : CUT_NOT;
    return true;
}

static size_t first_user_address(const struct chain *chain)
{
    size_t at = 0;
    while (at < chain->addresses.count && chain->addresses.items[at].mode != MODE_USER)
        at++;
    return at;
}

static bool push_user_address(struct chain *chain, uint64_t address, struct error *err)
{
    return vector_push(&chain->addresses, (struct code_address){address, MODE_USER, false}) ||
           fail_no_memory(err);
}

// The newest branch leads into the running function, and each branch comes from a call.
static bool join_branches(struct chain *chain, struct frames *frames, struct words branches,
                          struct actor actor, struct error *err)
{
    size_t user_start = first_user_address(chain);
    if (!branches.count || user_start == chain->addresses.count)
        return true;

    // The chain's own address has the line; it serves where both agree on the function.
    uint64_t sampled = chain->addresses.items[user_start].address, entry = words_at(branches, 1);
    struct location at_sample, at_entry;
    if (!machines_locate(frames->machines, actor, MODE_USER, sampled, &at_sample, err) ||
        !machines_locate(frames->machines, actor, MODE_USER, entry, &at_entry, err))
        return false;
    bool same_function = at_sample.symbol && at_sample.symbol == at_entry.symbol;

    chain->addresses.count = user_start;
    chain->cut = CUT_NOT;
    bool ok = push_user_address(chain, same_function ? sampled : entry, err);
    for (size_t i = 0; ok && i < branches.count; i += WORDS_PER_BRANCH)
        ok = push_user_address(chain, words_at(branches, i), err);
    return ok;
}

static bool join_unwound(struct chain *chain, struct frames *frames, const struct record *record,
                         struct actor actor, struct error *err)
{
    // A chain that has its user part already, or lost its middle, takes no more.
    if (chain->cut || first_user_address(chain) < chain->addresses.count)
        return true;
    struct unwound_stack stack;
    if (!unwinder_unwind(frames->unwinder, record, actor.thread->space, &stack, err))
        return false;
    chain->cut = stack.truncated ? CUT_BY_UNWINDER : CUT_NOT;
    for (size_t i = 0; i < stack.count; i++)
        if (!push_user_address(chain, stack.addresses[i], err))
            return false;
    if (!stack.has_unknown_caller)
        return true;
    chain->cut = CUT_AT_UNKNOWN_CALLER;
    return push_user_address(chain, UNKNOWN_CALLER, err);
}

bool chain_collect(struct chain *chain, struct frames *frames, const struct record *record,
                   struct actor actor, struct error *err)
{
    chain->enters_guest = mode_is_guest(record->mode);
    if (!read_recorded_chain(chain, record))
        return fail_no_memory(err);
    const struct sample_extras *extras = record->sample.extras;
    if (!extras || chain->enters_guest)
        return true;
    if (has_call_branches(record))
        return join_branches(chain, frames, extras->branches, actor, err);
    return !has_stack_copy(record) || join_unwound(chain, frames, record, actor, err);
}
