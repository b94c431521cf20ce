-- A wait that the other side has clipped leaves what lies outside its windows and spans.
{name} AS NOT MATERIALIZED (
    SELECT id{columns}, duration - coalesce(taken_duration, 0) AS duration,
           period - coalesce(taken_period, 0) AS period
    FROM (SELECT kept.*, sum(taken.duration) AS taken_duration, sum(taken.period) AS taken_period
          FROM untaken AS kept
          LEFT JOIN taken
              ON taken.id = kept.id AND taken.time BETWEEN kept.time AND kept.time + kept.duration
          GROUP BY kept.id, kept.time)
    WHERE taken_duration IS NULL OR taken_duration < duration)
