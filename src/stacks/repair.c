#include "stacks/repair.h"

#include "stacks/link_register.h"

enum {
    // How many words after a function without a frame may be what its register pointed at by
    // chance. After a frame, a word is a return address however odd it looks.
    DOUBTED_WORDS = 2,
};

struct repair {
    struct chain *chain;
    struct judge *judge;
    const struct code_address *end; // of the recorded addresses
    struct code_address last;       // the outermost recorded address that is kept
    enum footing footing;           // its
    unsigned doubts;
    bool after_probe; // a return probe's address stood for that of its caller
};

static void push(struct repair *repair, struct code_address code)
{
    repair->chain->mended.items[repair->chain->mended.count++] = code;
}

static void push_gap(struct repair *repair)
{
    push(repair, (struct code_address){.mode = MODE_USER, .origin = ORIGIN_GAP});
}

static bool leads_to_code(const struct repair *repair, const struct code_address *from)
{
    while (from < repair->end && judge_footing(repair->judge, *from) >= FOOTING_FUNCTION)
        from++;
    return from < repair->end;
}

static bool is_garbage(const struct repair *repair, const struct code_address *next,
                       enum footing footing)
{
    if (footing < FOOTING_FUNCTION)
        return false;
    switch (repair->footing) {
    case FOOTING_BARE:
    case FOOTING_SIGNAL:
        return true;
    case FOOTING_FRAMED:
        return repair->doubts || !next->address;
    case FOOTING_GENERATED: // on the way to code, it may lie in a mapping whose record was lost
        return judge_runtime(repair->judge, repair->last) == RUNTIME_JAVA ||
               (footing == FOOTING_NO_CODE && !leads_to_code(repair, next));
    default:
        return false;
    }
}

// Adds what stood between the last address and `next`. False if `next` is no return address after
// all.
static bool bridge(struct repair *repair, const struct code_address *next)
{
    struct chain *chain = repair->chain;
    const struct hidden_caller *caller = judge_hidden_caller(repair->judge, repair->last, *next);
    if (caller->is_rust_main &&
        (next + 1 == repair->end ||
         judge_traits(repair->judge, next[1]).landmark != LANDMARK_RUST_START)) {
        push_gap(repair);
        return true;
    }
    bool is_doubtful = repair->footing == FOOTING_SEEMS_BARE && !repair->after_probe;
    if (is_doubtful && (caller->leaves_gap || caller->is_false))
        return true;
    if (caller->is_false)
        return false;
    bool is_twice_hidden = repair->after_probe && repair->footing != FOOTING_FRAMED;
    if (caller->leaves_gap || is_twice_hidden)
        push_gap(repair);
    else
        repair->doubts = 0;
    if (!caller->dso)
        return true;
    push(repair,
         (struct code_address){chain->restored.count, MODE_USER, .origin = ORIGIN_RESTORED});
    if (!vector_push(&chain->restored, *caller))
        repair->judge->failed = !fail_no_memory(repair->judge->err);
    return true;
}

static bool hides_caller(const struct repair *repair)
{
    return repair->after_probe || repair->footing == FOOTING_BARE ||
           repair->footing == FOOTING_SEEMS_BARE || repair->footing == FOOTING_SIGNAL;
}

// False where the stack ends before `next`.
static bool take(struct repair *repair, const struct code_address *next)
{
    enum footing footing = judge_footing(repair->judge, *next);
    if (UNLIKELY(footing != FOOTING_FRAMED || repair->footing != FOOTING_FRAMED ||
                 repair->after_probe)) {
        if (repair->footing == FOOTING_OUTERMOST || is_garbage(repair, next, footing))
            return false;
        if (footing == FOOTING_RETURN_PROBE) {
            repair->after_probe = true;
            return true;
        }
        if (hides_caller(repair)) {
            repair->doubts = DOUBTED_WORDS;
            if (!bridge(repair, next))
                return false;
        }
        if (footing == FOOTING_FUNCTION && repair->footing == FOOTING_FRAMED)
            footing = FOOTING_OUTERMOST; // what follows is the stack of the fiber's creator
        repair->after_probe = false;
    }
    repair->doubts -= repair->doubts > 0;
    repair->last = *next;
    repair->footing = footing;
    push(repair, *next);
    return true;
}

// Nearly all of a chain is frames under frames, which stay as they are. Gives the first address
// that is not.
static const struct code_address *take_plain_run(struct repair *repair,
                                                 const struct code_address *next)
{
    if (repair->footing != FOOTING_FRAMED || repair->after_probe)
        return next;
    struct code_address *start = repair->chain->mended.items + repair->chain->mended.count,
                        *out = start;
    struct judge *judge = repair->judge;
    for (const struct code_address *end = repair->end; next < end && next->mode == MODE_USER;
         next++, out++) {
        struct place *place = judge_place(judge, *next);
        if (judge_footing_at(judge, *next, place) != FOOTING_FRAMED)
            break;
        *out = *next;
        out->frame = place && !place->is_uncertain ? place->frame : 0;
    }
    repair->chain->mended.count += (size_t)(out - start);
    repair->doubts -= (unsigned)min_u64(repair->doubts, (uint64_t)(out - start));
    repair->last = out > start ? next[-1] : repair->last;
    return next;
}

