items AS NOT MATERIALIZED (
    SELECT * FROM wait_items
    UNION ALL
    SELECT id, machine_id, thread_id, comm_id, cpu, time, 0, NULL, call_path_id, symbol_id,
           sym_offset, 1, iif(counts_time, period, CAST(round(period * nanoseconds) AS INTEGER))
    FROM samples CROSS JOIN clocks USING (machine_id, evsel_id) LEFT JOIN rates USING (thread_id)
    WHERE counts_time OR nanoseconds NOT NULL)
