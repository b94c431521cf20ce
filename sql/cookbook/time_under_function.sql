-- Where does the cost under a function end up, however deep?
-- :function is its name; by default main.
-- A node's subtree is a range of `preorder`, so this needs no recursion. IN takes each node once,
-- even below two calls of the function.
WITH below AS (
    SELECT node.id
    FROM symbols
    CROSS JOIN call_paths ON call_paths.symbol_id = symbols.id
    CROSS JOIN call_path_info AS top ON top.id = call_paths.id
    CROSS JOIN call_path_info AS node ON node.preorder BETWEEN top.preorder AND top.preorder_end
    WHERE symbols.name = coalesce(:function, 'main') AND top.depth > 0 AND NOT top.recursive)
SELECT events.name AS event, symbols.name AS function, sum(self_samples) AS samples,
       round(100.0 * sum(self_period) / sum(sum(self_period)) OVER (PARTITION BY evsel_id), 2)
           AS percent
FROM call_path_totals
JOIN call_paths ON call_paths.id = call_path_id
JOIN symbols ON symbols.id = symbol_id
JOIN selected_events AS events ON events.id = evsel_id
WHERE call_path_id IN below AND self_samples > 0
GROUP BY evsel_id, symbol_id
ORDER BY evsel_id, percent DESC, function;
