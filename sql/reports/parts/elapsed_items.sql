-- Each sample's period, over the threads that ran in the five ticks around it.
runs AS (
    SELECT *, iif({counts_time}, period, min(tick, coalesce(
                  time - lag(time) OVER (PARTITION BY thread_id ORDER BY time, id), tick))) AS ran
    FROM samples
    JOIN (SELECT column1 AS machine_id, column2 AS tick FROM (VALUES (NULL, NULL){ticks}))
        USING (machine_id)
    WHERE id > 0 AND evsel_id = {event} AND time >= 0
      AND thread_id NOT IN (SELECT id FROM threads WHERE tid = 0 AND id > 0)),
items AS MATERIALIZED (
    SELECT id, machine_id, thread_id, comm_id, cpu, time, 0 AS duration, NULL AS state,
           call_path_id, symbol_id, sym_offset, 1 AS samples,
           iif(all_ran > 5 * tick, CAST(round(1.0 * period * (5 * tick) / all_ran) AS INTEGER), period)
               AS period
    FROM (SELECT *, sum(ran) OVER (PARTITION BY machine_id ORDER BY time / (tick / 16)
                                   RANGE BETWEEN 40 PRECEDING AND 39 FOLLOWING) AS all_ran
          FROM runs))
