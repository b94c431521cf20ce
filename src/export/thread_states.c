#include "export/thread_states.h"

static void **make_room(struct thread_states *states, struct actor actor)
{
    while (states->by_machine.count <= actor.machine->index)
        if (!vector_push(&states->by_machine, (struct states_of_machine){0}))
            return NULL;
    struct states_of_machine *of = &states->by_machine.items[actor.machine->index];
    while (of->by_thread.count <= actor.thread->index)
        if (!vector_push(&of->by_thread, NULL))
            return NULL;
    return &of->by_thread.items[actor.thread->index];
}

void *thread_state_add(struct thread_states *states, struct actor actor, size_t size,
                       struct error *err)
{
    void **slot = make_room(states, actor);
    if (slot && (*slot = arena_allocate(&states->memory, size)))
        return memset(*slot, 0, size);
    return null_for_no_memory(err);
}

void thread_states_deinit(struct thread_states *states)
{
    vector_each (of, &states->by_machine)
        vector_free(&of->by_thread);
    vector_free(&states->by_machine);
    arena_deinit(&states->memory);
}
