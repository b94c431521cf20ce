symbol_facts AS NOT MATERIALIZED (
    SELECT symbols.id AS symbol_id, dso_id, name, sym_start, sym_end,
           coalesce(symbol_kinds.kind, 'unnamed') AS kind, code,
           coalesce(entry_offset, 0) AS entry_offset, start_line,
           short_name AS dso, coalesce(stable_name, short_name) AS stable_dso
    FROM symbols CROSS JOIN dsos ON dsos.id = dso_id
    LEFT JOIN symbol_kinds ON symbol_kinds.id = symbols.id
    LEFT JOIN dso_info ON dso_info.id = dso_id)
