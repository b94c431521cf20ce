-- Whose symbols are worth fetching? The samples that have no function name, by file.
SELECT event, long_name AS file, build_id, sum(self_samples) AS samples,
       round(100.0 * sum(self_period) / period, 2) AS percent
FROM functions
JOIN symbols ON symbols.id = symbol_id
JOIN dsos ON dsos.id = dso_id
JOIN event_info ON event_info.id = evsel_id
WHERE function = 'unknown' AND self_samples > 0
GROUP BY evsel_id, dso_id
ORDER BY evsel_id, percent DESC, file;
