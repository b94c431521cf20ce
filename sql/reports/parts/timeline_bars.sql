-- Each kind of bar has its own scale, on which any cost at all shows.
SELECT *, printf('%.{decimals}f', start) AS seconds, printf('%.2f', running_threads) AS threads,
       strftime('%H:%M:{clock_seconds}', wall_clock, 'localtime') AS local_time,
       substr({bar}, 1, max(ran > 0, round(1.0 * length({bar}) * ran / max(ran) OVER ()))) AS running_bar,
       substr(replace({bar}, '#', '-'), 1,
              max(waiting_ns > 0, round(1.0 * length({bar}) * waiting_ns / max(waiting_ns) OVER ())))
           AS waiting_bar
FROM (SELECT *, {ran} AS ran FROM timeline)
