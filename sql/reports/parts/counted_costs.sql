-- The costs that cpquery has counted in memory, under the names of stored_costs.sql.
whole (samples, period) AS (VALUES ({samples}, {period})),
made_symbols AS MATERIALIZED (SELECT * FROM temp.counted_symbols_{event}),
path_costs AS NOT MATERIALIZED (
    SELECT node, parent, call_path_id, symbol_id, file, nullif(line, 0) AS line, preorder,
           preorder_end, recursive, self_samples, self_period, total_samples, total_period
    FROM temp.counted_paths_{event}),
function_costs AS MATERIALIZED (SELECT * FROM temp.counted_functions_{event}),
edge_costs AS NOT MATERIALIZED (SELECT * FROM temp.counted_edges_{event}),
chainless (symbol_id, samples, period) AS (SELECT 0, 0, 0 WHERE 0)
