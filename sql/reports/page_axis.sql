-- For each machine and window, its recording's start and the window's ends, counted from there.
SELECT machine_id, origin, max(first, origin) - origin, min(last, end_time) - origin
FROM (SELECT id AS recording_id, max(0, start_time) AS origin, end_time FROM recordings)
JOIN machine_info USING (recording_id)
JOIN {windows} ON machine_id = machine_info.id
WHERE max(first, origin) <= min(last, end_time);
