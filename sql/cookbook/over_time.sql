-- What ran when? For each slice of time, the samples and the function with the most of them. A
-- slice with no samples has its row too, so that a stall shows.
-- :milliseconds is a slice's length; by default 100. Each recording's time counts from its start.
-- Before format 3, `recordings` has no start_time, and the name falls to that of the first sample.
WITH RECURSIVE starts AS MATERIALIZED (
    SELECT machine_id,
           coalesce((SELECT start_time FROM recordings
                     WHERE first_time = own.start_time OR (SELECT count(*) FROM recordings) = 1),
                    start_time) AS origin
    FROM (SELECT machine_id, min(time) AS start_time
          FROM samples WHERE id > 0 AND time >= 0 GROUP BY machine_id) AS own),
by_function AS (
    SELECT evsel_id, symbol_id, count(*) AS samples, sum(period) AS period,
           (time - origin) / 1000000 / coalesce(:milliseconds, 100) AS slice
    FROM samples
    JOIN starts USING (machine_id)
    WHERE samples.id > 0 AND time >= 0
    GROUP BY evsel_id, slice, symbol_id),
-- Beside a max(), SQLite takes the bare columns from the row that has the maximum.
by_slice AS MATERIALIZED (
    SELECT evsel_id, slice, sum(samples) AS samples, symbol_id,
           round(100.0 * max(period) / sum(period), 2) AS its_percent
    FROM by_function
    GROUP BY evsel_id, slice),
slices (evsel_id, slice) AS (
    SELECT DISTINCT evsel_id, 0 FROM by_slice
    UNION ALL
    SELECT evsel_id, slice + 1 FROM slices WHERE slice < (SELECT max(slice) FROM by_slice))
SELECT events.name AS event, slice * coalesce(:milliseconds, 100) AS millisecond,
       coalesce(samples, 0) AS samples, symbols.name AS top_function, its_percent
FROM slices
JOIN selected_events AS events ON events.id = evsel_id
LEFT JOIN by_slice USING (evsel_id, slice)
LEFT JOIN symbols ON symbols.id = symbol_id
ORDER BY evsel_id, slice;
