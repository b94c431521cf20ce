-- A label is a name that also tells apart twins, and places that have no name.
names AS NOT MATERIALIZED (
    SELECT symbol_id, name AS function, dso,
           CASE WHEN dso_id = 0 THEN name
                WHEN kind = 'inlined' THEN name || ' (inlined)'
                WHEN kind = 'unnamed' OR (dso_id || ' ' || name) IN twins
                    THEN printf('%s@0x%x', name, sym_start)
                ELSE name END AS label
    FROM symbol_facts),
twins AS MATERIALIZED (
    SELECT dso_id || ' ' || name FROM symbol_facts WHERE kind = 'function' AND sym_end <> sym_start
    GROUP BY dso_id, name HAVING count(*) > 1)
