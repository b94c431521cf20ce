-- The values of the keys, which stand before each stack as symbols below -2.
key_frames AS MATERIALIZED (
    SELECT *, -2 - dense_rank() OVER (ORDER BY position, value) AS symbol_id
    FROM (SELECT NULL AS stack, NULL AS position, NULL AS value WHERE 0{key_frames})),
made_symbols (id, name) AS (
    SELECT -1, '[hidden]' UNION SELECT -2, '[no stack]'
    UNION SELECT symbol_id, coalesce(CAST(value AS TEXT), '(none)') FROM key_frames),
started AS MATERIALIZED (
    SELECT * FROM (
        SELECT stack, {direction}height AS position, id, coalesce(first_id, symbol_id) AS symbol_id,
               file, line,
               max({is_start}) OVER (PARTITION BY stack ORDER BY {direction}height) AS has_started
        FROM frames LEFT JOIN jit_copies USING (symbol_id))
    WHERE has_started),
-- A node is the text of the frames up to it, and in that order the nodes are in preorder.
numbered AS (
    SELECT *, 1 + dense_rank() OVER (ORDER BY path) AS node FROM (
        SELECT *, group_concat(printf('%d %d %s', symbol_id, line, file) || char(1), '')
                      OVER (PARTITION BY stack ORDER BY position) AS path
        FROM (SELECT stack, position, id, symbol_id, file, line FROM started
              UNION ALL
              SELECT stack, position - 1e9, 0, symbol_id, NULL, NULL FROM key_frames
              WHERE stack IN (SELECT stack FROM started)))),
steps AS MATERIALIZED (
    SELECT stack, node, id, symbol_id, file, line, samples, period,
           lag(node, 1, 1) OVER along AS parent, lag(symbol_id) OVER along AS caller_symbol_id,
           max(node) OVER (PARTITION BY stack) AS leaf,
           row_number() OVER (PARTITION BY stack, symbol_id ORDER BY position) > 1 AS recursive
    FROM numbered JOIN stacks USING (stack)
    WINDOW along AS (PARTITION BY stack ORDER BY position)),
path_costs AS MATERIALIZED (
    SELECT node, parent, coalesce(min(nullif(id, 0)), 0) AS call_path_id, symbol_id, file, line,
           node AS preorder, max(leaf) AS preorder_end, recursive,
           sum((node = leaf) * samples) AS self_samples, sum((node = leaf) * period) AS self_period,
           sum(samples) AS total_samples, sum(period) AS total_period
    FROM steps GROUP BY node),
function_costs AS MATERIALIZED (
    SELECT symbol_id, sum(self_samples) AS self_samples, sum(self_period) AS self_period,
           sum(iif(recursive, 0, total_samples)) AS total_samples,
           sum(iif(recursive, 0, total_period)) AS total_period
    FROM path_costs GROUP BY symbol_id),
edge_costs AS (
    SELECT caller_symbol_id, callee_symbol_id, sum(samples) AS samples, sum(period) AS period
    FROM (SELECT DISTINCT stack, caller_symbol_id, symbol_id AS callee_symbol_id, samples, period
          FROM steps WHERE parent > 1)
    GROUP BY 1, 2),
chainless (symbol_id, samples, period) AS (SELECT 0, 0, 0 WHERE 0)
