-- Which threads were busiest? Each is shown under the last name that it had.
SELECT events.name AS event, pid, tid,
       (SELECT comm FROM comms WHERE c_thread_id = thread_id ORDER BY id DESC LIMIT 1) AS thread,
       busy.samples, round(100.0 * busy.period / event_info.period, 2) AS percent
FROM (SELECT evsel_id, thread_id, count(*) AS samples, sum(period) AS period
      FROM samples WHERE id > 0 GROUP BY evsel_id, thread_id) AS busy
JOIN threads ON threads.id = thread_id
JOIN event_info ON event_info.id = evsel_id
JOIN selected_events AS events ON events.id = evsel_id
ORDER BY evsel_id, busy.period DESC, tid;
