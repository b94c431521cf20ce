-- The diagnostics, gravest first. Those that several recordings share are one.
SELECT kind, subject, CAST(total(count) AS INTEGER),
       message || iif(count(*) > 1, ' (One of ' || count(*) || ' recordings that say so.)', '')
FROM diagnostics
GROUP BY kind, subject, iif(kind = 'lost', '', message)
ORDER BY kind IN ('incomplete', 'lost') DESC,
         kind IN ('throttled', 'broken_stack', 'truncated_stack') DESC, 3 DESC;
