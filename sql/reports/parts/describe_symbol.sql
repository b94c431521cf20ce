-- The symbol whose id is bound to ?1.
SELECT CASE kind WHEN 'function' THEN code WHEN 'unnamed' THEN 'unknown' ELSE kind END,
       name, linkage_name, stable_dso, long_name, build_id, sym_start, sym_end,
       text_offset, text_address, text_size, start_line
FROM symbol_facts
CROSS JOIN (SELECT id, long_name, build_id FROM dsos) AS files ON files.id = dso_id
LEFT JOIN (SELECT id, text_offset, text_address, text_size FROM dso_info) AS texts
    ON texts.id = dso_id
LEFT JOIN symbol_info ON symbol_info.id = symbol_id
WHERE symbol_id = ?1;
