-- The selected items, summed by stack and by their keys.
stacks AS MATERIALIZED (
    SELECT row_number() OVER () AS stack, *
    FROM (SELECT call_path_id, iif(call_path_id = 0, symbol_id, 0) AS own_symbol_id{item_keys},
                 sum(samples) AS samples, sum(period) AS period
          FROM selected AS item GROUP BY 1, 2{item_key_names})),
whole AS (SELECT coalesce(sum(samples), 0) AS samples, coalesce(sum(period), 0) AS period
          FROM stacks),
climb (stack, height, id, parent_id, symbol_id) AS (
    SELECT stack, 0, id, parent_id, iif(id, symbol_id, own_symbol_id)
    FROM stacks CROSS JOIN call_paths ON id = call_path_id
    UNION ALL
    SELECT stack, height + 1, up.id, up.parent_id, up.symbol_id
    FROM climb CROSS JOIN call_paths AS up ON up.id = climb.parent_id
    WHERE up.id BETWEEN 2 AND climb.id - 1),
not_hidden AS MATERIALIZED (
    SELECT stack, height, id, symbol_id, file, line
    FROM climb LEFT JOIN call_path_lines USING (id) LEFT JOIN call_path_info USING (id)
    WHERE symbol_id NOT IN {hidden}
      AND NOT ({hides_kernel} AND iif(symbol_id = 0, in_kernel IS 1,
               symbol_id IN (SELECT symbol_id FROM symbol_facts WHERE code = 'kernel')))),
-- Each frame of each stack. A stack that is left with none is [hidden], which is symbol -1.
frames AS MATERIALIZED (
    SELECT *, height = min(height) OVER (PARTITION BY stack) AS is_own FROM not_hidden
    UNION ALL
    SELECT stack, 0, 0, -1, NULL, NULL, 1 FROM stacks
    WHERE stack NOT IN (SELECT stack FROM not_hidden))
