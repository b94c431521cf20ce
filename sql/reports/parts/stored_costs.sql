-- The costs of one event, from the exporter's roll-ups.
whole AS (SELECT coalesce(max(samples), 0) AS samples, coalesce(max(period), 0) AS period
          FROM event_info WHERE id = {event}),
path_costs AS NOT MATERIALIZED (
    SELECT call_path_id AS node, parent_id AS parent, call_path_id, symbol_id, file, line,
           preorder, preorder_end, recursive, self_samples, self_period, total_samples, total_period
    FROM call_path_totals JOIN call_paths ON call_paths.id = call_path_id
    LEFT JOIN call_path_info ON call_path_info.id = call_path_id
    LEFT JOIN call_path_lines ON call_path_lines.id = call_path_id
    WHERE evsel_id = {event}),
function_costs AS NOT MATERIALIZED (SELECT * FROM function_totals WHERE evsel_id = {event}),
edge_costs AS NOT MATERIALIZED (SELECT * FROM edge_totals WHERE evsel_id = {event}),
-- The samples that are in no path, as they have no chain.
chainless (symbol_id, samples, period) AS NOT MATERIALIZED (
    SELECT symbol_id, chainless_samples, chainless_period FROM function_costs
    WHERE chainless_samples > 0)
