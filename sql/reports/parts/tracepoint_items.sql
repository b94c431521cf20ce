-- A tracepoint is called SYSTEM:NAME. What follows a colon in other events is modifiers, or the
-- address of a breakpoint.
tracepoints AS MATERIALIZED (
    SELECT id AS evsel_id FROM selected_events
    WHERE (name GLOB '*:*[^ukhpPGHSDIWebR]*' OR name GLOB 'probe*:*')
      AND name NOT GLOB 'mem:*' AND name NOT GLOB '*/*:*'),
items AS NOT MATERIALIZED (
    SELECT *, 0 AS duration, NULL AS state FROM samples
    WHERE id BETWEEN 1 AND (SELECT iif(count(*), 9e999, 0) FROM tracepoints)
      AND evsel_id IN tracepoints)
