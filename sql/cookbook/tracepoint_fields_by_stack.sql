-- Which stacks account for most of a tracepoint's field, such as the bytes that were allocated?
-- :field is its name; by default bytes_req, as in `perf record -g -e kmem:kmalloc`.
-- Under -F, a tracepoint's sample stands for as many occurrences as its period, and the sum is an
-- estimate. Only the periods of sched_stat_* are no such count.
SELECT name AS event, samples, sum, (SELECT stack FROM stacks WHERE id = call_path_id) AS stack
FROM (SELECT evsel_id, call_path_id, count(*) AS samples,
             sum(value * iif(evsel_id IN (SELECT id FROM selected_events
                                          WHERE name GLOB '*:*[^ukhpPGHSDIWebR]*'
                                            AND name NOT GLOB 'sched:sched_stat_*'), period, 1)) AS sum
      FROM sample_fields JOIN samples ON samples.id = sample_id
      WHERE name = coalesce(:field, 'bytes_req')
      GROUP BY evsel_id, call_path_id
      ORDER BY sum DESC
      LIMIT 20)
JOIN selected_events ON selected_events.id = evsel_id
ORDER BY sum DESC;
