-- Which functions call themselves, directly or through others, and how deep in the stack?
-- Names are joined after the grouping, and so not once for each path.
SELECT name AS function, recursive_paths, deepest
FROM (SELECT symbol_id, count(*) AS recursive_paths, max(depth) AS deepest
      FROM call_path_info CROSS JOIN call_paths USING (id) WHERE recursive GROUP BY symbol_id)
CROSS JOIN symbols ON symbols.id = symbol_id
WHERE name <> 'unknown'
ORDER BY deepest DESC, function
LIMIT 20;
