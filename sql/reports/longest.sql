-- The longest single waits or spans. Only a wait has a negative id.
WITH RECURSIVE
{items},
first_items AS MATERIALIZED (
    SELECT * FROM selected{only} ORDER BY duration DESC, time, thread_id LIMIT {limit}),
longest AS MATERIALIZED (
    SELECT item.*, item.call_path_id AS path, {thread} AS thread,
           {recording} AS recording{item_keys},
           coalesce(open, 0) AS open, waker.call_path_id AS waker_path, pid AS waker_pid, tid AS waker_tid,
           (SELECT comm FROM comms WHERE c_thread_id = waker.thread_id AND c_time <= waker.time
            ORDER BY c_time DESC, id DESC LIMIT 1) AS waker_thread,
           CASE WHEN by_interrupt THEN '[interrupt]' WHEN waker.call_path_id THEN '[hidden]'
                WHEN waker.call_path_id = 0 THEN '[no stack]' END AS no_waker_shown
    FROM first_items AS item
    LEFT JOIN waits ON waits.id = -item.id
    LEFT JOIN samples AS waker ON waker.id = iif({wakers}, waker_sample_id, NULL)
    LEFT JOIN threads ON threads.id = waker.thread_id),
wanted_paths AS MATERIALIZED (SELECT path FROM longest UNION SELECT waker_path FROM longest),
{places}
SELECT *{for_people} FROM (
SELECT {start} AS start,
       duration AS duration_ns, pid, tid,
       coalesce({stack}, iif(row.path, '[hidden]', '[no stack]')) AS stack,
       thread, recording, state{more_columns}{key_columns}
FROM (SELECT row.*{frame_keys}
      FROM longest AS row LEFT JOIN places AS frame ON frame.path = +row.path) AS row
LEFT JOIN threads ON threads.id = thread_id
LEFT JOIN machine_info ON machine_info.id = row.machine_id
LEFT JOIN recordings ON recordings.id = machine_info.recording_id
LEFT JOIN places AS frame ON frame.path = +row.path
LEFT JOIN places AS waker ON waker.path = +waker_path
ORDER BY duration DESC, row.time, thread_id);
