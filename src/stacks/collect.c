#include "stacks/collect.h"

#include "perfdata/format.h"
#include "perfdata/records/off_cpu.h"
#include "stacks/link_register.h"
#include "stacks/repair.h"

enum {
    LONGEST_BROKEN_CHAIN = 2,
    MOST_BRANCHES = 32,
};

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

static bool reaches_start(const struct chain *chain, struct judge *judge)
{
    const struct code_address *end = chain->addresses.items + chain->addresses.count;
    return !chain->enters_guest && chain->addresses.count >= 2 && end[-1].mode == MODE_USER &&
           (judge_traits(judge, end[-1]).landmark == LANDMARK_START ||
            (end[-2].mode == MODE_USER && judge_traits(judge, end[-2]).landmark == LANDMARK_MAIN));
}

// Start code that keeps no frame pointer ends a chain under any limit.
static bool cannot_go_on(const struct chain *chain, struct judge *judge)
{
    if (!reaches_start(chain, judge))
        return false;
    struct frame_shape last =
        judge_traits(judge, chain->addresses.items[chain->addresses.count - 1]).shape;
    return last.is_known && !last.frame_pointer;
}

// A recording seldom states the limit. A longer chain would show that it was raised, but may come
// after this one's row is written, so it is not heard.
static bool fills_kernel_limit(const struct chain *chain, struct judge *judge,
                               const struct record *record, size_t length)
{
    if (record->event->by_simpleperf)
        return false;
    if (chain->known.counts_markers)
        length = record->sample.chain.count;
    uint32_t stated = record->event->sample_max_stack;
    if (length && length == (stated ? stated : chain->known.sysctl))
        return !cannot_go_on(chain, judge);
    return !stated && length == DEFAULT_KERNEL_LIMIT && !reaches_start(chain, judge);
}

// `deferred_from` counts the addresses before a deferred part; it is SIZE_MAX without one.
static enum chain_cut find_cut(const struct chain *chain, struct judge *judge,
                               const struct record *record, size_t deferred_from)
{
    struct words words = record->sample.chain;
    size_t count = chain->addresses.count;
    if (words_at(words, words.count - 1) == CHAIN_USER_DEFERRED)
        return CUT_NO_USER_PART;
    if (deferred_from < count && count - deferred_from == DEFERRED_LIMIT)
        return CUT_AT_DEFERRED_LIMIT;
    if (record->event->is_off_cpu && count == OFF_CPU_MOST_FRAMES && !reaches_start(chain, judge))
        return CUT_AT_OFF_CPU_LIMIT;
    return fills_kernel_limit(chain, judge, record, min_u64(count, deferred_from)) ? CUT_BY_KERNEL
                                                                                   : CUT_NOT;
}

static bool read_recorded_chain(struct chain *chain, struct judge *judge,
                                const struct record *record)
{
    struct words words = record->sample.chain;
    if (!vector_reserve(&chain->addresses, words.count + 1))
        return fail_no_memory(judge->err);
    struct code_address next = {.mode = mode_is_guest(record->mode) ? MODE_GUEST_USER : MODE_USER};
    size_t count = 0, deferred_from = SIZE_MAX;
    for (size_t i = 0; i < words.count; i++) {
        next.address = words_at(words, i);
        if (UNLIKELY(next.address >= CHAIN_FIRST_MARKER)) {
            if (next.address == CHAIN_USER_DEFERRED)
                deferred_from = count;
            next = (struct code_address){.mode = (uint8_t)mode_after(next.address)};
            chain->enters_guest |= mode_is_guest(next.mode);
            continue;
        }
        chain->addresses.items[count++] = next;
        next.is_return = !record->event->by_simpleperf;
    }
    chain->addresses.count = count;
    chain->cut = find_cut(chain, judge, record, deferred_from);
    return true;
}

// A chain is broken if it ends at once, in a function that keeps no frame pointer and starts no
// stack. Sound ones end in the C library's start code, which often has neither that nor a name.
static enum user_chain assess_user_chain(const struct chain *chain, struct judge *judge)
{
    size_t first = chain_first_user_address(chain), count = chain->addresses.count - first;
    const struct code_address *user = chain->addresses.items + first;
    const struct range_map *maps = &judge->actor.thread->space->maps;
    size_t in_code = 0;
    for (; in_code < count && in_code <= LONGEST_BROKEN_CHAIN; in_code++) {
        const struct range *map = range_map_find(maps, user[in_code].address);
        if (!map || ((const struct dso *)map->owner)->kind == DSO_MEMORY)
            break;
    }
    if (!in_code)
        return USER_CHAIN_NONE;
    if (in_code > LONGEST_BROKEN_CHAIN || (chain->cut && in_code == count))
        return USER_CHAIN_PLAUSIBLE;
    struct traits last = judge_traits(judge, user[in_code - 1]);
    bool went_astray = in_code < count && user[in_code].address;
    bool is_evident =
        in_code == 1 ? went_astray || last.shape.is_known : last.is_named && last.shape.is_known;
    return is_evident && !last.shape.frame_pointer && last.landmark == LANDMARK_NONE
               ? USER_CHAIN_BROKEN
               : USER_CHAIN_PLAUSIBLE;
}

