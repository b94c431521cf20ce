-- A combination of keys counts once an item, however many of its frames have it.
keyed_costs AS (
    SELECT {key_names}, sum(is_own * samples) AS self_samples, sum(is_own * period) AS self_period,
           sum(samples) AS total_samples, sum(period) AS total_period
    FROM (SELECT {all_keys}, max(is_own) AS is_own, samples, period
          FROM frames AS frame JOIN stacks USING (stack) GROUP BY stack, {key_names})
    GROUP BY {key_names})
