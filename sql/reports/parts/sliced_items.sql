-- The items, and the waits that are only shown beside them, as far as they are in their recording.
timed AS (
    SELECT *, max(time, origin) - origin AS first, min(time + duration, finish) - origin AS last
    FROM (SELECT 1 AS counts, * FROM (WITH RECURSIVE {items}
              SELECT period, {fields} FROM selected){waits})
    CROSS JOIN extents USING (machine_id)
    WHERE time BETWEEN 0 AND finish AND time + duration >= origin + (duration > 0)),
-- A wait has a piece in each slice that it spans.
pieces AS (
    SELECT first / {step} AS slice, counts, first, last, period, {fields} FROM timed
    UNION ALL
    SELECT slice + 1, counts, first, last, period, {fields}
    FROM pieces WHERE (slice + 1) * {step} < last),
selected AS (
    SELECT slice, counts, duration > 0 AS is_wait,
           counts AND duration = 0 AND thread_id NOT IN ({idle}) AS runs, {fields},
           iif(duration = 0, period,
               min(last, (slice + 1) * {step}) - max(first, slice * {step})) AS period
    FROM pieces)
