-- Which jumps were mispredicted most often? The first 20. Needs `perf record -b`. A branch stack
-- holds only jumps that were taken. With `cpexport --annotate`, those in sampled functions have
-- their instruction and line.
SELECT name AS function, printf('+0x%x', from_sym_offset) AS offset, taken, mispredicted,
       instruction, file, line
FROM (SELECT from_symbol_id, from_sym_offset, count(*) AS taken, sum(mispredicted) AS mispredicted
      FROM branch_entries WHERE from_symbol_id > 0 GROUP BY from_symbol_id, from_sym_offset)
JOIN symbols ON symbols.id = from_symbol_id
LEFT JOIN instructions ON symbol_id = from_symbol_id AND sym_offset = from_sym_offset
ORDER BY mispredicted DESC, taken DESC, from_symbol_id, from_sym_offset
LIMIT 20;
