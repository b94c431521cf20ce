// What a kind of row keeps for each thread, whether or not the thread has an id yet. A state starts
// as all zeros, and stays where it is. All zeros is an empty table.
#pragma once

#include "machine/machines.h"

struct states_of_machine {
    VECTOR(void *) by_thread;
};

struct thread_states {
    VECTOR(struct states_of_machine) by_machine;
    struct arena memory;
};

// NULL if the thread has none.
static inline void *thread_state_find(const struct thread_states *states, struct actor actor)
{
    if (actor.machine->index >= states->by_machine.count)
        return NULL;
    const struct states_of_machine *of = &states->by_machine.items[actor.machine->index];
    return actor.thread->index < of->by_thread.count ? of->by_thread.items[actor.thread->index]
                                                     : NULL;
}

void *thread_state_add(struct thread_states *states, struct actor actor, size_t size,
                       struct error *err);

static inline void *thread_state_get(struct thread_states *states, struct actor actor, size_t size,
                                     struct error *err)
{
    void *state = thread_state_find(states, actor);
    return LIKELY(state) ? state : thread_state_add(states, actor, size, err);
}

void thread_states_deinit(struct thread_states *states);
