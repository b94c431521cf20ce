-- How much of each event was in the kernel, and how much in user code?
-- A path knows where its frame ran. For a sample with no chain, its DSO tells.
WITH leaves (evsel_id, in_kernel, samples, period) AS (
    SELECT evsel_id, in_kernel, self_samples, self_period
    FROM call_path_totals JOIN call_path_info ON call_path_info.id = call_path_id
    UNION ALL
    SELECT evsel_id, coalesce(kind IN ('kernel', 'module', 'kernel_symbol'), 0),
           chainless_samples, chainless_period
    FROM function_totals
    JOIN symbols ON symbols.id = symbol_id
    LEFT JOIN dso_info ON dso_info.id = dso_id)
SELECT name AS event, iif(in_kernel, 'kernel', 'user') AS mode, sum(leaves.samples) AS samples,
       round(100.0 * sum(leaves.period) / event_info.period, 2) AS percent
FROM leaves JOIN event_info ON event_info.id = evsel_id JOIN selected_events USING (id)
WHERE leaves.samples > 0
GROUP BY evsel_id, in_kernel
ORDER BY evsel_id, in_kernel;
