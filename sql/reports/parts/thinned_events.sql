-- The events that -F or -c thinned out in the selected recordings. A pull that has the waits, but
-- not the scheduler's events, knows of those by its diagnostics.
WITH parts AS (
    SELECT recording_id, evsel_id, name, sample_freq, samples, period
    FROM recording_events JOIN selected_events ON selected_events.id = evsel_id WHERE thinned
    UNION ALL
    SELECT recording_id, -1, subject, iif(message GLOB '*frequency*', 1, NULL), count, count
    FROM diagnostics WHERE kind = 'thinned' AND subject NOT IN (SELECT name FROM selected_events))
SELECT name, name GLOB '*:*' AND NOT counts_switches, is_of_waits,
       iif(max(sample_freq) NOT NULL, 'a frequency (-F)', 'a period (-c)'), sum(samples),
       CAST(total(period) AS INTEGER), iif(counts_time, 'nanoseconds', 'occurrences'),
       iif((SELECT count(*) FROM recordings) > 1, ' in ' || count(*) || ' of the recordings', '')
FROM (SELECT *, counts_switches OR name GLOB 'sched:sched_switch*' OR name GLOB 'sched:sched_waking*'
                OR name GLOB 'sched:sched_wakeup*' AND name NOT GLOB '*_new*' AS is_of_waits
      FROM (SELECT *, name GLOB 'context-switches*' OR name || ':' GLOB 'cs[:/]*' AS counts_switches,
                   name GLOB 'sched:sched_stat_*' AS counts_time
            FROM parts))
WHERE ({which}) AND (evsel_id > 0 OR is_of_waits)
  AND recording_id IN (SELECT recording_id FROM (SELECT id AS machine_id, recording_id FROM machine_info)
                       WHERE TRUE{recordings})
GROUP BY name ORDER BY name
