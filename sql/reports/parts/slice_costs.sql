own_costs AS (
    SELECT slice{comma}{key_names}, function, sum(counts * samples) AS samples,
           sum(counts * period) AS period, sum(is_wait * period) AS waiting_ns,
           sum(runs * {running}) AS running
    FROM (SELECT slice{comma}{all_keys}, {function} AS function, counts, is_wait, runs, samples, period
          FROM frames AS frame JOIN stacks USING (stack) WHERE is_own)
    GROUP BY slice{comma}{key_names}, function),
slice_costs AS (
    SELECT slice{comma}{key_names}, sum(samples) AS samples, sum(period) AS period,
           sum(waiting_ns) AS waiting_ns, sum(running) AS running,
           max(iif(rank = 1 AND samples, function, NULL)) AS function
    FROM (SELECT *, row_number() OVER (PARTITION BY slice{comma}{key_names}
                        ORDER BY samples > 0 DESC, {weight} DESC, function) AS rank
          FROM own_costs)
    GROUP BY slice{comma}{key_names})
