#include "export/waits/wait_rows.h"

enum column {
    ID,
    THREAD_ID,
    START_TIME,
    READY_TIME,
    END_TIME,
    STATE,
    OPEN,
    CALL_PATH_ID,
    SAMPLE_ID,
    WAKER_SAMPLE_ID,
    COMM_ID,
    CPU,
    BY_INTERRUPT,
    COLUMN_COUNT,
};

static void spell_out(struct cell *cells)
{
    make_null_if(&cells[READY_TIME], (int64_t)TIME_UNKNOWN);
    make_null_if(&cells[SAMPLE_ID], 0);
    make_null_if(&cells[WAKER_SAMPLE_ID], 0);
    cells[STATE] = string_cell(wait_state_name((enum wait_state)cells[STATE].integer));
}

static bool settle(void *late, int64_t *row)
{
    return late_samples_settle(late, &row[SAMPLE_ID], &row[CALL_PATH_ID]) &&
           late_samples_settle(late, &row[WAKER_SAMPLE_ID], NULL);
}

void wait_rows_init(struct wait_rows *rows, struct export_core *core, struct recording_times *times,
                    const struct late_samples *late)
{
    *rows = (struct wait_rows){.rows = {.batch = core_batch(core, TABLE_WAITS),
                                        .width = COLUMN_COUNT,
                                        .settle = settle,
                                        .context = (void *)late},
                               .times = times};
    rows->rows.batch.spell_out = spell_out;
}

bool wait_rows_add(struct wait_rows *rows, const struct wait *wait, uint64_t end, bool open,
                   struct error *err)
{
    // A thread can be woken on its way out, and the clocks of two CPUs can disagree.
    end = max_u64(end, wait->start);
    uint64_t ready = min_u64(max_u64(wait->wake.time, wait->start), end);
    recording_times_cover(rows->times, wait->start, end);
    int64_t row[COLUMN_COUNT] = {
        [ID] = (int64_t)++rows->count,
        [THREAD_ID] = wait->thread_id,
        [START_TIME] = (int64_t)wait->start,
        [READY_TIME] = (int64_t)(wait->wake.happened ? ready : TIME_UNKNOWN),
        [END_TIME] = (int64_t)end,
        [STATE] = wait->state,
        [OPEN] = open,
        [CALL_PATH_ID] = wait->path,
        [SAMPLE_ID] = wait->sample_id,
        [WAKER_SAMPLE_ID] = wait->wake.sample_id,
        [COMM_ID] = wait->comm_id,
        [CPU] = wait->cpu,
        [BY_INTERRUPT] = wait->wake.by_interrupt,
    };
    return late_rows_add(&rows->rows, row, err);
}
