#include "import/threads.h"

#include "import/names.h"

// A `name` tells apart threads with the same ids.
static uint32_t find_thread(struct import_threads *all, int32_t pid, int32_t tid, const char *name)
{
    all->keys.width = 2;
    uint32_t id = tuple_number(&all->keys, (uint64_t[]){pack_u32(pid, tid), (uintptr_t)name});
    if (id <= all->threads.count)
        return id;
    return vector_push(&all->threads, (struct seen_thread){.pid = pid, .tid = tid}) ? id : 0;
}

static bool name_thread(struct import_threads *all, uint32_t id, struct sighting seen)
{
    struct seen_thread *thread = &all->threads.items[id - 1];
    if (thread->has_borrowed_name)
        all->comms.items[thread->comm - 1].name = seen.name;
    thread->has_borrowed_name = false;
    if (thread->comm && all->comms.items[thread->comm - 1].name == seen.name)
        return true;
    int64_t since = thread->comm && seen.time > 0 ? seen.time : 0;
    thread->comm = (uint32_t)all->comms.count + 1;
    return vector_push(&all->comms, (struct seen_comm){seen.name, id, since});
}

bool threads_note(struct import_threads *all, struct sighting seen, struct thread_ids *ids)
{
    *ids = (struct thread_ids){0};
    if (seen.tid == -1 && !seen.name)
        return true;
    uint32_t leader = seen.pid == -1 ? 0 : find_thread(all, seen.pid, seen.pid, NULL);
    // Without times, nothing else would tell which name a thread had at a sample.
    bool goes_by_name = seen.tid == -1 || (seen.time < 0 && seen.tid != seen.pid);
    uint32_t id = find_thread(all, seen.pid, seen.tid, goes_by_name ? seen.name : NULL);
    if (!id || (!leader && seen.pid != -1))
        return false;
    struct seen_thread *thread = &all->threads.items[id - 1];
    struct seen_thread *process = leader ? &all->threads.items[leader - 1] : thread;
    process->leader = thread->leader = leader;
    if (seen.name && !name_thread(all, id, seen))
        return false;
    if (seen.name && !process->comm) {
        if (!name_thread(all, leader, seen))
            return false;
        process->has_borrowed_name = true;
    }
    *ids = (struct thread_ids){id, process->comm};
    if (thread->linked_comm == process->comm)
        return true;
    thread->linked_comm = process->comm;
    all->links.width = 2;
    return tuple_number(&all->links, (uint64_t[]){process->comm, id});
}

bool threads_write(const struct import_threads *all, struct row_sink *sink, struct error *err)
{
    bool ok = true;
    int64_t process_id = 0;
    for (size_t id = 1; ok && id <= all->threads.count; id++) {
        const struct seen_thread *thread = &all->threads.items[id - 1];
        ok = WRITE_NAMED(sink, TABLE_THREADS, err, .id = integer_cell(id),
                         .machine_id = integer_cell(HOST_ID),
                         .process_id = integer_cell(thread->leader),
                         .pid = integer_cell(thread->pid), .tid = integer_cell(thread->tid));
        if (!ok || thread->leader != id)
            continue;
        struct cell row_id = integer_cell(++process_id);
        const char *name = thread->comm ? all->comms.items[thread->comm - 1].name : NULL;
        ok = WRITE_NAMED(sink, TABLE_PROCESSES, err, .id = row_id,
                         .recording_id = integer_cell(HOST_ID), .pid = integer_cell(thread->pid),
                         .name = string_cell(name), .thread_id = integer_cell(id));
    }
    for (size_t id = 1; ok && id <= all->comms.count; id++) {
        const struct seen_comm *comm = &all->comms.items[id - 1];
        ok = WRITE_NAMED(sink, TABLE_COMMS, err, .id = integer_cell(id),
                         .comm = string_cell(comm->name), .c_thread_id = integer_cell(comm->thread),
                         .c_time = integer_cell(comm->since), .exec_flag = integer_cell(false));
    }
    for (uint32_t id = 1; ok && id <= tuple_count(&all->links); id++) {
        const uint64_t *link = tuple_at(&all->links, id);
        ok = WRITE_ROW(sink, TABLE_COMM_THREADS, err, integer_cell(id), integer_cell(link[0]),
                       integer_cell(link[1]));
    }
    return ok;
}

void threads_deinit(struct import_threads *all)
{
    tuple_table_deinit(&all->keys);
    tuple_table_deinit(&all->links);
    vector_free(&all->threads);
    vector_free(&all->comms);
}
