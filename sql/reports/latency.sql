-- How long the spans of each name took.
WITH RECURSIVE
{costs}
SELECT kind, name{comma}{key_columns}, count, total_ns, p50_ns, p90_ns, p99_ns, max_ns, failed
FROM span_costs
ORDER BY {order}, total_ns DESC, name, kind{comma}{key_names}
LIMIT {limit};
