-- What was recorded, and what is missing from the result and why.
WITH facts (subject, value) AS (
              SELECT 'command', command_line FROM recordings
    UNION ALL SELECT 'host', hostname FROM recordings
    UNION ALL SELECT 'kernel', os_release FROM recordings
    UNION ALL SELECT 'architecture', arch FROM recordings
    UNION ALL SELECT 'perf version', perf_version FROM recordings
    UNION ALL SELECT 'export options', nullif(export_options, '') FROM recordings
    UNION ALL SELECT 'started',
                     datetime((first_time + wall_clock_offset) / 1000000000, 'unixepoch') || ' UTC'
              FROM recordings
    UNION ALL SELECT 'time range', printf('%d.%09d,%d.%09d',
                                          first_time / 1000000000, first_time % 1000000000,
                                          last_time / 1000000000, last_time % 1000000000)
              FROM recordings WHERE first_time IS NOT NULL
    UNION ALL SELECT 'seconds', round((last_time - first_time) / 1e9, 3) FROM recordings
    UNION ALL SELECT 'processes', count(*) FROM threads WHERE id > 0 AND process_id = id
    UNION ALL SELECT 'threads', count(*) FROM threads WHERE id > 0
    UNION ALL SELECT 'call paths', max(coalesce(max(id), 0) - 1, 0) FROM call_paths
    UNION ALL SELECT 'lost samples', lost_samples FROM recordings
    UNION ALL SELECT 'complete', iif(complete, 'yes', 'no, it was cut short') FROM recordings)
SELECT 'recording' AS section, NULL AS kind, subject, value, NULL AS detail
FROM facts WHERE value IS NOT NULL
UNION ALL
SELECT 'events', NULL, name, samples,
       printf('samples, with a period of %d%s in all%s', period, ' ' || nullif(unit, ''),
              coalesce('; ' || sample_freq || ' a second', '; one every ' || sample_period))
FROM event_info CROSS JOIN selected_events USING (id)
UNION ALL
SELECT 'symbols', kind, short_name, NULL,
       coalesce(symbol_source || iif(verified, ' (build id matches)', ' (unverified)'), 'none')
FROM dso_info CROSS JOIN dsos USING (id) WHERE kind <> 'memory'
UNION ALL
SELECT 'missing', kind, subject, count, message FROM diagnostics
UNION ALL
SELECT 'missing', NULL, 'nothing', NULL, NULL WHERE NOT EXISTS (SELECT 1 FROM diagnostics);
