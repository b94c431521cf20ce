// The rows of `waits`.
#pragma once

#include "export/late_rows.h"
#include "export/time_bounds.h"
#include "export/waits/wakers.h"

struct wait {
    uint32_t thread_id, comm_id, path;
    int32_t cpu;
    enum wait_state state;
    uint64_t start;
    int64_t sample_id; // 0 for none
    struct wake wake;
};

struct wait_rows {
    struct late_rows rows;
    struct recording_times *times;
    uint64_t count;
};

void wait_rows_init(struct wait_rows *rows, struct export_core *core, struct recording_times *times,
                    const struct late_samples *late);
bool wait_rows_add(struct wait_rows *rows, const struct wait *wait, uint64_t end, bool open,
                   struct error *err);
