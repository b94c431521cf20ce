-- Each distinct stack of names, as outer;inner;leaf, with its weight.
WITH RECURSIVE
{costs},
-- Built from the root down, so that the paths share the work on their common frames.
paths (id, stack) AS (
    SELECT 1, NULL
    UNION ALL
    SELECT child.id, coalesce(stack || ';', '') || replace(name, ';', ':')
    FROM paths
    CROSS JOIN call_paths AS child ON child.parent_id = paths.id
    CROSS JOIN symbols ON symbols.id = child.symbol_id
    ORDER BY 1 DESC)
SELECT stack, sum({weight}) AS {weight}
FROM (SELECT stack, {weight} FROM paths CROSS JOIN leaves ON call_path_id = paths.id
      UNION ALL
      SELECT replace(name, ';', ':'), {weight}
      FROM leaves CROSS JOIN symbols ON symbols.id = symbol_id WHERE call_path_id = 0)
GROUP BY stack
ORDER BY stack;
