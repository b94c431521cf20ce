-- What a unit of such an event is worth, in each thread: the time from its first sign of life to
-- its last in which it did not wait, over the sum of its periods.
rates (thread_id, nanoseconds) AS MATERIALIZED (
    SELECT thread_id, max(0.0, max(last) - min(first) - total(waited)) / sum(period)
    FROM (SELECT thread_id, min(time) AS first, max(time) AS last, 0 AS waited, sum(period) AS period
          FROM samples CROSS JOIN clocks USING (machine_id, evsel_id)
          WHERE NOT counts_time AND time >= 0 GROUP BY 1
          UNION ALL
          SELECT thread_id, min(start_time), max(end_time), sum(end_time - start_time), 0
          FROM waits GROUP BY 1
          UNION ALL
          SELECT thread_in_id, min(time), min(time), 0, 0
          FROM context_switches WHERE time >= 0 GROUP BY 1)
    JOIN threads ON threads.id = thread_id
    WHERE tid <> 0
      AND machine_id IN (SELECT machine_id FROM threads WHERE id IN (SELECT thread_id FROM waits))
    GROUP BY thread_id)