static bool is_start(const struct code_address *user, size_t count, struct judge *judge)
{
    enum landmark landmark = judge_traits(judge, user[count - 1]).landmark;
    return landmark == LANDMARK_START || landmark == LANDMARK_MAIN ||
           judge_may_start_stack(judge, user[count - 1]) ||
           (count > 1 && !user[count - 2].origin &&
            judge_traits(judge, user[count - 2]).landmark == LANDMARK_MAIN);
}

static bool is_evidence(enum footing footing)
{
    return footing == FOOTING_FRAMED || footing == FOOTING_BARE || footing == FOOTING_SIGNAL;
}

bool chain_ends_early(const struct chain *chain, struct judge *judge)
{
    size_t first = chain_first_user_address(chain), count = chain->addresses.count - first;
    const struct code_address *user = chain->addresses.items + first;
    return count && is_evidence(judge_footing(judge, user[count - 1])) &&
           !is_start(user, count, judge);
}

// From Linux 6.12 on, the kernel adds the return address itself for a probe on a prologue. Some
// older ones have that too, and then the next word follows a call of the probed function.
static bool has_caller_already(const struct chain *chain, struct judge *judge,
                               const struct record *record, const struct code_address *user)
{
    if (!is_sample_of_user_probe(record) || !judge_starts_prologue(judge, user[0]))
        return false;
    if (chain->probes_have_callers)
        return true;
    const struct hidden_caller *caller = judge_hidden_caller(judge, user[0], user[1]);
    struct location own = judge_locate(judge, user[0]);
    return caller->leaves_gap && caller->dso == own.dso && caller->start == own.address;
}

// The link register has what a function without a frame hides, if the chain now goes on with it.
static bool has_link_next(const struct chain *chain, const struct record *record,
                          const struct code_address *user)
{
    uint64_t link = sampled_link(chain->link_source, record);
    return link && link == user[1].address;
}

// For a chain that ends in a frame. A limit that nothing states is likelier than a stack that the
// kernel read so far and no further.
static enum chain_cut cause_of_stop(const struct chain *chain)
{
    return !chain->known.sysctl && chain->addresses.count > DEFAULT_KERNEL_LIMIT ? CUT_BY_KERNEL
                                                                                 : CUT_UNREADABLE;
}

// `unread` is the first word that was not kept, or NULL.
static void judge_end(struct repair *repair, const struct code_address *unread, size_t first)
{
    struct chain *chain = repair->chain;
    bool is_zero = unread && !unread->address && repair->footing != FOOTING_BARE &&
                   repair->footing != FOOTING_SIGNAL && !repair->doubts;
    if (!unread && chain->cut)
        return;
    if (chain->cut == CUT_BY_KERNEL || chain->cut == CUT_AT_DEFERRED_LIMIT ||
        chain->cut == CUT_AT_OFF_CPU_LIMIT)
        chain->cut = CUT_NOT; // garbage filled it
    // These runtimes start their threads in a file's code, which others need not do.
    enum runtime runtime = repair->footing == FOOTING_GENERATED
                               ? judge_runtime(repair->judge, repair->last)
                               : RUNTIME_OTHER;
    if (repair->after_probe)
        chain->cut = CUT_AT_RETURN_PROBE;
    else if (runtime != RUNTIME_OTHER)
        chain->cut = runtime == RUNTIME_JAVA ? CUT_IN_JAVA : CUT_BROKEN;
    else if (!is_zero && repair->footing != FOOTING_OUTERMOST &&
             (unread || is_evidence(repair->footing)) &&
             !is_start(chain->mended.items + first, chain->mended.count - first, repair->judge))
        chain->cut = repair->footing == FOOTING_FRAMED && !unread && !repair->doubts
                         ? cause_of_stop(chain)
                         : CUT_BROKEN;
}

void repair_chain(struct chain *chain, struct judge *judge, const struct record *record)
{
    size_t first = chain_first_user_address(chain), count = chain->addresses.count;
    const struct code_address *all = chain->addresses.items;
    if (first == count)
        return;
    if (!vector_reserve(&chain->mended, 3 * count)) {
        judge->failed = !fail_no_memory(judge->err);
        return;
    }
    memcpy(chain->mended.items, all, (first + 1) * sizeof *all);
    chain->mended.count = first + 1;
    struct repair repair = {.chain = chain,
                            .judge = judge,
                            .end = all + count,
                            .last = all[first],
                            .footing = judge_footing(judge, all[first])};
    if (repair.footing == FOOTING_BARE && first + 1 < count &&
        (has_link_next(chain, record, all + first) ||
         has_caller_already(chain, judge, record, all + first)))
        repair.footing = FOOTING_FRAMED, repair.doubts = DOUBTED_WORDS;

    const struct code_address *next = take_plain_run(&repair, all + first + 1);
    while (next < repair.end && next->mode == MODE_USER && take(&repair, next))
        next = take_plain_run(&repair, next + 1);
    judge_end(&repair, next < repair.end ? next : NULL, first);

    __typeof__(chain->addresses) recorded = chain->addresses;
    chain->addresses = chain->mended;
    chain->mended = recorded;
}
