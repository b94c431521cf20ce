-- A label is a name that also tells apart twins, and places that have no name.
names AS NOT MATERIALIZED (
    SELECT symbol_id, name AS function,
           iif(code = 'jit' AND name IN shared_names, stable_dso, dso) AS dso,
           CASE WHEN dso_id = 0 THEN name
                WHEN kind = 'inlined' THEN name || ' (inlined)'
                WHEN kind = 'unnamed' OR (dso_id || ' ' || name) IN twins
                    THEN printf('%s@0x%x', name, sym_start)
                ELSE name END AS label
    FROM {symbols}),
twins AS MATERIALIZED (
    SELECT dso_id || ' ' || name FROM symbol_facts
    WHERE kind = 'function' AND code IS NOT 'jit' AND sym_end <> sym_start
    GROUP BY dso_id, name HAVING count(*) > 1),
-- The copies of a JIT's function are one, whichever processes compiled them.
shared_names AS MATERIALIZED (
    SELECT name FROM symbol_facts WHERE code = 'jit' AND kind = 'function'
    GROUP BY name HAVING min(dso) <> max(dso))
