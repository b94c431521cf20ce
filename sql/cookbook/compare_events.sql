-- In which functions is one event out of proportion to another, as cache misses to cycles?
-- :first and :second are the events' names; by default the first and the last that have samples.
WITH sampled AS (SELECT id, name, period, position FROM event_info JOIN selected_events USING (id)
                 WHERE samples > 0),
first AS (SELECT * FROM sampled WHERE name = coalesce(:first, name) ORDER BY position LIMIT 1),
second AS (SELECT * FROM sampled WHERE name = coalesce(:second, name) ORDER BY position DESC LIMIT 1)
SELECT function, dso,
       round(100.0 * sum(self_period * (evsel_id = first.id)) / first.period, 2) AS first_percent,
       round(100.0 * sum(self_period * (evsel_id = second.id)) / second.period, 2) AS second_percent
FROM first, second, functions
WHERE evsel_id IN (first.id, second.id) AND self_samples > 0
GROUP BY symbol_id
ORDER BY second_percent - first_percent DESC, function
LIMIT 20;
