-- Which functions cost most, with all that they call? The first 20 for each event.
-- Shares are sums of periods, since samples need not stand for equal amounts.
SELECT event, total_percent, self_percent, function, dso
FROM (SELECT evsel_id, event, function, dso,
             round(100.0 * total_period / event_info.period, 2) AS total_percent,
             round(100.0 * self_period / event_info.period, 2) AS self_percent,
             row_number() OVER (PARTITION BY evsel_id
                                ORDER BY total_period DESC, self_period DESC, function) AS rank
      FROM functions JOIN event_info ON event_info.id = evsel_id)
WHERE rank <= 20
ORDER BY evsel_id, rank;
