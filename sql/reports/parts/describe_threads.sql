-- Every thread under its last name, and how many before it had its pid or its tid.
SELECT threads.id, pid, tid,
       dense_rank() OVER (PARTITION BY pid ORDER BY machine_id, process_id) - 1,
       row_number() OVER (PARTITION BY tid ORDER BY machine_id, threads.id) - 1,
       coalesce(own.comm, main.comm, ':' || tid),
       coalesce(main.comm, own.comm, ':' || pid) || coalesce(place, ''),
       coalesce(recordings.start_time, 0)
FROM threads
LEFT JOIN (SELECT c_thread_id, comm, max(id) FROM comms GROUP BY 1) AS own
    ON own.c_thread_id = threads.id
LEFT JOIN (SELECT c_thread_id, comm, max(id) FROM comms GROUP BY 1) AS main
    ON main.c_thread_id = process_id
LEFT JOIN machine_info ON machine_info.id = machine_id
LEFT JOIN recordings ON recordings.id = recording_id
LEFT JOIN (SELECT id, ' (' || coalesce(hostname || ', ', '') || {title} || ')' AS place
           FROM recordings WHERE (SELECT count(*) FROM recordings) > 1) AS places
    ON places.id = recording_id
