-- Each span, with the figures of its name. Those of a name are together.
WITH ranked AS (
    SELECT *, end_time - start_time AS duration, count(*) OVER named AS count,
           row_number() OVER (named ORDER BY end_time - start_time) AS rank
    FROM spans WHERE NOT open WINDOW named AS (PARTITION BY kind, name)),
names AS (
    SELECT kind, name, sum(duration) AS total, max(duration) AS max,
           min(duration) FILTER (WHERE rank * 100 >= count * 50) AS p50,
           min(duration) FILTER (WHERE rank * 100 >= count * 90) AS p90,
           min(duration) FILTER (WHERE rank * 100 >= count * 99) AS p99
    FROM ranked GROUP BY kind, name)
SELECT kind, name, count, total, p50, p90, p99, max, rank, thread_id, start_time, end_time,
       (duration >= p50) + (duration >= p90) + (duration >= p99)
FROM ranked JOIN names USING (kind, name)
ORDER BY total DESC, kind, name, rank;
