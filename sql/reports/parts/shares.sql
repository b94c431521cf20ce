WITH RECURSIVE
{costs},
-- Neither an address nor a pid is the same in another recording, so only stable names count.
keyed AS MATERIALIZED (
    SELECT symbol_id, name AS function, stable_dso AS dso,
           self_{weight} AS self, total_{weight} AS total,
           count(*) OVER (PARTITION BY name, stable_dso) AS twins
    FROM function_costs CROSS JOIN shown_symbols USING (symbol_id)),
twin_paths AS MATERIALIZED (
    SELECT symbol_id, preorder, preorder_end, total_{weight} AS total FROM path_costs
    WHERE symbol_id IN (SELECT symbol_id FROM keyed WHERE twins > 1)
      AND node > 1 AND NOT recursive),
-- Where a function runs below its twin, the name must still count once a sample.
nested AS (
    SELECT function, dso, twin_paths.total,
           preorder <= max(preorder_end) OVER (PARTITION BY function, dso ORDER BY preorder
                           ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS repeated
    FROM twin_paths JOIN keyed USING (symbol_id))
SELECT function, dso, 100.0 * sum(self) / max(whole.{weight}, 1) AS self,
       100.0 * sum(total) / max(whole.{weight}, 1) AS total
FROM whole CROSS JOIN (
    SELECT function, dso, self, total FROM keyed
    UNION ALL
    SELECT function, dso, 0, -total FROM nested WHERE repeated)
GROUP BY function, dso
