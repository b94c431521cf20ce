-- Cost over time: a row for each slice, empty or not, of each series, the costliest series first.
WITH RECURSIVE
{costs},
numbered AS MATERIALIZED (
    SELECT *, dense_rank() OVER (ORDER BY 'all'{more_key_names}) AS series FROM slice_costs),
shown_series AS MATERIALIZED (
    SELECT series{more_key_names}, sum({weight}) AS cost, sum(waiting_ns) AS waited
    FROM (SELECT series{more_key_names}, {weight}, waiting_ns FROM numbered{only_series})
    GROUP BY series ORDER BY cost DESC, waited DESC, series LIMIT {limit}),
counted (slice, last) AS (
    SELECT first / {step}, max(last) / {step} FROM shown_extents GROUP BY 1
    UNION
    SELECT slice + 1, last FROM counted WHERE slice < last),
slices AS MATERIALIZED (SELECT slice FROM counted UNION SELECT slice FROM numbered),
-- Only one recording has one wall clock.
clock (start) AS MATERIALIZED (
    SELECT iif(min(recording_id) = max(recording_id), min(origin + wall_clock_offset), NULL)
    FROM extents),
timeline AS (
    SELECT slice * {step} / 1e9 AS start{series_keys},
           coalesce(samples, 0) AS samples, coalesce(period, 0) AS period{hottest},
           iif({has_waits}, coalesce(waiting_ns, 0), NULL) AS waiting_ns,
           strftime('%Y-%m-%dT%H:%M:%fZ', (clock.start + slice * {step}) / 1e9, 'unixepoch')
               AS wall_clock,
           round(coalesce(running, 0) * {running_unit} / {step}, 2) AS running_threads
    FROM clock CROSS JOIN shown_series CROSS JOIN slices LEFT JOIN numbered USING (series, slice)
    ORDER BY cost DESC, waited DESC, series, slice)
{rows};
