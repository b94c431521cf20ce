-- How long did each thread wait for a CPU, when it was ready to run? That is the whole of a
-- preemption, and the rest of any other wait once the thread was woken. The latter needs
-- sched:sched_waking: `unknown` counts the waits whose wake-up was not recorded.
SELECT pid, tid,
       (SELECT comm FROM comms WHERE c_thread_id = thread_id ORDER BY id DESC LIMIT 1) AS thread,
       round(total(delay) / 1e6, 3) AS milliseconds, round(max(delay) / 1e6, 3) AS longest,
       count(*) - count(delay) AS unknown
FROM (SELECT thread_id, end_time - iif(state = 'preempted', start_time, ready_time) AS delay
      FROM waits)
JOIN threads ON threads.id = thread_id
GROUP BY thread_id
ORDER BY total(delay) DESC, tid;
