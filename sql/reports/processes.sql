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
-- Process 0 stands for the threads whose process the recording does not tell.
nodes AS MATERIALIZED (
    SELECT id, parent_id FROM processes UNION ALL SELECT 0, NULL FROM costs WHERE id = 0),
-- A depth-first walk that enters and leaves each process: its total is what was passed in between.
walk (id, depth, leaves) AS MATERIALIZED (
    SELECT id, 1, 0 FROM nodes WHERE parent_id IS NULL
    UNION ALL
    SELECT id, depth, 1 FROM walk WHERE NOT leaves
    UNION ALL
    SELECT nodes.id, depth + 1, 0 FROM walk JOIN nodes ON parent_id = walk.id WHERE NOT leaves
    ORDER BY 2 DESC, 3 DESC, 1),
passed AS (
    SELECT id, depth, leaves, position,
           sum(leaves * coalesce(samples, 0)) OVER so_far AS samples,
           sum(leaves * coalesce(period, 0)) OVER so_far AS period
    FROM (SELECT *, row_number() OVER () AS position FROM walk) LEFT JOIN costs USING (id)
    WINDOW so_far AS (ORDER BY position ROWS UNBOUNDED PRECEDING)),
totals AS (
    SELECT id, depth, min(position) AS position,
           sum(iif(leaves, samples, -samples)) AS total_samples,
           sum(iif(leaves, period, -period)) AS total_period
    FROM passed GROUP BY id)
SELECT depth, round(100.0 * total_{weight} / whole.weight, 2) AS total_percent,
       round(100.0 * coalesce(costs.{weight}, 0) / whole.weight, 2) AS self_percent,
       total_samples, total_period,
       coalesce(costs.samples, 0) AS self_samples, coalesce(costs.period, 0) AS self_period,
       own.pid, parent.pid AS parent_pid, coalesce(own.name, '[unknown]') AS process,
       (own.start_time - first_time) / 1e9 AS start, (own.end_time - first_time) / 1e9 AS "end",
       own.end_time - own.start_time AS lifetime_ns,
       (SELECT {recording} FROM recording_facts WHERE id = own.recording_id) AS recording
FROM whole CROSS JOIN totals LEFT JOIN costs USING (id)
LEFT JOIN processes AS own ON own.id = totals.id
LEFT JOIN processes AS parent ON parent.id = own.parent_id
LEFT JOIN {spans} AS spans ON spans.id = own.recording_id
WHERE total_{weight} >= whole.weight * {min_percent} / 100.0
  AND ({max_depth} = 0 OR depth <= {max_depth})
ORDER BY position
LIMIT {limit};
