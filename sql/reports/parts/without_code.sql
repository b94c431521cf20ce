-- Why some of the wanted functions have cost of their own, but no instructions: a sentence for each
-- DSO.
WITH
bare AS MATERIALIZED (
    SELECT symbol_id, name, kind, dso_id, dso FROM symbol_facts
    WHERE symbol_id IN {wanted}
      AND NOT EXISTS (SELECT 1 FROM instructions WHERE symbol_id = symbol_facts.symbol_id))
SELECT iif(kind = 'inlined',
           printf('%s is inlined, so annotate a function that holds it: %s', name, coalesce(
               (SELECT group_concat(host, ', ') FROM (
                    SELECT DISTINCT symbols.name AS host
                    FROM instructions CROSS JOIN symbols ON symbols.id = symbol_id
                    WHERE inlined_function = bare.name LIMIT 5)),
               'callers shows them')),
           printf('%s in %s has no instructions. %s', name, dso, coalesce(
               (SELECT message FROM diagnostics
                WHERE kind = 'no_code'
                  AND subject = (SELECT long_name FROM dsos WHERE id = bare.dso_id)),
               'Its recording was exported without --annotate.')))
FROM bare
WHERE symbol_id IN (SELECT symbol_id FROM function_totals WHERE self_samples)
GROUP BY dso_id, kind ORDER BY kind;
