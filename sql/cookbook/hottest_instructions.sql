-- Which instructions cost most? The first 20 for each event. Needs `cpexport --annotate`.
SELECT event, percent, function, printf('+0x%x', sym_offset) AS offset, instruction, file, line
FROM (SELECT evsel_id, events.name AS event, symbols.name AS function, sym_offset, instruction,
             file, line, round(100.0 * cost / event_info.period, 2) AS percent,
             row_number() OVER (PARTITION BY evsel_id ORDER BY cost DESC, instructions.id) AS rank
      FROM (SELECT evsel_id, symbol_id, sym_offset, sum(period) AS cost
            FROM samples WHERE id > 0 GROUP BY evsel_id, symbol_id, sym_offset)
      JOIN instructions USING (symbol_id, sym_offset)
      JOIN symbols ON symbols.id = symbol_id
      JOIN event_info ON event_info.id = evsel_id
      JOIN selected_events AS events ON events.id = evsel_id)
WHERE rank <= 20
ORDER BY evsel_id, rank;
