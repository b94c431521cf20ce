#include "export/switches.h"

// One side of a switch. A thread that is absent or was never named has ids 0.
struct side {
    uint32_t thread_id, comm_id;
    bool is_task; // known, and not the idle thread
};

static bool find_side(struct catalog *catalog, struct machine *machine, int32_t tid,
                      struct side *side, struct error *err)
{
    *side = (struct side){0};
    struct thread *thread = thread_find(&machine->threads, tid);
    if (!thread || !thread->named)
        return true;
    if (!catalog_actor(catalog, (struct actor){machine, thread}, &side->comm_id, err))
        return false;
    side->thread_id = thread->export_id;
    side->is_task = thread->pid || thread->tid;
    return true;
}

bool switches_add(struct switches *switches, const struct record *record, struct error *err)
{
    const struct context_switch *change = &record->context_switch;
    struct catalog *catalog = switches->catalog;
    struct machine *machine = machines_of_record(catalog->machines, record, record->mode, err);
    struct side own, other;
    if (!machine || !catalog_machine(catalog, machine, err) ||
        !find_side(catalog, machine, record->tid, &own, err) ||
        !find_side(catalog, machine, change->other_tid, &other, err))
        return false;
    if (!own.is_task && !other.is_task)
        return true;
    struct side out = change->out ? own : other, in = change->out ? other : own;
    int64_t id = ++switches->last_id;
    return ADD_ROW(&switches->rows, err, id, machine->export_id, record->time, record->cpu,
                   out.thread_id, out.comm_id, in.thread_id, in.comm_id,
                   change->out | change->preempted << 1);
}
