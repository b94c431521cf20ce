-- The functions asked for, by name, label or linkage name.
wanted (symbol_id) AS MATERIALIZED (
    SELECT id FROM symbols
    WHERE {name} IN (name, printf('%s@0x%x', name, sym_start),
                     iif(sym_start = 0 AND sym_end = 0, name || ' (inlined)', name))
    UNION
    SELECT id FROM symbol_info WHERE linkage_name = {name})
