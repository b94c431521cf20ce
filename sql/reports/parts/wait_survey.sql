,
-- What the recordings have of waits and of running, in one row.
-- The few waits of a recording that misses most returns to a CPU would mislead, and are not enough.
with_rows AS MATERIALIZED (
    SELECT machine_id FROM threads WHERE id IN (SELECT thread_id FROM waits)
    EXCEPT
    SELECT machine_info.id FROM diagnostics JOIN machine_info USING (recording_id)
    WHERE kind = 'waits' AND subject = '--switch-events'),
of_recordings AS (
    SELECT recordings.id, max(machine_info.id IN with_rows) AS has_rows,
           command_line GLOB '* --switch-events*' AS asked_for_rows,
           max(machine_info.id IN (SELECT machine_id FROM off_cpu_events)) AS has_sums,
           -- A recording without a machine has no thread that ran, and needs no clock.
           max(machine_info.id IS NULL OR machine_info.id IN (SELECT machine_id FROM clocks))
               AS has_clock,
           max(machine_info.id IN (SELECT machine_id FROM clocks WHERE NOT counts_time)) AS has_cycles
    FROM recordings LEFT JOIN machine_info ON recording_id = recordings.id
    GROUP BY recordings.id)
SELECT *
FROM (SELECT count(*), sum(has_rows OR has_sums OR asked_for_rows), sum(has_clock), sum(has_cycles),
             sum(has_cycles AND NOT has_rows) FROM of_recordings),
     (SELECT count(*), max(call_path_id) > 0,
             min(call_path_id) = 0 OR EXISTS (SELECT 1 FROM half_clocks), min(start_time) < 0,
             max(cpu) < 0
      FROM whole_waits),
     (SELECT (SELECT cpu < 0 FROM samples
              WHERE id BETWEEN 1 AND (SELECT iif(count(*), 9e999, 0) FROM clocks)
                AND evsel_id IN (SELECT evsel_id FROM clocks))),
     -- The recordings that do not tell the time off the CPU, and those that do not tell wall time.
     (SELECT group_concat(id) FILTER (WHERE NOT has_waits),
             group_concat(id)
                 FILTER (WHERE NOT has_waits OR NOT has_clock OR has_cycles AND NOT has_rows)
      FROM (SELECT *, (has_rows OR has_sums OR asked_for_rows) IS TRUE AS has_waits
            FROM of_recordings))
