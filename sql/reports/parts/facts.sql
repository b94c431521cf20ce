-- What the export knew of each symbol and recording.
dso_facts AS NOT MATERIALIZED (SELECT * FROM dsos LEFT JOIN dso_info USING (id)),
symbol_facts AS NOT MATERIALIZED (
    SELECT symbols.id AS symbol_id, dso_id, name, sym_start, sym_end,
           coalesce(symbol_kinds.kind, 'unnamed') AS kind, code,
           coalesce(entry_offset, 0) AS entry_offset,
           short_name AS dso, coalesce(stable_name, short_name) AS stable_dso
    FROM symbols CROSS JOIN dsos ON dsos.id = dso_id
    LEFT JOIN symbol_kinds ON symbol_kinds.id = symbols.id
    LEFT JOIN dso_info ON dso_info.id = dso_id),
machine_facts AS NOT MATERIALIZED (SELECT * FROM machine_info),
event_facts AS NOT MATERIALIZED (SELECT * FROM recording_events),
label_facts AS NOT MATERIALIZED (SELECT * FROM recording_labels),
diagnostic_facts AS NOT MATERIALIZED (SELECT * FROM diagnostics),
source_facts AS NOT MATERIALIZED (SELECT * FROM source_files),
recording_facts AS NOT MATERIALIZED (SELECT * FROM recordings)
