-- The sampled functions of a name, and for each the file and offset at which a uprobe goes, or why
-- none can. In an ELF file a symbol's start is already a file offset.
WITH
{names}
SELECT function, label, names.dso, long_name AS path, build_id, sym_start AS start,
       sym_end - sym_start AS size,
       CASE WHEN code = 'kernel'
                THEN 'it is kernel code, which takes a kprobe (perf probe --add), not a uprobe'
            WHEN code = 'jit'
                THEN 'it is JIT code, and a uprobe needs a file that the process has mapped'
            WHEN kind = 'function' AND sym_end = 0
                THEN 'an imported profile does not say where it starts; use perf probe -x'
            WHEN dso_id = 0 OR (kind = 'unnamed' AND sym_end = sym_start)
                THEN 'it stands for code that has no known function'
            WHEN kind = 'inlined'
                THEN 'it is inlined, and has no entry of its own; probe its caller, or let '
                     || 'perf probe -x find each copy'
            WHEN short_name GLOB '[[]vdso*'
                THEN 'it is in the vdso, which is not a file'
            WHEN long_name NOT GLOB '/*' OR long_name GLOB '/memfd:*'
                THEN 'it is not in a file that has a path'
       END AS obstacle,
       entry_offset
FROM names
CROSS JOIN symbol_facts USING (symbol_id)
CROSS JOIN dsos ON dsos.id = dso_id
WHERE symbol_id IN {wanted} AND symbol_id IN (SELECT symbol_id FROM function_totals)
GROUP BY path, build_id, start, size
ORDER BY path, start;
