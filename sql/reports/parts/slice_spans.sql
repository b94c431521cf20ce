-- Each machine's recording, from its start to its end.
extents AS MATERIALIZED (
    SELECT machine_info.id AS machine_id, recording_id, wall_clock_offset,
           start_time AS origin, max(start_time, end_time) AS finish
    FROM machine_info JOIN recordings ON recordings.id = recording_id
    WHERE start_time >= 0),
-- What is shown of them, in nanoseconds from their start. A window's last instant starts no slice.
shown_extents AS MATERIALIZED (
    SELECT DISTINCT max(first, origin) - origin AS first,
           min(max(first, origin, last - 1), finish) - origin AS last
    FROM extents JOIN {windows} USING (machine_id)
    WHERE first <= finish AND last >= origin)
