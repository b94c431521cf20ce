-- The costs counted from the selected items.
-- Where samples end: at a call path or, if they have no chain, at path 0 and a symbol.
leaves (call_path_id, symbol_id, samples, period) AS MATERIALIZED (
    SELECT call_path_id, iif(call_path_id = 0, symbol_id, 0), sum(samples), sum(period)
    FROM selected GROUP BY 1, 2),
chainless AS (SELECT symbol_id, samples, period FROM leaves WHERE call_path_id = 0),
whole AS (SELECT coalesce(sum(samples), 0) AS samples, coalesce(sum(period), 0) AS period
          FROM leaves),
-- In preorder a subtree's leaves are neighbours, so its total is the running sum after its last
-- leaf less that before its first.
ordered AS (
    SELECT id, samples, period,
           sum(samples) OVER so_far AS samples_so_far, sum(period) OVER so_far AS period_so_far,
           lag(preorder, 1, -1) OVER so_far AS previous, lead(preorder, 1, 9e999) OVER so_far AS next
    FROM leaves CROSS JOIN call_path_info ON id = call_path_id
    WINDOW so_far AS (ORDER BY preorder ROWS UNBOUNDED PRECEDING)),
-- Each leaf climbs for as long as it is the first or the last below a node, and leaves its part of
-- that difference there. So no node is visited more than twice.
climb AS (
    SELECT id AS parent_id, NULL AS id, NULL AS symbol_id, NULL AS recursive,
           NULL AS is_first, NULL AS is_last, id AS leaf_id,
           samples, period, samples_so_far, period_so_far, previous, next
    FROM ordered
    UNION ALL
    SELECT node.parent_id, node.id, node.symbol_id, info.recursive,
           preorder > previous, preorder_end < next, leaf_id,
           samples, period, samples_so_far, period_so_far, previous, next
    FROM climb
    CROSS JOIN call_paths AS node ON node.id = climb.parent_id
    CROSS JOIN call_path_info AS info ON info.id = node.id
    WHERE node.id > 0 AND (preorder > previous OR preorder_end < next)),
parts AS NOT MATERIALIZED (
    SELECT id, symbol_id, recursive,
           (id = leaf_id) * samples AS self_samples, (id = leaf_id) * period AS self_period,
           is_last * samples_so_far - is_first * (samples_so_far - samples) AS total_samples,
           is_last * period_so_far - is_first * (period_so_far - period) AS total_period
    FROM climb WHERE id > 0),
path_costs AS (
    SELECT id AS node, parent_id AS parent, id AS call_path_id, symbol_id, file, line,
           preorder, preorder_end, recursive, self_samples, self_period, total_samples, total_period
    FROM (SELECT id, sum(self_samples) AS self_samples, sum(self_period) AS self_period,
                 sum(total_samples) AS total_samples, sum(total_period) AS total_period
          FROM parts GROUP BY id)
    CROSS JOIN call_paths USING (id) CROSS JOIN call_path_info USING (id)
    LEFT JOIN call_path_lines USING (id)),
-- A function counts once a sample: at its outermost node.
function_costs AS (
    SELECT symbol_id, sum(self_samples) AS self_samples, sum(self_period) AS self_period,
           sum(iif(recursive, 0, total_samples)) AS total_samples,
           sum(iif(recursive, 0, total_period)) AS total_period
    FROM (SELECT * FROM parts WHERE id > 1
          UNION ALL
          SELECT 0, symbol_id, 0, samples, period, samples, period
          FROM chainless)
    GROUP BY symbol_id),
-- So does an edge: at each node that lies in the subtree of no earlier node with the same edge.
edge_costs AS (
    SELECT caller_symbol_id, callee_symbol_id,
           sum(total_samples) AS samples, sum(total_period) AS period
    FROM (SELECT caller.symbol_id AS caller_symbol_id, callee.symbol_id AS callee_symbol_id,
                 total_samples, total_period, preorder,
                 max(preorder_end) OVER (PARTITION BY caller.symbol_id, callee.symbol_id
                     ORDER BY preorder ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS covered
          FROM path_costs AS callee
          CROSS JOIN call_paths AS caller ON caller.id = callee.parent
          WHERE caller.id > 1)
    WHERE covered IS NULL OR covered < preorder
    GROUP BY caller_symbol_id, callee_symbol_id)
