-- Where threads waited, by state, stack and keys. Waits that have no stack are told apart by thread.
WITH RECURSIVE
{items},
sums AS MATERIALIZED (
    SELECT item.state, item.call_path_id AS path, item.thread_id,
           waker.call_path_id AS waker_path, waker.thread_id AS waker_thread_id,
           {wakers} AND by_interrupt IS 1 AS by_interrupt,
           count(*) AS samples, sum(item.period) AS period, max(item.period) AS longest,
           total(open) AS open, max(item.time) AS time, max(waker.time) AS waker_time{item_keys}
    FROM selected AS item
    LEFT JOIN waits ON waits.id = -item.id
    LEFT JOIN samples AS waker ON waker.id = iif({wakers}, waker_sample_id, NULL)
    GROUP BY 3, 2, 1, 4, 5, 6{item_key_names}), -- SQLite sorts fastest if the first key is a varied integer
wanted_paths AS MATERIALIZED (SELECT path FROM sums UNION SELECT waker_path FROM sums),
{places},
described AS (
    SELECT sums.*, frame.dso, iif(sums.path, '[hidden]', '[no stack]') AS nothing_shown,
           frame.function AS own_function, frame.place AS own_place, frame.hash AS own_hash,
           waker.function AS waker_function, waker.place AS waker_place, waker.hash AS waker_hash,
           CASE WHEN by_interrupt THEN '[interrupt]' WHEN waker_path THEN '[hidden]'
                WHEN waker_path = 0 THEN '[no stack]' END AS no_waker_shown,
           (SELECT comm FROM comms WHERE c_thread_id = thread_id AND c_time <= iif(time < 0, 9e999, time)
            ORDER BY c_time DESC, id DESC LIMIT 1) AS thread,
           (SELECT pid FROM threads WHERE id = waker_thread_id) AS waker_pid,
           (SELECT comm FROM comms WHERE c_thread_id = waker_thread_id AND c_time <= waker_time
            ORDER BY c_time DESC, id DESC LIMIT 1) AS waker_thread{frame_keys}
    -- SQLite indexes a column without a type only for a value that has none, as after a +.
    FROM sums LEFT JOIN places AS frame ON frame.path = +sums.path
    LEFT JOIN places AS waker ON waker.path = waker_path),
kinds AS (
    SELECT state, coalesce(own_function, nothing_shown) AS function, dso,
           coalesce(own_place, nothing_shown) AS place, min(path) AS path, nothing_shown,
           sum(samples) AS samples, sum(period) AS period, max(longest) AS longest,
           CAST(total(open) AS INTEGER) AS open, count(DISTINCT thread_id) AS threads,
           iif(min(thread_id) = max(thread_id), thread_id, NULL) AS only_thread_id,
           iif(min(thread) = max(thread), thread, NULL) AS thread,
           iif(min(waker_thread) = max(waker_thread), waker_thread, NULL) AS waker_thread,
           waker_function, coalesce(waker_place, no_waker_shown) AS waker_place,
           count(DISTINCT waker_thread_id) AS wakers, min(waker_thread_id) AS first_waker_id,
           iif(min(waker_pid) = max(waker_pid), waker_pid, NULL) AS waker_pid,
           min(waker_path) AS waker_path, no_waker_shown{key_names}
    FROM described
    GROUP BY state, {alike}, iif(path, 0, thread_id), no_waker_shown,
             iif(waker_path = 0, waker_thread_id, 0){key_names}),
-- Only these get their whole stacks as text.
first_kinds AS MATERIALIZED (
    SELECT *, round(100.0 * {weight} / max(1, sum({weight}) OVER ()), 2) AS percent,
           (SELECT tid FROM threads WHERE id = first_waker_id AND wakers = 1) AS waker_tid
    FROM kinds
    ORDER BY {order}, period DESC, state, place, path, waker_place, waker_path,
             only_thread_id{key_names}
    LIMIT {limit})
SELECT percent, state, function, dso, samples AS count, period AS total_ns, longest AS max_ns, open,
       threads, tid, thread{more_columns}{key_columns}
FROM first_kinds LEFT JOIN threads ON threads.id = only_thread_id;
