-- What the export knew of each symbol and recording.
dso_facts AS NOT MATERIALIZED (SELECT * FROM dsos LEFT JOIN dso_info USING (id)),
symbol_facts AS NOT MATERIALIZED (
    SELECT symbols.id AS symbol_id, dso_id, name, sym_start, sym_end,
           coalesce(symbol_kinds.kind, 'unnamed') AS kind, code,
           short_name AS dso, coalesce(stable_name, short_name) AS stable_dso
    FROM symbols CROSS JOIN dsos ON dsos.id = dso_id
    LEFT JOIN symbol_kinds ON symbol_kinds.id = symbols.id
    LEFT JOIN dso_info ON dso_info.id = dso_id),
machine_facts AS NOT MATERIALIZED (SELECT * FROM machine_info),
event_facts AS NOT MATERIALIZED (SELECT * FROM recording_events),
label_facts AS NOT MATERIALIZED (SELECT * FROM recording_labels),
diagnostic_facts AS NOT MATERIALIZED (SELECT * FROM diagnostics),
recording_facts AS NOT MATERIALIZED (SELECT * FROM recordings),
machine_facts AS NOT MATERIALIZED (SELECT id AS machine_id, recording_id FROM machine_info),
label_facts AS MATERIALIZED (SELECT recording_id, key, value FROM recording_labels),
-- A title tells apart the recordings that have one name.
recording_titles AS MATERIALIZED (
    SELECT id, name, iif(count(*) OVER (PARTITION BY name) > 1 OR name IS NULL,
                         coalesce(name, '') || '#' || id, name) AS title
    FROM recordings),
-- All that a recording may be called. The rtrim leaves a path's folder.
recording_names (id, name) AS (
    SELECT id, title FROM recording_titles UNION SELECT id, name FROM recording_titles
    UNION SELECT id, substr(name, length(rtrim(name, replace(name, '/', ''))) + 1) FROM recordings
    UNION SELECT id, CAST(id AS TEXT) FROM recordings)
