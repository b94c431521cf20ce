-- The costs that cpquery has counted in memory, under the names of stored_costs.sql.
whole AS MATERIALIZED (
    SELECT coalesce(sum(self_samples), 0) AS samples, coalesce(sum(self_period), 0) AS period
    FROM temp.counted_functions),
path_costs AS NOT MATERIALIZED (SELECT * FROM temp.counted_paths),
function_costs AS MATERIALIZED (SELECT * FROM temp.counted_functions),
edge_costs AS NOT MATERIALIZED (SELECT * FROM temp.counted_edges),
leaves (call_path_id, symbol_id, samples, period) AS NOT MATERIALIZED (
    SELECT call_path_id, 0, self_samples, self_period FROM path_costs WHERE self_samples > 0
    UNION ALL
    SELECT 0, symbol_id, chainless_samples, chainless_period FROM function_costs
    WHERE chainless_samples > 0)
