-- The costs of two events side by side. A ratio is the first over the other, or NULL for none of that.
WITH
both_events AS (
    SELECT 1 AS is_first, * FROM {first}
    UNION ALL
    SELECT 0, * FROM {other}),
pairs AS (
    SELECT total(is_first * self_share) AS self_share, total(is_first * total_share) AS total_share,
           sum(is_first * self_samples) AS self_samples, sum(is_first * self_period) AS self_period,
           sum(is_first * total_samples) AS total_samples, sum(is_first * total_period) AS total_period,
           total(iif(is_first, 0, self_share)) AS other_self_share,
           total(iif(is_first, 0, total_share)) AS other_total_share,
           sum(iif(is_first, 0, self_samples)) AS other_self_samples,
           sum(iif(is_first, 0, self_period)) AS other_self_period,
           sum(iif(is_first, 0, total_samples)) AS other_total_samples,
           sum(iif(is_first, 0, total_period)) AS other_total_period, {key_names}
    FROM both_events GROUP BY {key_names}),
ratios AS (
    SELECT *, 1.0 * self_{weight} / nullif(other_self_{weight}, 0) AS self_ratio,
           1.0 * total_{weight} / nullif(other_total_{weight}, 0) AS total_ratio
    FROM pairs)
SELECT round(self_share, 2) AS self_percent, round(total_share, 2) AS total_percent,
       self_samples, self_period, total_samples, total_period,
       round(other_self_share, 2) AS other_self_percent,
       round(other_total_share, 2) AS other_total_percent,
       other_self_samples, other_self_period, other_total_samples, other_total_period,
       self_ratio, total_ratio, {key_columns}{shown_ratios}
FROM ratios
ORDER BY max({sort}_share, other_{sort}_share) DESC, total_{weight} DESC, other_total_{weight} DESC,
         {key_names}
LIMIT {limit};
