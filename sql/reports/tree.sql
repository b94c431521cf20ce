-- The call tree from the outermost frames down, the costliest child first.
WITH RECURSIVE
{costs},
{names},
-- A sample with no chain is a stack of one frame. It joins the root's child for its function, or
-- else makes a node with a negative number.
outermost AS MATERIALIZED (
    SELECT symbol_id, min(node) AS node FROM path_costs WHERE parent = 1 GROUP BY symbol_id),
joined AS MATERIALIZED (
    SELECT coalesce(node, -1 - symbol_id) AS node, symbol_id, samples, period
    FROM chainless LEFT JOIN outermost USING (symbol_id)),
least ({weight}) AS MATERIALIZED (
    SELECT sum(self_{weight}) * {min_percent} / 100.0 FROM function_costs),
nodes AS MATERIALIZED (
    SELECT node, parent, max(call_path_id) AS call_path_id, symbol_id,
           max(file) AS file, max(line) AS line,
           sum(self_samples) AS self_samples, sum(self_period) AS self_period,
           sum(total_samples) AS total_samples, sum(total_period) AS total_period
    FROM (SELECT node, parent, call_path_id, symbol_id, file, line,
                 self_samples, self_period, total_samples, total_period
          FROM path_costs
          WHERE total_{weight} >= (SELECT {weight} FROM least) OR node IN (SELECT node FROM joined)
          UNION ALL
          SELECT node, 1, 0, symbol_id, NULL, NULL, samples, period, samples, period FROM joined)
    GROUP BY node
    HAVING sum(total_{weight}) >= (SELECT {weight} FROM least)),
named AS MATERIALIZED (
    SELECT *, max(symbol_id, 0) AS stored_id FROM nodes CROSS JOIN names USING (symbol_id)),
-- Taking the deepest row of the queue first makes the walk depth-first.
walk AS (
    SELECT 1 AS depth, * FROM named WHERE parent = 1
    UNION ALL
    SELECT depth + 1, named.* FROM walk JOIN named ON named.parent = walk.node
    WHERE depth <> {max_depth}
    ORDER BY depth DESC, total_{weight} DESC, call_path_id, stored_id DESC, function
    LIMIT {limit})
SELECT depth,
       round(100.0 * total_{weight} / max((SELECT {weight} FROM whole), 1), 2) AS total_percent,
       round(100.0 * self_{weight} / max((SELECT {weight} FROM whole), 1), 2) AS self_percent,
       total_samples, total_period, self_samples, self_period, function, dso, label, file, line,
       stored_id AS symbol_id, call_path_id
FROM walk;
