-- How many stacks lack their outer frames, and at which function do they start?
-- The table `diagnostics` has the causes and the remedies.
SELECT event, callee AS outermost_known, call_edges.samples,
       round(100.0 * call_edges.period / event_info.period, 2) AS percent
FROM call_edges JOIN event_info ON event_info.id = evsel_id
WHERE caller = '[truncated]'
ORDER BY evsel_id, percent DESC, callee;
