-- The events whose samples stand for running: a recording's first that counts time, or else those
-- that count cycles. One without samples comes last: a program that hangs may never be hit.
clocks AS MATERIALIZED (
    SELECT machine_info.id AS machine_id, evsel_id, counts_time
    FROM (SELECT recording_id, evsel_id, counts_time,
                 rank() OVER (PARTITION BY recording_id
                              ORDER BY samples = 0, counts_time DESC, counts_time * position) AS rank
          FROM recording_events
          JOIN (SELECT id AS evsel_id, name, unit = 'nanoseconds' AS counts_time
                FROM selected_events JOIN event_info USING (id)) USING (evsel_id)
          WHERE name NOT GLOB 'offcpu-time*' AND iif({event}, evsel_id = {event},
                counts_time OR (name GLOB '*cycles*' AND name NOT GLOB '*stalled*')))
    JOIN machine_info USING (recording_id)
    WHERE rank = 1)
