-- The tree of processes, each with its own cost (self) and with that of all below it (total).
WITH RECURSIVE
{items},
costs AS MATERIALIZED (
    SELECT coalesce(processes.id, 0) AS id, sum(samples) AS samples, sum(period) AS period
    FROM (SELECT thread_id AS id, sum(samples) AS samples, sum(period) AS period
          FROM selected GROUP BY 1)
    LEFT JOIN threads USING (id) LEFT JOIN processes ON processes.thread_id = threads.process_id
    GROUP BY 1),
whole AS MATERIALIZED (SELECT max(1, coalesce(sum({weight}), 0)) AS weight FROM costs),
-- A depth-first walk that enters and leaves each process: its total is what was passed in between.
-- Process 0 stands for the threads whose process the recording does not tell.
walk (id, depth, leaves) AS MATERIALIZED (
    SELECT id, 1, 0 FROM processes WHERE parent_id IS NULL
    UNION ALL
    SELECT 0, 1, 0 FROM costs WHERE id = 0
    UNION ALL
    SELECT id, depth, 1 FROM walk WHERE NOT leaves
    UNION ALL
    SELECT processes.id, depth + 1, 0 FROM walk CROSS JOIN processes ON parent_id = walk.id
    WHERE NOT leaves
    ORDER BY 2 DESC, 3 DESC, 1),
-- A join would scan `costs` for each row, as SQLite takes it to be small.
steps AS (
    SELECT id, leaves, max(depth) AS depth, max(position) AS position,
           sum(samples) AS samples, sum(period) AS period
    FROM (SELECT id, leaves, depth, row_number() OVER () AS position, 0 AS samples, 0 AS period
          FROM walk
          UNION ALL SELECT id, 1, NULL, NULL, samples, period FROM costs)
    GROUP BY id, leaves),
totals AS (
    SELECT id, depth, min(position) AS position,
           sum(samples) AS self_samples, sum(period) AS self_period,
           sum(iif(leaves, samples_so_far, -samples_so_far)) AS total_samples,
           sum(iif(leaves, period_so_far, -period_so_far)) AS total_period
    FROM (SELECT *, sum(samples) OVER so_far AS samples_so_far, sum(period) OVER so_far AS period_so_far
          FROM steps WHERE depth WINDOW so_far AS (ORDER BY position ROWS UNBOUNDED PRECEDING))
    GROUP BY id)
SELECT depth, round(100.0 * total_{weight} / whole.weight, 2) AS total_percent,
       round(100.0 * self_{weight} / whole.weight, 2) AS self_percent,
       total_samples, total_period, self_samples, self_period,
       own.pid, parent.pid AS parent_pid, coalesce(own.name, '[unknown]') AS process,
       (own.start_time - origin) / 1e9 AS start, (own.end_time - origin) / 1e9 AS "end",
       own.end_time - own.start_time AS lifetime_ns,
       (SELECT {recording} FROM recordings WHERE id = own.recording_id) AS recording
FROM whole CROSS JOIN totals
LEFT JOIN processes AS own ON own.id = totals.id
LEFT JOIN processes AS parent ON parent.id = own.parent_id
LEFT JOIN (SELECT id, start_time AS origin FROM recordings) AS starts ON starts.id = own.recording_id
WHERE total_{weight} >= whole.weight * {min_percent} / 100.0
  AND ({max_depth} = 0 OR depth <= {max_depth})
ORDER BY position
LIMIT {limit};
