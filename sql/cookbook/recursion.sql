-- Which functions call themselves, directly or through others, and how deep in the stack?
SELECT name AS function, count(*) AS recursive_paths, max(depth) AS deepest
FROM call_path_info JOIN call_paths USING (id) JOIN symbols ON symbols.id = symbol_id
WHERE recursive AND name <> 'unknown'
GROUP BY symbol_id
ORDER BY deepest DESC, function
LIMIT 20;
