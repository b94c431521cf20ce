#include "catalog/catalog.h"

uint32_t catalog_add_event(struct catalog *catalog, const struct event *event, struct error *err)
{
    while (catalog->event_ids.count <= event->index)
        if (!vector_push(&catalog->event_ids, 0))
            return fail_no_memory(err);
    if (!vector_push(&catalog->events, (struct catalog_event){.event = event}))
        return fail_no_memory(err);
    uint32_t id = catalog->event_ids.items[event->index] = (uint32_t)catalog->events.count;
    return WRITE_ROW(catalog->sink, TABLE_SELECTED_EVENTS, err, integer_cell(id),
                     string_cell(event->name))
               ? id
               : 0;
}

uint32_t catalog_machine(struct catalog *catalog, struct machine *machine, struct error *err)
{
    if (machine->export_id)
        return machine->export_id;
    uint32_t id = machine->export_id = ++catalog->machine_count;
    bool ok =
        WRITE_ROW(catalog->sink, TABLE_MACHINES, err, integer_cell(id), integer_cell(machine->pid),
                  string_cell(machine->root ? machine->root : "")) &&
        WRITE_ROW(catalog->sink, TABLE_MACHINE_INFO, err, integer_cell(id),
                  integer_cell(RECORDING_ID));
    return ok ? id : 0;
}

uint32_t catalog_dso(struct catalog *catalog, struct dso *dso, struct error *err)
{
    if (dso->export_id)
        return dso->export_id;
    uint32_t machine_id =
        catalog_machine(catalog, machines_find(catalog->machines, dso->machine_pid), err);
    if (!machine_id)
        return 0;
    if (!vector_push(&catalog->dsos, dso))
        return fail_no_memory(err);
    uint32_t id = dso->export_id = (uint32_t)catalog->dsos.count;
    char build_id[BUILD_ID_TEXT_SIZE];
    return WRITE_ROW(catalog->sink, TABLE_DSOS, err, integer_cell(id), integer_cell(machine_id),
                     string_cell(dso->short_name), string_cell(dso->long_name),
                     string_cell(build_id_format(&dso->build_id, build_id)))
               ? id
               : 0;
}

static bool add_thread(struct catalog *catalog, const struct machine *machine,
                       struct thread *thread, struct error *err)
{
    thread->export_id = ++catalog->thread_count;
    return WRITE_ROW(catalog->sink, TABLE_THREADS, err, integer_cell(thread->export_id),
                     integer_cell(machine->export_id),
                     integer_cell(thread->leader ? thread->leader->export_id : 0),
                     integer_cell(thread->pid), integer_cell(thread->tid));
}

static bool add_comm(struct catalog *catalog, struct comm *comm, const struct thread *thread,
                     struct error *err)
{
    comm->export_id = ++catalog->comm_count;
    return WRITE_ROW(catalog->sink, TABLE_COMMS, err, integer_cell(comm->export_id),
                     string_cell(comm->name), integer_cell(thread->export_id),
                     integer_cell(comm->since), integer_cell(comm->from_exec), string_cell(NULL));
}

static bool add_comm_thread(struct catalog *catalog, const struct comm *comm,
                            const struct thread *thread, struct error *err)
{
    return WRITE_ROW(catalog->sink, TABLE_COMM_THREADS, err,
                     integer_cell(++catalog->comm_thread_count), integer_cell(comm->export_id),
                     integer_cell(thread->export_id));
}

bool catalog_actor(struct catalog *catalog, struct actor actor, uint32_t *comm_id,
                   struct error *err)
{
    struct thread *thread = actor.thread, *leader = thread->leader;
    struct comm *process = machines_process_comm(catalog->machines, thread);
    if (UNLIKELY(!actor.machine->export_id) && !catalog_machine(catalog, actor.machine, err))
        return false;
    if (leader && UNLIKELY(!leader->export_id) && !add_thread(catalog, actor.machine, leader, err))
        return false;
    if (process && UNLIKELY(!process->export_id) &&
        !(add_comm(catalog, process, leader, err) &&
          add_comm_thread(catalog, process, leader, err)))
        return false;
    if (UNLIKELY(!thread->export_id) &&
        !(add_thread(catalog, actor.machine, thread, err) &&
          (!process || add_comm_thread(catalog, process, thread, err))))
        return false;
    *comm_id = process ? process->export_id : 0;
    return LIKELY(thread->comm->export_id) || add_comm(catalog, thread->comm, thread, err);
}

void catalog_deinit(struct catalog *catalog)
{
    vector_free(&catalog->event_ids);
    vector_free(&catalog->events);
    vector_free(&catalog->dsos);
}
