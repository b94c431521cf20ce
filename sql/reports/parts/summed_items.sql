-- Where samples end: at a call path or, if they have no chain, at path 0 and a symbol.
items (call_path_id, symbol_id, samples, period) AS NOT MATERIALIZED (
    SELECT call_path_id, 0, self_samples, self_period FROM call_path_totals
    WHERE evsel_id = {event} AND self_samples > 0
    UNION ALL
    SELECT 0, symbol_id, chainless_samples, chainless_period FROM function_totals
    WHERE evsel_id = {event} AND chainless_samples > 0)
