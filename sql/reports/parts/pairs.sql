ATTACH {after_path} AS second;
WITH
before_shares AS (WITH RECURSIVE
{before}
{shares}),
after_shares AS (WITH RECURSIVE
{after}
{shares}),
pairs AS (
    SELECT {key_names},
           total(iif(is_after, 0, self)) AS self_share_before,
           total(iif(is_after, self, 0)) AS self_share_after,
           total(iif(is_after, 0, total)) AS total_share_before,
           total(iif(is_after, total, 0)) AS total_share_after
    FROM (SELECT *, 0 AS is_after FROM before_shares UNION ALL SELECT *, 1 FROM after_shares)
    GROUP BY {key_names})
