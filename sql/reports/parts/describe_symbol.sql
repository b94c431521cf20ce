-- The symbol whose id is bound to ?1.
SELECT CASE WHEN symbols.name = 'unknown' THEN 'unknown'
            WHEN dso_id = 0 THEN 'truncated'
            WHEN sym_start = 0 AND sym_end = 0 THEN 'inlined'
            WHEN is_jit THEN 'jit'
            WHEN kind IN ('kernel', 'module', 'kernel_symbol') THEN 'kernel'
            ELSE 'user' END AS kind,
       symbols.name, linkage_name, iif(is_jit, '[JIT]', short_name) AS dso, long_name, build_id,
       sym_start, sym_end
FROM symbols
LEFT JOIN symbol_info USING (id)
JOIN (SELECT *, kind IS 'jit' OR short_name GLOB 'jitted-*-*.so' AS is_jit
      FROM dsos LEFT JOIN dso_info USING (id)) AS dsos ON dsos.id = dso_id
WHERE symbols.id = ?1;
