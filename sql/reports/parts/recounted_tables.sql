-- The roll-ups of some samples, as cpquery counts them in memory: what rollups.sql reads of the
-- exporter's tables, under names that start with {prefix}.
CREATE TEMP TABLE {prefix}event_info (id, samples, period);
CREATE TEMP TABLE {prefix}call_path_totals (
    evsel_id, call_path_id INTEGER PRIMARY KEY,
    self_samples, self_period, total_samples, total_period);
CREATE TEMP TABLE {prefix}function_totals (
    evsel_id, symbol_id INTEGER PRIMARY KEY,
    self_samples, self_period, total_samples, total_period, chainless_samples, chainless_period);
CREATE TEMP TABLE {prefix}edge_totals (
    evsel_id, caller_symbol_id INTEGER, callee_symbol_id INTEGER, samples, period);
