-- Clocks are set back by half an hour or more, so a shorter recording has no time of day twice.
(SELECT CASE WHEN instant < 0 THEN NULL
             WHEN wall IS NULL THEN printf('%d.%09d', instant / 1000000000, instant % 1000000000)
             WHEN {for_people} AND lasted < 1800e9 AND (SELECT count(*) FROM recordings) = 1
             THEN time(wall / 1000000000, 'unixepoch', 'localtime') || printf('.%09d', wall % 1000000000)
             ELSE strftime('%Y-%m-%dT%H:%M:%S', wall / 1000000000, 'unixepoch')
                  || printf('.%09dZ', wall % 1000000000) END
 FROM (SELECT coalesce({time}, -1) AS instant, ({time}) + {recording}.wall_clock_offset AS wall,
              {recording}.end_time - {recording}.start_time AS lasted))
