-- Pairs of a group and a function, by how far the function's share in the group lies from its share
-- in all the others. A difference counts for less where few samples show it: it is shrunk as if by
-- 100 samples without one, and loses two standard errors.
WITH RECURSIVE
{costs},
numbered AS MATERIALIZED (
    SELECT dense_rank() OVER (ORDER BY {key_names}) AS number, {key_names}, {function} AS function,
           self_{weight} AS own, {sort}_{weight} AS cost, self_{count} AS items
    FROM keyed_costs),
by_group AS MATERIALIZED (
    SELECT number, {key_names}, total(own) AS whole, total(items) AS items
    FROM numbered GROUP BY number),
by_function AS MATERIALIZED (SELECT function, total(cost) AS in_all FROM numbered GROUP BY 1),
overall AS MATERIALIZED (SELECT total(whole) AS all_whole, total(items) AS all_items FROM by_group),
-- A function with 1% of all stands out by its absence too.
pairs AS (
    SELECT number, function, sum(cost) AS cost, max(in_all) AS in_all
    FROM (SELECT number, function, cost, in_all FROM numbered JOIN by_function USING (function)
          UNION ALL
          SELECT number, function, 0, in_all
          FROM overall CROSS JOIN by_function CROSS JOIN by_group WHERE in_all >= all_whole / 100)
    WHERE in_all > 0 GROUP BY 1, 2),
shares AS (
    SELECT {key_names}, function, cost / whole AS share,
           (in_all - cost) / (all_whole - whole) AS typical,
           items * (all_items - items) / all_items AS evidence
    FROM pairs JOIN by_group USING (number) CROSS JOIN overall
    WHERE whole > 0 AND whole < all_whole),
scored AS (
    SELECT *, abs(share - typical) * evidence / (evidence + 100) AS distance,
           sqrt(max(0, (share + typical) * (2 - share - typical)) / 4 / evidence) AS error
    FROM shares)
SELECT {key_columns}, function, round(100 * share, 2) AS percent,
       round(100 * typical, 2) AS typical_percent, round(100 * (share - typical), 2) AS difference
FROM scored
ORDER BY round(max(0, distance - 2 * error), 9) DESC, round(distance, 9) DESC, share DESC,
         {key_names}, function
LIMIT {limit};
