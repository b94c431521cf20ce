#include "stacks/ready_chains.h"

enum {
    ADDRESSES_LEAD = 128,
};

void ready_chains_clear(struct ready_chains *ready)
{
    ready->list.count = ready->addresses.count = ready->restored.count = ready->passed = 0;
}

void ready_chains_deinit(struct ready_chains *ready)
{
    vector_free(&ready->list);
    vector_free(&ready->addresses);
    vector_free(&ready->restored);
}

bool ready_chains_add(struct ready_chains *ready, const struct chain *chain,
                      const struct record *record, struct actor actor, enum footing footing)
{
    vector_each (caller, &chain->restored) {
        struct ready_caller kept = {*caller, caller->dso->file_number};
        kept.caller.dso = NULL;
        if (!vector_push(&ready->restored, kept))
            return false;
    }
    if (!vector_append(&ready->addresses, chain->addresses.items, chain->addresses.count))
        return false;
    return vector_push(&ready->list,
                       (struct ready_chain){.record = record,
                                            .history = actor.thread->space->history,
                                            .address_end = (uint32_t)ready->addresses.count,
                                            .restored_end = (uint32_t)ready->restored.count,
                                            .cut = (uint8_t)chain->cut,
                                            .user_chain = (uint8_t)chain->user_chain,
                                            .footing = (uint8_t)footing,
                                            .unwound = chain->unwound});
}

const struct ready_chain *ready_chains_find(struct ready_chains *ready, const struct record *record,
                                            struct actor actor)
{
    for (; ready->passed < ready->list.count; ready->passed++) {
        const struct ready_chain *next = &ready->list.items[ready->passed];
        if (next->record >= record)
            return next->record == record && next->history == actor.thread->space->history ? next
                                                                                           : NULL;
    }
    return NULL;
}

bool ready_chains_copy(const struct ready_chains *ready, const struct ready_chain *found,
                       struct actor actor, struct chain *chain, struct error *err)
{
    struct ready_chain before = found > ready->list.items ? found[-1] : (struct ready_chain){0};
    chain->cut = found->cut;
    chain->user_chain = found->user_chain;
    chain->unwound = found->unwound;
    chain->enters_guest = false;
    chain->addresses.count = chain->restored.count = 0;
    if (!vector_append(&chain->addresses, &ready->addresses.items[before.address_end],
                       found->address_end - before.address_end))
        return fail_no_memory(err);
    // Another CPU wrote them, so as many are fetched for the coming chains as were used.
    if (found->address_end + ADDRESSES_LEAD <= ready->addresses.count)
        prefetch_range(&ready->addresses.items[before.address_end + ADDRESSES_LEAD],
                       chain->addresses.count * sizeof *chain->addresses.items);
    struct mapped_dsos *own = &actor.machine->mapped;
    for (size_t i = before.restored_end; i < found->restored_end; i++) {
        struct hidden_caller caller = ready->restored.items[i].caller;
        uint32_t number = ready->restored.items[i].file_number;
        if (number >= own->files.count)
            return FAIL(err, ERROR_INPUT, "internal error: threads disagree on the maps; try -j1");
        caller.dso = own->files.items[number];
        if (!dso_load(own->set, caller.dso, err) ||
            !(vector_push(&chain->restored, caller) || fail_no_memory(err)))
            return false;
    }
    return true;
}
