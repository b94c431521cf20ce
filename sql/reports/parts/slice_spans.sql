-- Each machine's recording, from its start to its end.
extents AS MATERIALIZED (
    SELECT machine_info.id AS machine_id, recording_id, starts.wall_clock_offset,
           starts.first_time AS origin, max(starts.first_time, ends.last_time) AS finish
    FROM machine_info JOIN {starts} AS starts ON starts.id = recording_id
    JOIN {ends} AS ends ON ends.id = recording_id
    WHERE starts.first_time >= 0),
-- What is shown of them, in nanoseconds from their start. A window's last instant starts no slice.
shown_extents AS MATERIALIZED (
    SELECT DISTINCT max(first, origin) - origin AS first,
           min(max(first, origin, last - 1), finish) - origin AS last
    FROM extents JOIN {windows} USING (machine_id)
    WHERE first <= finish AND last >= origin)
