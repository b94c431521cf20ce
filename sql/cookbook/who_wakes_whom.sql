-- Which thread wakes which, and how long had that one been blocked? Needs sched:sched_waking.
SELECT waker.tid AS waker_tid, waker.thread_name AS waker, woken.tid, woken.thread_name AS thread,
       count(*) AS count, round(sum(ready_time - start_time) / 1e6, 3) AS milliseconds
FROM waits_view AS woken
JOIN samples_view AS waker ON waker.id = waker_sample_id
GROUP BY (SELECT thread_id FROM samples WHERE id = waker_sample_id), woken.thread_id
ORDER BY milliseconds DESC, waker_tid, woken.tid;
