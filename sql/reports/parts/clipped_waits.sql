(SELECT id, machine_id, thread_id, comm_id, cpu, max(start_time, first) AS start_time,
                 min(end_time, last) AS end_time, state, call_path_id
          FROM whole_waits CROSS JOIN windows USING (machine_id)
          WHERE start_time >= 0 AND iif(start_time < end_time, start_time < last AND end_time > first,
                                        start_time BETWEEN first AND last))
