#include "machine/address_space.h"

#include "machine/moved_text.h"

enum {
    MAX_ANCESTORS = 64, // bounds a look-up in a long line of forks
    NO_EPOCH = -1,      // so that a space with a JIT gets a new version before its next sample
};

void address_space_fork(struct address_space *child, int32_t pid,
                        const struct address_space *parent)
{
    if (child == parent)
        return;
    *child = *parent;
    child->pid = pid;
    child->jit_epoch = (uint32_t)NO_EPOCH;
    child->maps = range_map_copy(&parent->maps);
    child->text = range_map_copy(&parent->text);
    child->parent = &child->at_fork;
    child->at_fork = (struct ancestor){
        .pid = parent->pid, .maps = range_map_copy(&parent->maps), .parent = parent->parent};
    const struct dso *jit =
        parent->has_jit ? hash_table_pointer(&parent->dsos->jits_by_pid, (uint32_t)parent->pid)
                        : NULL;
    if (jit && jit->jit)
        child->at_fork.dumped = jit_timeline_freeze(jit_code_timeline(jit->jit));
}

// The maps stay, as in perf, for the samples that are taken during the exec.
void address_space_exec(struct address_space *space)
{
    space->history++;
    range_map_deinit(&space->text);
    space->jit_epoch = (uint32_t)NO_EPOCH;
    space->parent = NULL;
    space->program = NULL;
    space->runtime = RUNTIME_OTHER;
    space->awaits_program = true;
}

void address_space_deinit(struct address_space *space)
{
    range_map_deinit(&space->maps);
    range_map_deinit(&space->text);
    range_map_deinit(&space->at_fork.maps);
    jit_timeline_deinit(&space->at_fork.dumped);
}

struct dso *address_space_program(const struct address_space *space)
{
    return space->program ? (struct dso *)space->program : range_map_next(&space->maps, 0)->owner;
}

void address_space_count_uncertain(const struct address_space *space, uint32_t frames)
{
    if (space->uncertain_jit)
        space->uncertain_jit->uncertain_frames += frames;
}

// Changes `location` only if the process lists code there. `dumped` may be NULL.
static bool ask_process(struct mapped_dsos *dsos, int32_t pid, const struct jit_timeline *dumped,
                        uint64_t address, struct location *location, struct error *err)
{
    struct dso *dso = mapped_dsos_jit(dsos, pid, err);
    if (!dso || !dso_load(dsos->set, dso, err))
        return false;
    const struct symbol *symbol = jit_code_find(dso->jit, dumped, address);
    if (symbol)
        *location = (struct location){dso, address, symbol,
                                      jit_code_is_uncertain(dso->jit, symbol, address)};
    return true;
}

// An ancestor is asked even about memory that the process has mapped since, because a change of
// rights, or a new neighbour, is recorded as a new mapping too.
static bool find_generated(const struct address_space *space, uint64_t address,
                           struct location *location, struct error *err)
{
    if (!ask_process(space->dsos, space->pid, NULL, address, location, err))
        return false;
    const struct dso *mapped = location->dso;
    const struct ancestor *ancestor = space->parent;
    for (int i = 0; ancestor && !location->symbol && i < MAX_ANCESTORS; i++) {
        const struct range *range = range_map_find(&ancestor->maps, address);
        const struct dso *owner = range ? range->owner : NULL;
        if (!owner || (owner != mapped && (owner->kind != DSO_JIT || mapped->kind != DSO_JIT)))
            break;
        if (!ask_process(space->dsos, ancestor->pid, &ancestor->dumped, address, location, err))
            return false;
        ancestor = ancestor->parent;
    }
    return true;
}

bool address_space_locate(const struct address_space *space, uint64_t address,
                          struct location *location, struct error *err)
{
    *location = (struct location){.address = address};
    const struct range *range = range_map_find(&space->maps, address);
    if (!range)
        return true;
    struct dso *dso = location->dso = range->owner;
    location->address = range->offset + (address - range->start);
    if (!dso_load(space->dsos->set, dso, err))
        return false;
    if (!dso_may_hold_generated_code(dso))
        return true;
    if (!find_generated(space, address, location, err))
        return false;
    return location->symbol || dso->kind != DSO_JIT ||
           moved_text_locate(space, address, location, err);
}
