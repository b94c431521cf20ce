-- How many of each name's spans took how long. Any span at all shows.
SELECT name, least_ns, bound_ns, count, 100.0 * count / sum(count) OVER named AS percent,
       substr({bar}, 1, max(count > 0, round(1.0 * length({bar}) * count / max(count) OVER named)))
           AS bar
FROM temp.counted_lengths
WINDOW named AS (PARTITION BY kind, name)
ORDER BY name, kind, least_ns;
