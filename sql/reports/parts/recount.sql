-- The costs of one event, counted from the samples that pass the filters.
-- Where samples end: at a call path or, if they have no chain, at path 0 and a symbol.
leaves (call_path_id, symbol_id, samples, period) AS MATERIALIZED (
    SELECT call_path_id, iif(call_path_id = 0, symbol_id, 0), count(*), sum(period)
    FROM {db}samples
    WHERE id > 0 AND evsel_id = {event}
      AND {filters}
    GROUP BY 1, 2),
whole AS (SELECT coalesce(sum(samples), 0) AS samples, coalesce(sum(period), 0) AS period
          FROM leaves),
reached (id) AS (
    SELECT call_path_id FROM leaves WHERE call_path_id > 0
    UNION
    SELECT parent_id FROM reached CROSS JOIN {db}call_paths USING (id) WHERE id > 1),
-- A walk over the tree in preorder enters a node, meets its own samples and its children, and
-- leaves it. The node's total is the running sum on leaving, less that on entering.
steps (position, call_path_id, sign, samples, period) AS (
    SELECT iif(sign < 0, 3 * preorder, 3 * preorder_end + 2), id, sign, 0, 0
    FROM reached CROSS JOIN {db}call_path_info USING (id)
    CROSS JOIN (SELECT -1 AS sign UNION ALL SELECT 1)
    UNION ALL
    SELECT 3 * preorder + 1, id, 0, samples, period
    FROM leaves CROSS JOIN {db}call_path_info ON id = call_path_id),
path_costs AS (
    SELECT call_path_id, sum(samples) AS self_samples, sum(period) AS self_period,
           sum(sign * samples_so_far) AS total_samples, sum(sign * period_so_far) AS total_period
    FROM (SELECT call_path_id, sign, samples, period,
                 sum(samples) OVER walk AS samples_so_far, sum(period) OVER walk AS period_so_far
          FROM steps WINDOW walk AS (ORDER BY position ROWS UNBOUNDED PRECEDING))
    GROUP BY call_path_id),
-- A function counts once a sample: at its outermost node.
function_costs AS (
    SELECT symbol_id, sum(self_samples) AS self_samples, sum(self_period) AS self_period,
           sum(total_samples) AS total_samples, sum(total_period) AS total_period
    FROM (SELECT symbol_id, self_samples, self_period,
                 iif(recursive, 0, total_samples) AS total_samples,
                 iif(recursive, 0, total_period) AS total_period
          FROM path_costs CROSS JOIN {db}call_paths ON id = call_path_id
          CROSS JOIN {db}call_path_info USING (id)
          WHERE id > 1
          UNION ALL
          SELECT symbol_id, samples, period, samples, period FROM leaves WHERE call_path_id = 0)
    GROUP BY symbol_id),
-- So does an edge: at each node that lies in the subtree of no earlier node with the same edge.
edge_costs AS (
    SELECT caller_symbol_id, callee_symbol_id,
           sum(total_samples) AS samples, sum(total_period) AS period
    FROM (SELECT caller.symbol_id AS caller_symbol_id, callee.symbol_id AS callee_symbol_id,
                 total_samples, total_period, preorder,
                 max(preorder_end) OVER (PARTITION BY caller.symbol_id, callee.symbol_id
                     ORDER BY preorder ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS covered
          FROM path_costs CROSS JOIN {db}call_paths AS callee ON callee.id = call_path_id
          CROSS JOIN {db}call_paths AS caller ON caller.id = callee.parent_id
          CROSS JOIN {db}call_path_info AS info ON info.id = callee.id
          WHERE caller.id > 1)
    WHERE covered IS NULL OR covered < preorder
    GROUP BY caller_symbol_id, callee_symbol_id)
