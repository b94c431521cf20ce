(WITH RECURSIVE
{costs}
SELECT 100.0 * self_{weight} / max(whole.{weight}, 1) AS self_share,
       100.0 * total_{weight} / max(whole.{weight}, 1) AS total_share,
       self_samples, self_period, total_samples, total_period, {key_names}
FROM whole CROSS JOIN {rows})
