-- The costs of one event, from the exporter's roll-ups.
whole AS (SELECT coalesce(max(samples), 0) AS samples, coalesce(max(period), 0) AS period
          FROM {db}event_info WHERE id = {event}),
path_costs AS NOT MATERIALIZED (SELECT * FROM {db}call_path_totals WHERE evsel_id = {event}),
function_costs AS NOT MATERIALIZED (SELECT * FROM {db}function_totals WHERE evsel_id = {event}),
edge_costs AS NOT MATERIALIZED (SELECT * FROM {db}edge_totals WHERE evsel_id = {event}),
-- Where samples end: at a call path or, if they have no chain, at path 0 and a symbol.
leaves (call_path_id, symbol_id, samples, period) AS NOT MATERIALIZED (
    SELECT call_path_id, 0, self_samples, self_period FROM path_costs WHERE self_samples > 0
    UNION ALL
    SELECT 0, symbol_id, chainless_samples, chainless_period FROM function_costs
    WHERE chainless_samples > 0)
