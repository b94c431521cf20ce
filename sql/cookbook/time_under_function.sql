-- Where does the cost under a function end up, however deep?
-- :function is its name; by default main.
-- A node's subtree is a range of `preorder`. Looking up each node of a large range would jump all
-- over the file, so the leaves are read in order instead, and each finds the ranges that reach into
-- its block of 256 numbers.
WITH RECURSIVE blocks (block, first, last) AS MATERIALIZED (
    SELECT preorder / 256, preorder, preorder_end
    FROM symbols
    CROSS JOIN call_paths ON call_paths.symbol_id = symbols.id
    CROSS JOIN call_path_info ON call_path_info.id = call_paths.id
    WHERE name = coalesce(:function, 'main') AND depth > 0 AND NOT recursive
    UNION ALL
    SELECT block + 1, first, last FROM blocks WHERE block < last / 256),
sums AS (
    SELECT evsel_id, symbol_id, sum(self_samples) AS samples, sum(self_period) AS period
    FROM call_path_totals
    CROSS JOIN call_path_info ON call_path_info.id = call_path_id
    CROSS JOIN call_paths ON call_paths.id = call_path_id
    WHERE self_samples > 0
      AND EXISTS (SELECT 1 FROM blocks
                  WHERE block = preorder / 256 AND preorder BETWEEN first AND last)
    GROUP BY evsel_id, symbol_id)
SELECT events.name AS event, symbols.name AS function, samples,
       round(100.0 * period / sum(period) OVER (PARTITION BY evsel_id), 2) AS percent
FROM sums
JOIN symbols ON symbols.id = symbol_id
JOIN selected_events AS events ON events.id = evsel_id
ORDER BY evsel_id, percent DESC, function;
