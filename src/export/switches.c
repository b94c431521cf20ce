#include "export/switches.h"

void switches_init(struct switches *switches, struct export_core *core)
{
    *switches = (struct switches){.catalog = &core->catalog,
                                  .rows = core_batch(core, TABLE_CONTEXT_SWITCHES)};
}

void switches_deinit(struct switches *switches)
{
    row_batch_deinit(&switches->rows);
}

// One side of a switch. A thread that is absent or was never named has ids 0.
struct side {
    struct actor_ids ids;
    bool is_task; // known, and not the idle thread
};

static bool find_side(struct catalog *catalog, struct machine *machine, int32_t tid,
                      struct side *side, struct error *err)
{
    *side = (struct side){0};
    struct thread *thread = thread_find(&machine->threads, tid);
    if (!thread || !thread->named)
        return true;
    if (!catalog_actor(catalog, (struct actor){machine, thread}, &side->ids, err))
        return false;
    side->is_task = thread->pid || thread->tid;
    return true;
}

bool switches_add(struct switches *switches, const struct record *record, struct actor_ids *own_ids,
                  struct error *err)
{
    const struct context_switch *change = &record->context_switch;
    struct catalog *catalog = switches->catalog;
    struct machine *machine = machines_of_record(catalog->machines, record, record->mode, err);
    uint32_t machine_id = machine ? catalog_machine(catalog, machine, err) : 0;
    struct side own, other;
    if (!machine_id || !find_side(catalog, machine, record->tid, &own, err) ||
        !find_side(catalog, machine, change->other_tid, &other, err))
        return false;
    *own_ids = own.ids;
    if (!own.is_task && !other.is_task)
        return true;
    struct side out = change->out ? own : other, in = change->out ? other : own;
    int64_t id = ++switches->last_id;
    return ADD_ROW(&switches->rows, err, id, machine_id, record->time, record->cpu, out.ids.thread,
                   out.ids.comm, in.ids.thread, in.ids.comm, change->out | change->preempted << 1);
}

bool switches_finish(struct switches *switches, struct error *err)
{
    return row_batch_finish(&switches->rows, err);
}
