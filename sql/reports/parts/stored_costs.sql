-- The costs of one event, from the exporter's roll-ups.
whole AS (SELECT coalesce(max(samples), 0) AS samples, coalesce(max(period), 0) AS period
          FROM {db}event_info WHERE id = {event}),
path_costs AS NOT MATERIALIZED (
    SELECT call_path_id, parent_id, symbol_id, file, line, preorder, preorder_end, recursive,
           self_samples, self_period, total_samples, total_period
    FROM {db}call_path_totals JOIN {db}call_paths ON call_paths.id = call_path_id
    LEFT JOIN {db}call_path_info ON call_path_info.id = call_path_id
    LEFT JOIN {db}call_path_lines ON call_path_lines.id = call_path_id
    WHERE evsel_id = {event}),
function_costs AS NOT MATERIALIZED (SELECT * FROM {db}function_totals WHERE evsel_id = {event}),
edge_costs AS NOT MATERIALIZED (SELECT * FROM {db}edge_totals WHERE evsel_id = {event})
