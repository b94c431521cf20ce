-- Each distinct stack of names, as outer;inner;leaf, with its weight.
WITH RECURSIVE
{costs},
nodes AS MATERIALIZED (
    SELECT node, parent, replace(name, ';', ':') AS word, self_samples, self_period
    FROM path_costs CROSS JOIN shown_symbols USING (symbol_id)),
-- Built from the root down, so that the paths share the work on their common frames.
paths (node, text, samples, period) AS (
    SELECT 1, NULL, 0, 0
    UNION ALL
    SELECT child.node, coalesce(text || ';', '') || word, self_samples, self_period
    FROM paths JOIN nodes AS child ON child.parent = paths.node
    ORDER BY 1 DESC)
SELECT text AS stack, sum({weight}) AS {weight}
FROM (SELECT text, {weight} FROM paths WHERE samples > 0
      UNION ALL
      SELECT replace(name, ';', ':'), {weight} FROM chainless CROSS JOIN symbols ON id = symbol_id)
GROUP BY 1
ORDER BY 1;
