-- Which source lines cost most? The first 20 for each event. Needs `cpexport --lines`.
SELECT event, percent, function, file, line
FROM (SELECT evsel_id, events.name AS event, symbols.name AS function, file, line,
             round(100.0 * sum(self_period) / period, 2) AS percent,
             row_number() OVER (PARTITION BY evsel_id ORDER BY sum(self_period) DESC) AS rank
      FROM call_path_totals
      JOIN call_path_lines ON call_path_lines.id = call_path_id
      JOIN call_paths ON call_paths.id = call_path_id
      JOIN symbols ON symbols.id = symbol_id
      JOIN event_info ON event_info.id = evsel_id
      JOIN selected_events AS events ON events.id = evsel_id
      WHERE self_samples > 0
      GROUP BY evsel_id, symbol_id, file, line)
WHERE rank <= 20
ORDER BY evsel_id, rank;
