-- In which whole stacks do most samples end? The first 10 for each event.
-- Rank first and name afterwards: `stacks` builds a text only for the rows that are asked of it.
SELECT name AS event, round(100.0 * self_period / period, 2) AS percent,
       (SELECT stack FROM stacks WHERE id = call_path_id) AS stack
FROM (SELECT evsel_id, call_path_id, self_period,
             row_number() OVER (PARTITION BY evsel_id ORDER BY self_period DESC, id) AS rank
      FROM call_path_totals WHERE self_samples > 0)
JOIN event_info ON event_info.id = evsel_id
JOIN selected_events USING (id)
WHERE rank <= 10
ORDER BY evsel_id, rank;
