-- A database of format 1 does not state these facts, so they are inferred, here and nowhere else.
symbol_facts AS NOT MATERIALIZED (
    SELECT symbols.id AS symbol_id, dso_id, name, sym_start, sym_end,
           CASE WHEN name = 'unknown' AND binding = 0 THEN 'unnamed'
                WHEN dso_id = 0 THEN 'truncated'
                WHEN sym_start = 0 AND sym_end = 0 THEN 'inlined'
                ELSE 'function' END AS kind,
           code, short_name AS dso,
           CASE WHEN code = 'jit' THEN '[JIT]'
                WHEN short_name GLOB '[[]guest.kernel.kallsyms.*' THEN '[guest.kernel.kallsyms]'
                ELSE short_name END AS stable_dso
    FROM {db}symbols CROSS JOIN (
        SELECT id, short_name,
               CASE WHEN kind = 'jit' OR short_name GLOB 'jitted-*-*.so' THEN 'jit'
                    WHEN kind IN ('kernel', 'module', 'kernel_symbol') THEN 'kernel'
                    WHEN id > 0 THEN 'user' END AS code
        FROM {db}dsos LEFT JOIN {db}dso_info USING (id)) AS dsos ON dsos.id = dso_id),
recording_facts AS NOT MATERIALIZED (
    SELECT *, instr(' ' || export_options || ' ', ' --lines ') > 0 AS has_lines
    FROM {db}recordings)
