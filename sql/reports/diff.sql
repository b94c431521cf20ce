-- Functions by how much their share changed, in percentage points, from this database to another.
{pairs}
SELECT round(self_share_after - self_share_before, 2) AS self_change,
       round(self_share_before, 2) AS self_percent_before,
       round(self_share_after, 2) AS self_percent_after,
       round(total_share_after - total_share_before, 2) AS total_change,
       round(total_share_before, 2) AS total_percent_before,
       round(total_share_after, 2) AS total_percent_after,
       {key_columns}{more_columns}
FROM pairs
ORDER BY {first_order}abs({sort}_share_after - {sort}_share_before) DESC,
         abs(total_share_after - total_share_before) DESC, {sort}_share_after DESC, {key_names}
LIMIT {limit};
