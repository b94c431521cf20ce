-- Which single waits were longest? The first 10. One that is `open` never ended, as in a deadlock.
SELECT tid, thread_name, state, open, round(duration / 1e6, 3) AS milliseconds,
       (SELECT stack FROM stacks WHERE id = call_path_id) AS stack
FROM waits_view
WHERE id IN (SELECT id FROM waits ORDER BY end_time - start_time DESC, id LIMIT 10)
ORDER BY duration DESC, id;
