-- The call tree from the outermost frames down, the costliest child first.
WITH RECURSIVE
{costs},
{names},
-- A sample with no chain is a stack of one frame. It joins the root's child for its function, or
-- else makes a node with a negative id.
outermost AS MATERIALIZED (
    SELECT symbol_id, min(id) AS id FROM call_paths WHERE parent_id = 1 GROUP BY symbol_id),
chainless AS MATERIALIZED (
    SELECT coalesce(id, -1 - symbol_id) AS id, symbol_id, samples, period
    FROM leaves LEFT JOIN outermost USING (symbol_id)
    WHERE call_path_id = 0),
least ({weight}) AS MATERIALIZED (SELECT {weight} * {min_percent} / 100.0 FROM whole),
nodes AS MATERIALIZED (
    SELECT id, parent_id, symbol_id, max(file) AS file, max(line) AS line,
           sum(self_samples) AS self_samples, sum(self_period) AS self_period,
           sum(total_samples) AS total_samples, sum(total_period) AS total_period
    FROM (SELECT call_path_id AS id, parent_id, symbol_id, file, line,
                 self_samples, self_period, total_samples, total_period
          FROM path_costs
          WHERE total_{weight} >= (SELECT {weight} FROM least)
             OR call_path_id IN (SELECT id FROM chainless)
          UNION ALL
          SELECT id, 1, symbol_id, NULL, NULL, samples, period, samples, period FROM chainless)
    GROUP BY id
    HAVING sum(total_{weight}) >= (SELECT {weight} FROM least)),
-- Taking the deepest row of the queue first makes the walk depth-first.
walk AS (
    SELECT 1 AS depth, * FROM nodes WHERE parent_id = 1
    UNION ALL
    SELECT depth + 1, nodes.* FROM walk JOIN nodes ON nodes.parent_id = walk.id
    WHERE depth <> {max_depth}
    ORDER BY depth DESC, total_{weight} DESC, id
    LIMIT {limit})
SELECT depth,
       round(100.0 * total_{weight} / max((SELECT {weight} FROM whole), 1), 2) AS total_percent,
       round(100.0 * self_{weight} / max((SELECT {weight} FROM whole), 1), 2) AS self_percent,
       total_samples, total_period, self_samples, self_period, function, dso, label, file, line,
       symbol_id, max(walk.id, 0) AS call_path_id
FROM walk CROSS JOIN names USING (symbol_id);
