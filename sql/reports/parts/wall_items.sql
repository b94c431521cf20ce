-- The idle task's samples are no thread's time.
sampled_runs AS NOT MATERIALIZED (
    SELECT id, machine_id, thread_id, comm_id, cpu, time, call_path_id, symbol_id, sym_offset,
           iif(counts_time, period, CAST(round(period * nanoseconds) AS INTEGER)) AS period
    FROM samples CROSS JOIN clocks USING (machine_id, evsel_id) LEFT JOIN rates USING (thread_id)
    WHERE (counts_time OR nanoseconds NOT NULL)
      AND thread_id NOT IN (SELECT id FROM threads WHERE tid = 0 AND id > 0)),
-- Where a half clock gave no sample, the switches still tell that the thread ran.
watched AS MATERIALIZED (
    SELECT threads.id AS thread_id, evsel_id, max(1, tick) AS tick
    FROM half_clocks CROSS JOIN threads USING (machine_id)
    WHERE counts_time AND tid > 0
      AND (command_line GLOB '* --switch-events*' OR threads.id IN (SELECT thread_id FROM waits))
      AND recording_id NOT IN (SELECT recording_id FROM diagnostics
                               WHERE kind = 'waits' AND subject = '--switch-events')),
signs_of_life AS MATERIALIZED (
    SELECT thread_id, comm_id, cpu, time, period AS told, 0 AS waits
    FROM samples
    WHERE id BETWEEN 1 AND (SELECT iif(count(*), 9e999, 0) FROM watched) AND time >= 0
      AND (thread_id, evsel_id) IN (SELECT thread_id, evsel_id FROM watched)
    UNION ALL
    SELECT thread_id, comm_id, cpu, start_time, 0, end_time - start_time
    FROM waits
    WHERE id BETWEEN 1 AND (SELECT iif(count(*), 9e999, 0) FROM watched)
      AND thread_id IN (SELECT thread_id FROM watched)
    UNION ALL
    -- Only a process's exit is known, which is a thread's if it has no other.
    SELECT thread_id, (SELECT max(id) FROM comms WHERE c_thread_id = thread_id), -1, end_time, 0, 0
    FROM watched CROSS JOIN processes USING (thread_id)
    WHERE end_time NOT NULL
      AND thread_id NOT IN (SELECT process_id FROM threads WHERE process_id <> id)
      AND thread_id NOT IN (SELECT thread_id FROM waits WHERE open)),
-- The whole ticks by which a thread's samples have fallen behind its running time. That the most
-- so far counts keeps a tick's jitter from adding up.
missed_ticks AS (
    SELECT *, missed - lag(missed, 1, 0) OVER (PARTITION BY thread_id ORDER BY time, waits) AS ticks
    FROM (SELECT *, max(0, max(untold) OVER so_far) / tick AS missed
          FROM (SELECT *, time - min(time - told) OVER so_far - sum(told + waits) OVER so_far + waits
                              AS untold
                FROM signs_of_life JOIN watched USING (thread_id)
                WINDOW so_far AS (PARTITION BY thread_id ORDER BY time, waits ROWS UNBOUNDED PRECEDING))
          WINDOW so_far AS (PARTITION BY thread_id ORDER BY time, waits ROWS UNBOUNDED PRECEDING))),
-- Each is an item at its own time, as a sample would be; a gap has at most 1,000.
unsampled_runs (thread_id, comm_id, cpu, time, tick, ticks, step) AS (
    SELECT thread_id, comm_id, cpu, time - told, tick, ticks, (ticks + 999) / 1000
    FROM missed_ticks WHERE ticks > 0
    UNION ALL
    SELECT thread_id, comm_id, cpu, time - step * tick, tick, ticks - step, step
    FROM unsampled_runs WHERE ticks > step),
items AS NOT MATERIALIZED (
    SELECT * FROM wait_items
    UNION ALL
    SELECT id, machine_id, thread_id, comm_id, cpu, time, 0, NULL, call_path_id, symbol_id,
           sym_offset, 1, period
    FROM sampled_runs
    UNION ALL
    SELECT 0, machine_id, thread_id, comm_id, cpu, time, 0, NULL, 0, -2, 0, 1, min(step, ticks) * tick
    FROM unsampled_runs CROSS JOIN threads ON threads.id = thread_id)
