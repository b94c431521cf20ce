-- A percentile is the span of the nearest rank.
span_costs AS (
    SELECT kind, name{comma}{key_names}, count(*) AS count, sum(period) AS total_ns,
           min(period) FILTER (WHERE 100 * rank >= 50 * whole) AS p50_ns,
           min(period) FILTER (WHERE 100 * rank >= 90 * whole) AS p90_ns,
           min(period) FILTER (WHERE 100 * rank >= 99 * whole) AS p99_ns,
           max(period) AS max_ns, sum(state = 'failed') AS failed
    FROM (SELECT *, row_number() OVER (alike ORDER BY period) AS rank, count(*) OVER alike AS whole
          FROM (SELECT kind, name{comma}{all_keys}, period, state
                FROM frames AS frame JOIN stacks USING (stack) WHERE is_own)
          WINDOW alike AS (PARTITION BY kind, name{comma}{key_names}))
    GROUP BY kind, name{comma}{key_names})
