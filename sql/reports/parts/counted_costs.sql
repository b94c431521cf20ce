-- The costs that cpquery has counted in memory, under the names of stored_costs.sql.
whole (samples, period) AS (VALUES ({samples}, {period})),
made_symbols AS MATERIALIZED (SELECT * FROM temp.counted_symbols),
path_costs AS NOT MATERIALIZED (SELECT * FROM temp.counted_paths),
function_costs AS MATERIALIZED (SELECT * FROM temp.counted_functions),
edge_costs AS NOT MATERIALIZED (SELECT * FROM temp.counted_edges),
chainless (symbol_id, samples, period) AS (SELECT 0, 0, 0 WHERE 0)
