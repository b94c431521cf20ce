items AS NOT MATERIALIZED (
    SELECT id, machine_id, thread_id, comm_id, cpu, time, 0 AS duration, NULL AS state,
           call_path_id, symbol_id, sym_offset, 1 AS samples, period
    FROM samples WHERE id > 0 AND evsel_id = {event})
