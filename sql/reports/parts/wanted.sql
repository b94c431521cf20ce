-- The functions asked for, by name, label or linkage name.
wanted (symbol_id) AS MATERIALIZED (
    SELECT symbol_id FROM symbol_facts
    WHERE {name} IN (name, printf('%s@0x%x', name, sym_start),
                     iif(kind = 'inlined', name || ' (inlined)', name))
    UNION
    SELECT id FROM symbol_info WHERE linkage_name = {name})
