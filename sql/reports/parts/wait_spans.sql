(SELECT id, hostname, command_line, wall_clock_offset,
        min(coalesce(first_time, first), coalesce(first, first_time)) AS first_time,
        max(coalesce(last_time, last), coalesce(last, last_time)) AS last_time
 FROM recordings LEFT JOIN (
     SELECT recording_id AS id, min(start_time) AS first, max(end_time) AS last
     FROM waits CROSS JOIN threads ON threads.id = thread_id
     CROSS JOIN machine_info ON machine_info.id = machine_id
     GROUP BY recording_id) USING (id))
