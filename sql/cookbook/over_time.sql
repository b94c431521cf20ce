-- What ran when? For each slice of time, the samples and the function with the most of them.
-- :milliseconds is a slice's length; by default 100. Each recording's time counts from its start.
WITH slices AS (
    SELECT evsel_id, symbol_id, count(*) AS samples, sum(period) AS period,
           (time - first_time) / 1000000 / coalesce(:milliseconds, 100) AS slice
    FROM samples
    JOIN machine_info ON machine_info.id = machine_id
    JOIN recordings ON recordings.id = recording_id
    WHERE samples.id > 0 AND time >= 0
    GROUP BY evsel_id, slice, symbol_id)
-- Beside a max(), SQLite takes the bare columns from the row that has the maximum.
SELECT events.name AS event, slice * coalesce(:milliseconds, 100) AS millisecond,
       sum(samples) AS samples, symbols.name AS top_function,
       round(100.0 * max(period) / sum(period), 2) AS its_percent
FROM slices
JOIN symbols ON symbols.id = symbol_id
JOIN selected_events AS events ON events.id = evsel_id
GROUP BY evsel_id, slice
ORDER BY evsel_id, slice;
