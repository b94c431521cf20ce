#include "export/spans/span_rows.h"

enum column {
    ID,
    THREAD_ID,
    KIND,
    NAME,
    START_TIME,
    END_TIME,
    OPEN,
    CALL_PATH_ID,
    START_SAMPLE_ID,
    END_SAMPLE_ID,
    RESULT,
    COLUMN_COUNT,
};

enum {
    MOST_MOVED_SPANS = 256,
};

static void spell_out(struct cell *cells)
{
    static const char *const kinds[] = {[SPAN_SYSCALL] = "syscall",
                                        [SPAN_FUNCTION] = "function",
                                        [SPAN_LOCK] = "lock",
                                        [SPAN_CUSTOM] = "custom"};
    cells[KIND] = string_cell(kinds[cells[KIND].integer]);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a batch holds only integers
    cells[NAME] = string_cell((const char *)(intptr_t)cells[NAME].integer);
    make_null_if(&cells[END_SAMPLE_ID], 0);
    make_null_if(&cells[RESULT], NO_RESULT);
}

static bool settle(void *context, int64_t *row)
{
    struct span_rows *rows = context;
    if (!late_samples_settle(rows->late, &row[START_SAMPLE_ID], &row[CALL_PATH_ID]) ||
        !late_samples_settle(rows->late, &row[END_SAMPLE_ID], NULL))
        return false;
    if (!row[NAME]) {
        const char *name = span_names_of_locker(&rows->names, (uint32_t)row[CALL_PATH_ID]);
        rows->unnamed_locks += name && *name == '[';
        row[NAME] = (intptr_t)name;
    }
    return true;
}

void span_rows_init(struct span_rows *rows, struct export_core *core, struct recording_times *times,
                    const struct late_samples *late)
{
    *rows = (struct span_rows){.rows = {.batch = core_batch(core, TABLE_SPANS),
                                        .width = COLUMN_COUNT,
                                        .settle = settle,
                                        .context = rows},
                               .late = late,
                               .times = times,
                               .names.core = core};
    rows->rows.batch.spell_out = spell_out;
}

void span_rows_deinit(struct span_rows *rows)
{
    late_rows_deinit(&rows->rows);
    span_names_deinit(&rows->names);
    vector_free(&rows->moved);
}

static bool write_row(struct span_rows *rows, const struct open_span *span, struct span_end end,
                      struct error *err)
{
    end.time = max_u64(end.time, span->start); // the clocks of two CPUs can disagree
    recording_times_cover(rows->times, span->start, end.time);
    int64_t row[COLUMN_COUNT] = {
        [ID] = ++rows->count,
        [THREAD_ID] = span->thread_id,
        [KIND] = span->pair->kind,
        [NAME] = (intptr_t)span->name,
        [START_TIME] = (int64_t)span->start,
        [END_TIME] = (int64_t)end.time,
        [OPEN] = !end.sample_id,
        [CALL_PATH_ID] = span->path,
        [START_SAMPLE_ID] = span->sample_id,
        [END_SAMPLE_ID] = end.sample_id,
        [RESULT] = end.result,
    };
    return late_rows_add(&rows->rows, row, err);
}

bool span_rows_add(struct span_rows *rows, const struct open_span *span, struct span_end end,
                   struct error *err)
{
    if (LIKELY(end.cpu == span->cpu))
        return write_row(rows, span, end, err);
    // The oldest is of a CPU that has long been quiet, and so has lost nothing.
    if (rows->moved.count == MOST_MOVED_SPANS &&
        !span_rows_release(rows, rows->moved.items[0].start.cpu, false, err))
        return false;
    return vector_push(&rows->moved, (struct moved_span){*span, end}) || fail_no_memory(err);
}

bool span_rows_release(struct span_rows *rows, int32_t cpu, bool is_loss, struct error *err)
{
    size_t kept = 0;
    vector_each (moved, &rows->moved) {
        if (cpu != -1 && moved->start.cpu != cpu)
            rows->moved.items[kept++] = *moved;
        else if (is_loss)
            moved->start.pair->misses[MISS_LOST]++;
        else if (!write_row(rows, &moved->start, moved->end, err))
            return false;
    }
    rows->moved.count = kept;
    return true;
}

bool span_rows_finish(struct span_rows *rows, struct diagnostics *diagnostics, struct error *err)
{
    if (rows->unnamed_locks)
        diagnostics_add(diagnostics, DIAGNOSTIC_SPANS, "lock contention", rows->unnamed_locks,
                        "No stack names the function that wanted the lock, so these spans are "
                        "called [unknown]. Record with -g, and export with the kernel's symbols.");
    return rows->names.failed ? fail_no_memory(err) : row_batch_finish(&rows->rows.batch, err);
}
