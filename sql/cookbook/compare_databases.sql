-- Which stacks changed their share most between this database and another?
-- :after is the other's path; by default after.db.
-- `hash` is equal wherever the names along a path are. Twins and unknown frames share it, so the
-- rows are grouped by it.
ATTACH 'file:' || coalesce(:after, 'after.db') || '?mode=ro' AS second;

WITH shares (event, hash, before_id, after_id, percent_before, percent_after) AS (
    SELECT name, hash, call_path_id, NULL, 100.0 * self_period / period, 0
    FROM main.call_path_totals
    JOIN main.call_path_info ON call_path_info.id = call_path_id
    JOIN main.event_info ON event_info.id = evsel_id
    JOIN main.selected_events ON selected_events.id = evsel_id
    WHERE self_samples > 0
    UNION ALL
    SELECT name, hash, NULL, call_path_id, 0, 100.0 * self_period / period
    FROM second.call_path_totals
    JOIN second.call_path_info ON call_path_info.id = call_path_id
    JOIN second.event_info ON event_info.id = evsel_id
    JOIN second.selected_events ON selected_events.id = evsel_id
    WHERE self_samples > 0),
changes AS (
    SELECT event, max(before_id) AS before_id, max(after_id) AS after_id,
           total(percent_before) AS percent_before, total(percent_after) AS percent_after,
           abs(total(percent_after) - total(percent_before)) AS change
    FROM shares GROUP BY event, hash
    ORDER BY change DESC
    LIMIT 20)
SELECT event, round(percent_before, 2) AS percent_before, round(percent_after, 2) AS percent_after,
       coalesce((SELECT stack FROM main.stacks WHERE id = before_id),
                (SELECT stack FROM second.stacks WHERE id = after_id)) AS stack
FROM changes
ORDER BY change DESC, event, stack;
