shown_symbols AS NOT MATERIALIZED (
    SELECT symbol_id, dso_id, name, sym_start, sym_end, kind, code, dso, stable_dso
    FROM symbol_facts
    UNION ALL
    SELECT id, 0, name, 0, 0, 'group', NULL, '', '' FROM made_symbols)
