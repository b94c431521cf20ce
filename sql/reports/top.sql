-- Functions by their own cost (self) or with all that they call (total).
WITH RECURSIVE
{costs},
{names}
SELECT round(100.0 * self_{weight} / max(whole.{weight}, 1), 2) AS self_percent,
       round(100.0 * total_{weight} / max(whole.{weight}, 1), 2) AS total_percent,
       self_samples, self_period, total_samples, total_period, function, dso, label, symbol_id
FROM whole CROSS JOIN function_costs CROSS JOIN names USING (symbol_id)
ORDER BY {sort}_{weight} DESC, total_{weight} DESC, self_{weight} DESC, function, symbol_id
LIMIT {limit};
