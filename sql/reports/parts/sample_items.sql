items AS NOT MATERIALIZED (
    SELECT id, machine_id, thread_id, comm_id, cpu, time, call_path_id, symbol_id, sym_offset,
           1 AS samples, period
    FROM {db}samples WHERE id > 0 AND evsel_id = {event})
