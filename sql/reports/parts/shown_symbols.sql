shown_symbols AS NOT MATERIALIZED (
    SELECT * FROM symbol_facts
    UNION ALL
    SELECT id, 0, name, 0, 0, 'group', NULL, '', '' FROM made_symbols)
