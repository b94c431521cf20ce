-- What was recorded, and what is missing from the result and why. Of several recordings, like rows
-- are summed, and long lists are cut.
WITH
several (is_so) AS (SELECT count(*) > 1 FROM recordings),
traits (place, section, subject, value) AS (
              SELECT 1, 'recording', 'command', command_line FROM recordings
    UNION ALL SELECT 2, 'recording', 'host', hostname FROM recordings
    UNION ALL SELECT 3, 'recording', 'kernel', os_release FROM recordings
    UNION ALL SELECT 4, 'recording', 'architecture', arch FROM recordings
    UNION ALL SELECT 5, 'recording', 'perf version', perf_version FROM recordings
    UNION ALL SELECT 6, 'recording', 'export options', nullif(export_options, '') FROM recordings
    UNION ALL SELECT 7, 'recording', 'imported from', nullif(input_format, 'perf.data')
              FROM recordings
    UNION ALL SELECT 8, 'labels', key, value FROM recording_labels),
-- A trait's three most frequent values.
summed_traits AS (
    SELECT section, subject,
           iif(count(*) > 1, count(*) || ' different: ', '')
           || group_concat(value, ', ') FILTER (WHERE rank <= 3)
           || iif(count(*) > 3, ', ...', '') AS value
    FROM (SELECT *, row_number() OVER (PARTITION BY place, subject
                                       ORDER BY count(*) DESC, value) AS rank
          FROM traits WHERE value IS NOT NULL GROUP BY place, subject, value)
    GROUP BY place, subject ORDER BY place, subject),
facts (subject, value) AS (
              SELECT 'recordings', nullif(count(*), 1) FROM recordings
    UNION ALL SELECT subject, value FROM summed_traits WHERE section = 'recording'
    UNION ALL SELECT 'started', datetime(min(start_time + wall_clock_offset) / 1000000000,
                                         'unixepoch') || ' UTC'
              FROM recordings
    UNION ALL SELECT 'ended', datetime(max(end_time + wall_clock_offset) / 1000000000,
                                       'unixepoch') || ' UTC'
              FROM recordings
    UNION ALL SELECT 'wall clock', 'unknown' || iif(is_so, ' for ' || count(*), '')
                                   || '; perf record -k mono records it'
              FROM recordings, several
              WHERE start_time IS NOT NULL AND wall_clock_offset IS NULL GROUP BY is_so
    UNION ALL SELECT 'time range', printf('%d.%09d,%d.%09d',
                                          start_time / 1000000000, start_time % 1000000000,
                                          end_time / 1000000000, end_time % 1000000000)
              FROM recordings, several WHERE start_time IS NOT NULL AND NOT is_so
    UNION ALL SELECT 'seconds', round(sum((end_time - start_time) / 1e9), 3) FROM recordings
    UNION ALL SELECT 'processes', nullif(count(*), 0) FROM threads WHERE id > 0 AND process_id = id
    UNION ALL SELECT 'threads', nullif(count(*), 0) FROM threads WHERE id > 0
    UNION ALL SELECT 'call paths', max(coalesce(max(id), 0) - 1, 0) FROM call_paths
    UNION ALL SELECT 'waits', nullif(count(*), 0) FROM waits
    UNION ALL SELECT 'open waits', nullif(count(*), 0) FROM waits WHERE open
    UNION ALL SELECT 'lost samples', CAST(total(lost_samples) AS INTEGER) FROM recordings
    UNION ALL SELECT 'complete', CASE WHEN min(complete) THEN 'yes'
                                      WHEN count(*) = 1 THEN 'no, it was cut short'
                                      ELSE 'no, ' || sum(NOT complete) || ' cut short' END
              FROM recordings),
lists (section, rank, kind, subject, value, detail) AS (
    SELECT 'recordings', id, NULL, name, coalesce(samples, 0),
           printf('samples%s%s%s', ' on ' || hostname,
                  ', ' || datetime(recorded_at, 'unixepoch') || ' UTC', ', ' || labels)
    FROM recordings, several
    LEFT JOIN (SELECT recording_id AS id, sum(samples) AS samples FROM recording_events GROUP BY 1)
        USING (id)
    LEFT JOIN (SELECT recording_id AS id, group_concat(key || '=' || value, ' ') AS labels
               FROM recording_labels GROUP BY 1) USING (id)
    WHERE is_so
    UNION ALL
    SELECT 'symbols', row_number() OVER (ORDER BY min(id)), kind,
           iif(count(*) > 1, stable_name, short_name), NULL,
           coalesce(symbol_source || iif(verified, ' (build id matches)', ' (unverified)'), 'none')
           || iif(count(*) > 1, ', and ' || (count(*) - 1) || ' more of that name', '')
    FROM dsos JOIN dso_info USING (id), several WHERE kind <> 'memory'
    GROUP BY iif(is_so, stable_name, id), kind, symbol_source IS NULL, verified
    UNION ALL
    SELECT 'missing', row_number() OVER (ORDER BY is_so AND kind IN ('incomplete', 'lost') DESC,
                                                  is_so * total(count) DESC, min(faults.id)),
           kind, subject, iif(count(*) > 1, CAST(total(count) AS INTEGER), count),
           message || CASE WHEN NOT is_so THEN ''
                           WHEN count(*) = 1 THEN ' (in ' || name || ')'
                           ELSE ' (in ' || name || ', and ' || (count(*) - 1) || ' more)' END
    FROM diagnostics AS faults, several
    LEFT JOIN recordings ON recordings.id = recording_id
    GROUP BY iif(is_so, 0, faults.id), kind, subject, iif(kind = 'lost', '', message)),
cut_lists AS (
    SELECT * FROM lists, several WHERE rank <= {most} OR NOT is_so
    UNION ALL
    SELECT section, max(rank), NULL, 'and ' || count(*) || ' more, which --format csv lists',
           NULL, NULL, is_so
    FROM lists, several WHERE rank > {most} AND is_so GROUP BY section)
SELECT 'recording' AS section, NULL AS kind, subject, value, NULL AS detail
FROM facts WHERE value IS NOT NULL
UNION ALL
SELECT section, NULL, subject, value, NULL FROM summed_traits WHERE section = 'labels'
UNION ALL
SELECT 'events', NULL, name, samples,
       printf('samples, with a period of %d%s in all%s', period, ' ' || nullif(unit, ''),
              coalesce('; ' || sample_freq || ' a second', '; one every ' || sample_period))
FROM event_info CROSS JOIN selected_events USING (id)
UNION ALL
SELECT * FROM (SELECT section, kind, subject, value, detail FROM cut_lists
               ORDER BY section = 'missing', section, rank)
UNION ALL
SELECT 'missing', NULL, 'nothing', NULL, NULL WHERE NOT EXISTS (SELECT 1 FROM diagnostics);