static void correct_recorded_chain(struct chain *chain, struct judge *judge,
                                   const struct record *record)
{
    if (chain->link_source == LINK_IN_CHAIN)
        link_prune(chain, judge);
    if (has_call_branches(record))
        return;
    uint64_t link = sampled_link(chain->link_source, record);
    if (link)
        link_insert(chain, judge, link);
    chain->user_chain = assess_user_chain(chain, judge);
    if (!judge->settings->as_recorded)
        repair_chain(chain, judge, record);
}

static bool push_user_address(struct chain *chain, uint64_t address, struct error *err)
{
    return vector_push(&chain->addresses,
                       (struct code_address){.address = address, .mode = MODE_USER}) ||
           fail_no_memory(err);
}

// A CPU keeps 8, 16 or 32 calls, and none from before the recording. Where the files do not tell
// whether a stack starts at the oldest, only a stack of the greatest size is known to be full.
static bool lacks_oldest_calls(struct chain *chain, struct judge *judge, size_t call_count)
{
    struct code_address *oldest = &chain->addresses.items[chain->addresses.count - 1],
                        call = *oldest;
    oldest->address += judge_instruction_size(judge, call);
    oldest->is_return = oldest->address != call.address;
    bool is_cut = oldest->is_return ? chain_ends_early(chain, judge)
                                    : call_count >= MOST_BRANCHES && !reaches_start(chain, judge);
    *oldest = call;
    return is_cut;
}

// The newest branch leads into the running function, and each branch comes from a call.
static bool join_branches(struct chain *chain, struct judge *judge, struct words branches)
{
    struct actor actor = judge->actor;
    struct error *err = judge->err;
    size_t user_start = chain_first_user_address(chain);
    if (!branches.count || user_start == chain->addresses.count)
        return true;

    // The chain's own address has the line; it serves where both agree on the function.
    uint64_t sampled = chain->addresses.items[user_start].address, entry = words_at(branches, 1);
    struct location at_sample, at_entry;
    if (!machines_locate(judge->machines, actor, MODE_USER, sampled, &at_sample, err) ||
        !machines_locate(judge->machines, actor, MODE_USER, entry, &at_entry, err))
        return false;
    bool same_function = at_sample.symbol && at_sample.symbol == at_entry.symbol;

    chain->addresses.count = user_start;
    chain->cut = CUT_NOT;
    bool ok = push_user_address(chain, same_function ? sampled : entry, err);
    for (size_t i = 0; ok && i < branches.count; i += WORDS_PER_BRANCH)
        ok = push_user_address(chain, words_at(branches, i), err);
    if (ok && !judge->settings->as_recorded &&
        lacks_oldest_calls(chain, judge, branches.count / WORDS_PER_BRANCH))
        chain->cut = CUT_IN_BRANCH_STACK;
    return ok && !judge->failed;
}

static bool join_unwound(struct chain *chain, struct judge *judge, const struct record *record)
{
    // A chain that has its user part already, or lost its middle, takes no more.
    if (chain->cut || chain_first_user_address(chain) < chain->addresses.count)
        return true;
    struct unwound_stack stack;
    if (!unwinder_unwind(judge->unwinder, record, judge->actor.thread->space, &stack, judge->err))
        return false;
    chain->cut = stack.truncated ? CUT_BY_UNWINDER : CUT_NOT;
    chain->unwound = stack.end;
    if (!vector_reserve(&chain->addresses, chain->addresses.count + stack.count))
        return fail_no_memory(judge->err);
    struct code_address *out = chain->addresses.items + chain->addresses.count;
    for (size_t i = 0; i < stack.count; i++)
        out[i] = (struct code_address){.address = stack.addresses[i], .mode = MODE_USER};
    chain->addresses.count += stack.count;
    return true;
}

bool chain_collect(struct chain *chain, const struct record *record, struct actor actor,
                   struct error *err)
{
    chain->enters_guest = mode_is_guest(record->mode);
    chain->user_chain = USER_CHAIN_NONE;
    chain->restored.count = 0;
    struct judge *judge = chain_judge(chain, actor, err);
    if (!read_recorded_chain(chain, judge, record))
        return false;
    if (chain_is_from_hosts_kernel(chain, record))
        correct_recorded_chain(chain, judge, record);
    if (judge->failed)
        return false;
    const struct sample_extras *extras = record->sample.extras;
    if (!extras || chain->enters_guest)
        return true;
    if (has_call_branches(record))
        return join_branches(chain, judge, extras->branches);
    return !has_stack_copy(record) || join_unwound(chain, judge, record);
}
