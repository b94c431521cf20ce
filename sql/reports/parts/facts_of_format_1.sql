-- A database of format 1 does not state these facts, so they are inferred, here and nowhere else.
dso_facts AS NOT MATERIALIZED (
    SELECT *, CASE WHEN code = 'jit' THEN '[JIT]'
                   WHEN short_name GLOB '[[]guest.kernel.kallsyms.*' THEN '[guest.kernel.kallsyms]'
                   ELSE short_name END AS stable_name,
           NULL AS text_offset, NULL AS text_address, NULL AS text_size
    FROM (SELECT *, CASE WHEN kind = 'jit' OR short_name GLOB 'jitted-*-*.so' THEN 'jit'
                         WHEN kind IN ('kernel', 'module', 'kernel_symbol') THEN 'kernel'
                         WHEN id > 0 THEN 'user' END AS code
          FROM dsos LEFT JOIN dso_info USING (id))),
symbol_facts AS NOT MATERIALIZED (
    SELECT symbols.id AS symbol_id, dso_id, name, sym_start, sym_end,
           CASE WHEN name = 'unknown' AND binding = 0 THEN 'unnamed'
                WHEN dso_id = 0 THEN 'truncated'
                WHEN sym_start = 0 AND sym_end = 0 THEN 'inlined'
                ELSE 'function' END AS kind,
           0 AS entry_offset,
           code, short_name AS dso, stable_name AS stable_dso
    FROM symbols CROSS JOIN dso_facts ON dso_facts.id = dso_id),
machine_facts AS NOT MATERIALIZED (SELECT id, 1 AS recording_id FROM machines WHERE id > 0),
event_facts AS NOT MATERIALIZED (
    SELECT id, recording_id, id AS evsel_id, sample_freq, sample_period, samples, period, position
    FROM event_info),
label_facts AS NOT MATERIALIZED (SELECT 0 AS id, 0 AS recording_id, '' AS key, '' AS value WHERE 0),
diagnostic_facts AS NOT MATERIALIZED (SELECT *, 1 AS recording_id FROM diagnostics),
source_facts AS NOT MATERIALIZED (
    SELECT 0 AS id, 0 AS dso_id, '' AS path, NULL AS md5, NULL AS size, NULL AS modified,
           NULL AS built_by WHERE 0),
recording_facts AS NOT MATERIALIZED (
    SELECT *, instr(' ' || export_options || ' ', ' --lines ') > 0 AS has_lines,
           instr(' ' || export_options || ' ', ' --inline ') > 0 AS has_inlines,
           instr(' ' || export_options || ' ', ' --calls ') > 0 AS has_calls,
           instr(' ' || export_options || ' ', ' --no-demangle ') = 0 AS demangled,
           CAST(substr(export_options, nullif(instr(export_options, '--max-stack '), 0) + 12)
                AS INTEGER) AS max_stack,
           NULL AS name, (first_time + wall_clock_offset) / 1000000000 AS recorded_at,
           NULL AS fingerprint, 0 AS has_instructions
    FROM recordings)
