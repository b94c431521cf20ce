-- Under which stacks did threads wait longest in all? The first 10.
SELECT state, count, round(total / 1e6, 3) AS milliseconds,
       (SELECT stack FROM stacks WHERE id = call_path_id) AS stack
FROM (SELECT state, call_path_id, count(*) AS count, sum(end_time - start_time) AS total
      FROM waits GROUP BY state, call_path_id
      ORDER BY total DESC, call_path_id LIMIT 10)
ORDER BY total DESC, call_path_id;
