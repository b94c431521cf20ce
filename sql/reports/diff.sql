-- Functions by how much their share changed, in percentage points, from this database to another.
{attach}WITH
before_shares AS (
{before}),
after_shares AS (
{after}),
pairs AS (
    SELECT function, dso, total(self_before) AS self_before, total(self_after) AS self_after,
           total(total_before) AS total_before, total(total_after) AS total_after
    FROM (SELECT function, dso, self AS self_before, 0 AS self_after,
                 total AS total_before, 0 AS total_after FROM before_shares
          UNION ALL
          SELECT function, dso, 0, self, 0, total FROM after_shares)
    GROUP BY function, dso)
SELECT round(self_after - self_before, 2) AS self_change,
       round(self_before, 2) AS self_percent_before, round(self_after, 2) AS self_percent_after,
       round(total_after - total_before, 2) AS total_change,
       round(total_before, 2) AS total_percent_before, round(total_after, 2) AS total_percent_after,
       function, dso
FROM pairs
ORDER BY abs({sort}_after - {sort}_before) DESC, abs(total_after - total_before) DESC,
         {sort}_after DESC, function, dso
LIMIT {limit};
