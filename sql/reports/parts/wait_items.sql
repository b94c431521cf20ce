-- Where perf record --off-cpu has made samples of a recording's waits, they stand for them. Such a
-- sample is taken as its wait ends, or is a sum and has no time.
off_cpu_events AS MATERIALIZED (
    SELECT machine_info.id AS machine_id, evsel_id
    FROM machine_info JOIN recording_events USING (recording_id)
    WHERE samples > 0
      AND evsel_id IN (SELECT id FROM selected_events WHERE name GLOB 'offcpu-time*')),
whole_waits AS NOT MATERIALIZED (
    SELECT -waits.id AS id, machine_id, thread_id, comm_id, cpu, start_time, end_time, state,
           call_path_id
    FROM waits CROSS JOIN threads ON threads.id = thread_id
    WHERE machine_id NOT IN (SELECT machine_id FROM off_cpu_events)
    UNION ALL
    SELECT id, machine_id, thread_id, comm_id, cpu, max(-1, time - period),
           max(-1, time - period) + period, 'blocked', call_path_id
    FROM samples
    WHERE id BETWEEN 1 AND (SELECT iif(count(*), 9e999, 0) FROM off_cpu_events)
      AND evsel_id IN (SELECT evsel_id FROM off_cpu_events)),
-- Symbol -2 is [no stack].
wait_items AS NOT MATERIALIZED (
    SELECT id, machine_id, thread_id, comm_id, cpu, start_time AS time,
           end_time - start_time AS duration, state, call_path_id,
           iif(call_path_id, (SELECT symbol_id FROM call_paths WHERE id = call_path_id), -2)
               AS symbol_id,
           0 AS sym_offset, 1 AS samples, end_time - start_time AS period
    FROM {waits})
