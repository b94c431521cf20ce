-- How is each event spread over programs, libraries and the kernel?
-- Only `self` may be added up over functions: their totals overlap.
SELECT event, dso, sum(self_samples) AS samples,
       round(100.0 * sum(self_period) / period, 2) AS percent
FROM functions JOIN event_info ON event_info.id = evsel_id
WHERE self_samples > 0
GROUP BY evsel_id, dso
ORDER BY evsel_id, percent DESC, dso;
