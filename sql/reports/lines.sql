-- A function's cost by source line: `self` in the line itself, `total` with the calls made there.
WITH RECURSIVE
{costs},
{names},
-- Under recursion a line counts once a sample: not at nodes below another node of the same line.
nodes AS (
    SELECT symbol_id, file, line, self_samples, self_period, total_samples, total_period,
           preorder <= max(preorder_end) OVER (PARTITION BY symbol_id, file, line ORDER BY preorder
                           ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS repeated
    FROM path_costs
    WHERE node > 1 AND symbol_id IN {wanted}
    UNION ALL
    SELECT symbol_id, NULL, NULL, samples, period, samples, period, 0
    FROM chainless WHERE symbol_id IN {wanted}),
lines AS (
    SELECT symbol_id, file, line,
           sum(self_samples) AS self_samples, sum(self_period) AS self_period,
           sum(iif(repeated, 0, total_samples)) AS total_samples,
           sum(iif(repeated, 0, total_period)) AS total_period
    FROM nodes GROUP BY symbol_id, file, line)
SELECT round(100.0 * self_{weight} / max(whole.{weight}, 1), 2) AS self_percent,
       round(100.0 * total_{weight} / max(whole.{weight}, 1), 2) AS total_percent,
       self_samples, self_period, total_samples, total_period, file, line,
       function, dso, label, symbol_id{source}
FROM whole CROSS JOIN lines CROSS JOIN names USING (symbol_id)
ORDER BY sum(total_{weight}) OVER (PARTITION BY symbol_id) DESC, symbol_id,
         {sort}_{weight} DESC, total_{weight} DESC, file, line
LIMIT {limit};
