#include "catalog/catalog.h"

static bool set_id(struct id_map *map, size_t index, uint32_t id, struct error *err)
{
    while (map->ids.count <= index)
        if (!vector_push(&map->ids, 0))
            return fail_no_memory(err);
    map->ids.items[index] = id;
    return true;
}

uint32_t catalog_add_event(struct catalog *catalog, const struct event *event, struct error *err)
{
    if (!vector_push(&catalog->events, (struct catalog_event){.event = event}))
        return fail_no_memory(err);
    uint32_t id = (uint32_t)catalog->events.count;
    return set_id(&catalog->event_ids, event->index, id, err) ? id : 0;
}

static uint32_t add_machine(struct catalog *catalog, const struct machine *machine,
                            struct error *err)
{
    while (catalog->by_machine.count <= machine->index)
        if (!vector_push(&catalog->by_machine, (struct catalog_machine){0}))
            return fail_no_memory(err);
    uint32_t id = catalog->by_machine.items[machine->index].id = ++catalog->machine_count;
    bool ok =
        WRITE_ROW(catalog->sink, TABLE_MACHINES, err, integer_cell(id), integer_cell(machine->pid),
                  string_cell(machine->root ? machine->root : "")) &&
        WRITE_ROW(catalog->sink, TABLE_MACHINE_INFO, err, integer_cell(id),
                  integer_cell(RECORDING_ID));
    return ok ? id : 0;
}

uint32_t catalog_machine(struct catalog *catalog, const struct machine *machine, struct error *err)
{
    if (LIKELY(machine->index < catalog->by_machine.count &&
               catalog->by_machine.items[machine->index].id))
        return catalog->by_machine.items[machine->index].id;
    return add_machine(catalog, machine, err);
}

uint32_t catalog_dso(struct catalog *catalog, struct dso *dso, struct error *err)
{
    uint32_t id = id_at(&catalog->dso_ids, dso->index);
    if (id)
        return id;
    uint32_t machine_id =
        catalog_machine(catalog, machines_find(catalog->machines, dso->machine_pid), err);
    if (!machine_id)
        return 0;
    if (!vector_push(&catalog->dsos, dso))
        return fail_no_memory(err);
    id = (uint32_t)catalog->dsos.count;
    char build_id[BUILD_ID_TEXT_SIZE];
    bool ok = set_id(&catalog->dso_ids, dso->index, id, err) &&
              WRITE_ROW(catalog->sink, TABLE_DSOS, err, integer_cell(id), integer_cell(machine_id),
                        string_cell(dso->short_name), string_cell(dso->long_name),
                        string_cell(build_id_format(&dso->build_id, build_id)));
    return ok ? id : 0;
}

// 0 for no thread, as for one that has no id yet.
static uint32_t thread_id(const struct catalog_machine *machine, const struct thread *thread)
{
    return thread ? id_at(&machine->thread_ids, thread->index) : 0;
}

static uint32_t comm_id(const struct catalog_machine *machine, const struct comm *comm)
{
    return comm ? id_at(&machine->comm_ids, comm->index) : 0;
}

static bool add_thread(struct catalog *catalog, struct catalog_machine *machine,
                       const struct thread *thread, struct error *err)
{
    uint32_t id = ++catalog->thread_count;
    return set_id(&machine->thread_ids, thread->index, id, err) &&
           WRITE_ROW(catalog->sink, TABLE_THREADS, err, integer_cell(id), integer_cell(machine->id),
                     integer_cell(thread_id(machine, thread->leader)), integer_cell(thread->pid),
                     integer_cell(thread->tid));
}

static bool add_comm(struct catalog *catalog, struct catalog_machine *machine,
                     const struct comm *comm, const struct thread *thread, struct error *err)
{
    uint32_t id = ++catalog->comm_count;
    return set_id(&machine->comm_ids, comm->index, id, err) &&
           WRITE_ROW(catalog->sink, TABLE_COMMS, err, integer_cell(id), string_cell(comm->name),
                     integer_cell(thread_id(machine, thread)), integer_cell(comm->since),
                     integer_cell(comm->from_exec), string_cell(NULL));
}

static bool add_comm_thread(struct catalog *catalog, const struct catalog_machine *machine,
                            const struct comm *comm, const struct thread *thread, struct error *err)
{
    uint32_t id = ++catalog->comm_thread_count;
    return WRITE_ROW(catalog->sink, TABLE_COMM_THREADS, err, integer_cell(id),
                     integer_cell(comm_id(machine, comm)),
                     integer_cell(thread_id(machine, thread)));
}

// Numbers whichever of the thread, its leader and their names has no id.
static bool add_actor(struct catalog *catalog, struct catalog_machine *machine,
                      const struct thread *thread, const struct comm *process, struct error *err)
{
    const struct thread *leader = thread->leader;
    if (leader && !thread_id(machine, leader) && !add_thread(catalog, machine, leader, err))
        return false;
    if (process && !comm_id(machine, process) &&
        !(add_comm(catalog, machine, process, leader, err) &&
          add_comm_thread(catalog, machine, process, leader, err)))
        return false;
    if (!thread_id(machine, thread) &&
        !(add_thread(catalog, machine, thread, err) &&
          (!process || add_comm_thread(catalog, machine, process, thread, err))))
        return false;
    return comm_id(machine, thread->comm) || add_comm(catalog, machine, thread->comm, thread, err);
}

bool catalog_actor(struct catalog *catalog, struct actor actor, struct actor_ids *ids,
                   struct error *err)
{
    if (!catalog_machine(catalog, actor.machine, err))
        return false;
    struct catalog_machine *machine = &catalog->by_machine.items[actor.machine->index];
    const struct thread *thread = actor.thread;
    const struct comm *process = machines_process_comm(catalog->machines, thread);
    *ids = (struct actor_ids){machine->id, thread_id(machine, thread), comm_id(machine, process)};
    // A process's name has an id only once its leader has.
    if (LIKELY(ids->thread && ids->comm && comm_id(machine, thread->comm)))
        return true;
    if (!add_actor(catalog, machine, thread, process, err))
        return false;
    ids->thread = thread_id(machine, thread);
    ids->comm = comm_id(machine, process);
    return true;
}

void catalog_deinit(struct catalog *catalog)
{
    vector_each (machine, &catalog->by_machine) {
        vector_free(&machine->thread_ids.ids);
        vector_free(&machine->comm_ids.ids);
    }
    vector_free(&catalog->by_machine);
    vector_free(&catalog->event_ids.ids);
    vector_free(&catalog->dso_ids.ids);
    vector_free(&catalog->events);
    vector_free(&catalog->dsos);
}
