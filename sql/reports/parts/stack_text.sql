(WITH RECURSIVE up (id) AS (
            SELECT {path} WHERE {path} > 1
            UNION ALL
            SELECT parent_id FROM up CROSS JOIN call_paths USING (id) WHERE parent_id BETWEEN 2 AND id - 1)
        SELECT group_concat(replace(name, ';', ':'), ';')
        FROM (SELECT name FROM up CROSS JOIN frames USING (id) CROSS JOIN symbols ON symbols.id = symbol_id
              WHERE is_shown ORDER BY up.id))
