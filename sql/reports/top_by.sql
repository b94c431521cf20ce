-- The cost of each combination of keys: its own (self), or with all that it calls (total).
WITH RECURSIVE
{costs}
SELECT round(100.0 * self_{weight} / max(whole.{weight}, 1), 2) AS self_percent,
       round(100.0 * total_{weight} / max(whole.{weight}, 1), 2) AS total_percent,
       self_samples, self_period, total_samples, total_period, {key_columns}
FROM whole CROSS JOIN keyed_costs
ORDER BY {sort}_{weight} DESC, total_{weight} DESC, self_{weight} DESC, {key_names}
LIMIT {limit};
