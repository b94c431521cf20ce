items AS NOT MATERIALIZED (
    SELECT * FROM (
        SELECT start_sample_id AS id, machine_id, spans.thread_id, comm_id, cpu, start_time AS time,
               end_time - start_time AS duration,
               CASE WHEN open THEN 'open' WHEN result BETWEEN -4095 AND -1 THEN 'failed' ELSE 'ok' END
                   AS state,
               spans.call_path_id, symbol_id, sym_offset, 1 AS samples,
               end_time - start_time AS period, spans.id AS span_id, kind, name, result
        FROM spans LEFT JOIN samples ON samples.id = start_sample_id
        WHERE {has_open} OR NOT open)
    WHERE {chosen})
