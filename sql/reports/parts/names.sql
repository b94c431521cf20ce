-- A label is a name that also tells apart twins, and places that have no name.
names AS NOT MATERIALIZED (
    SELECT symbols.id AS symbol_id, name AS function, short_name AS dso,
           CASE WHEN dso_id = 0 THEN name
                WHEN name = 'unknown' THEN printf('unknown@0x%x', sym_start)
                WHEN sym_start = 0 AND sym_end = 0 THEN name || ' (inlined)'
                WHEN (dso_id || ' ' || name) IN twins THEN printf('%s@0x%x', name, sym_start)
                ELSE name END AS label
    FROM symbols CROSS JOIN dsos ON dsos.id = dso_id),
twins AS MATERIALIZED (
    SELECT dso_id || ' ' || name FROM symbols WHERE sym_end <> sym_start AND name <> 'unknown'
    GROUP BY dso_id, name HAVING count(*) > 1)
