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
    WHERE rank = 1),
-- Those that are blind to a part of the running time, as cpu-clock:u is to the kernel's.
half_clocks AS MATERIALIZED (
    SELECT machine_id, evsel_id, counts_time, recording_id, command_line,
           coalesce(1000000000 / sample_freq, sample_period, 1000000) AS tick
    FROM (SELECT *, iif(rtrim(name, 'ukhIGHpPSDWebR') GLOB '*[:/]',
                        substr(name, length(rtrim(name, 'ukhIGHpPSDWebR'))), '') AS modifiers
          FROM clocks JOIN selected_events ON id = evsel_id)
    JOIN machine_info ON machine_info.id = machine_id
    JOIN recording_events USING (recording_id, evsel_id)
    JOIN recordings ON recordings.id = recording_id
    WHERE (modifiers GLOB '*u*') <> (modifiers GLOB '*k*')
       OR command_line GLOB '* --all-user*' OR command_line GLOB '* --all-kernel*')
