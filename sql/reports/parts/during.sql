
    -- At each instant of a thread: how long it has been within the spans, and when it next is.
    WITH unclipped AS MATERIALIZED ({source}),
    chosen AS MATERIALIZED (
        SELECT * FROM (SELECT *, end_time - start_time AS duration FROM spans) WHERE {chosen}),
    edges (thread_id, time, starts, ends) AS (
        SELECT thread_id, start_time, 1, 0 FROM chosen
        UNION ALL SELECT thread_id, end_time, 0, 1 FROM chosen
        UNION ALL SELECT thread_id, time, 0, 0 FROM unclipped
        UNION ALL SELECT thread_id, time + {length}, 0, 0 FROM unclipped AS item),
    instants AS MATERIALIZED (
        SELECT thread_id, time,
               sum(iif(depth, gap, 0)) OVER (PARTITION BY thread_id ORDER BY time) AS covered,
               min(iif(depth OR starts, time, NULL)) OVER (PARTITION BY thread_id ORDER BY time DESC)
                   AS next_inside
        FROM (SELECT *, time - lag(time) OVER so_far AS gap,
                     sum(change) OVER so_far - change AS depth
              FROM (SELECT thread_id, time, sum(starts) AS starts, sum(starts - ends) AS change
                    FROM edges GROUP BY 1, 2)
              WINDOW so_far AS (PARTITION BY thread_id ORDER BY time)))
    SELECT {columns}
    FROM unclipped AS item
    CROSS JOIN instants AS head ON head.thread_id = item.thread_id AND head.time = item.time
    CROSS JOIN instants AS tail ON tail.thread_id = item.thread_id AND tail.time = item.time + {length}
    WHERE iif({length}, tail.covered > head.covered, head.next_inside = item.time)
