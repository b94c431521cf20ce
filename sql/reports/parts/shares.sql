WITH RECURSIVE
{costs},
-- Neither an address nor a JIT's pid is the same in another recording, so only names count.
keyed AS MATERIALIZED (
    SELECT symbol_id, name AS function,
           iif(kind IS 'jit' OR short_name GLOB 'jitted-*-*.so', '[JIT]', short_name) AS dso,
           self_{weight} AS self, total_{weight} AS total
    FROM function_costs
    CROSS JOIN {db}symbols ON symbols.id = symbol_id
    CROSS JOIN {db}dsos ON dsos.id = dso_id
    LEFT JOIN {db}dso_info ON dso_info.id = dso_id),
-- Where a function runs below its twin, the name must still count once a sample.
nested AS (
    SELECT function, dso, id,
           preorder <= max(preorder_end) OVER (PARTITION BY function, dso ORDER BY preorder
                           ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS repeated
    FROM (SELECT *, count(*) OVER (PARTITION BY function, dso) AS twins FROM keyed)
    CROSS JOIN {db}call_paths USING (symbol_id)
    CROSS JOIN {db}call_path_info USING (id)
    WHERE twins > 1 AND id > 1 AND NOT recursive)
SELECT function, dso, 100.0 * sum(self) / max(whole.{weight}, 1) AS self,
       100.0 * sum(total) / max(whole.{weight}, 1) AS total
FROM whole CROSS JOIN (
    SELECT function, dso, self, total FROM keyed
    UNION ALL
    SELECT function, dso, 0, -total_{weight}
    FROM nested JOIN path_costs ON call_path_id = nested.id WHERE repeated)
GROUP BY function, dso
