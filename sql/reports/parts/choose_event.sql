-- The events, best first: by the whole name, then by the name without its modifiers, terms or PMU,
-- then by id. Among equals, as when none is wanted, the first that has samples wins.
SELECT id, name,
       CASE WHEN name = {wanted} THEN 4
            WHEN name = {wanted} COLLATE NOCASE THEN 3
            WHEN bare_name = {wanted}
              OR instr('/' || replace(name, ',', '/'), '/' || {wanted} || '/')
              OR instr(name, '/' || {wanted} || ':') THEN 2
            WHEN CAST(id AS TEXT) = {wanted} THEN 1
            ELSE 0 END AS matches,
       samples
FROM (SELECT id, name, samples, position,
             iif(rtrim(name, 'ukhIGHpPSDWeb') GLOB '*:',
                 rtrim(rtrim(name, 'ukhIGHpPSDWeb'), ':'), name) AS bare_name
      FROM selected_events LEFT JOIN event_info USING (id)
      WHERE id > 0)
ORDER BY matches DESC, samples > 0 DESC, position;
