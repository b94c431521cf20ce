-- All that a database's schema has, in an order in which it can be made again: its name, the SQL
-- that makes it, and for a table the statements that read and write a row. A virtual table is only
-- entered in the schema, as its rows lie in ordinary tables and its module may be absent.
WITH objects AS (
    SELECT rowid AS position, type, name, sql, type = 'table' AND rootpage = 0 AS is_virtual,
           CASE WHEN rootpage > 0 AND type = 'table' THEN (
               SELECT group_concat(printf('"%w"', name)) FROM pragma_table_info(own.name)) END AS columns,
           NOT EXISTS (SELECT 1 FROM pragma_index_info(own.name)) AS has_rowid
    FROM sqlite_schema AS own
    WHERE (name NOT GLOB 'sqlite_*' OR name = 'sqlite_sequence')
      AND name NOT IN ('context_switches', 'context_switches_view'))
SELECT name,
       CASE WHEN name = 'sqlite_sequence' THEN 'DELETE FROM sqlite_sequence'
            WHEN is_virtual THEN printf(
                'INSERT INTO sqlite_schema VALUES (''table'', %Q, %Q, 0, %Q)', name, name, sql)
            ELSE sql END,
       'SELECT ' || iif(has_rowid, '_rowid_,', '') || columns || printf(' FROM main."%w"', name),
       printf('INSERT INTO main."%w" (%s%s) VALUES ', name, iif(has_rowid, '_rowid_,', ''), columns),
       -- These names were free before format 3.
       name IN ('spans', 'spans_view', 'sampled', 'paths_under')
           AND (SELECT user_version FROM pragma_user_version) < 3
FROM objects
ORDER BY type <> 'table', name = 'sqlite_sequence', type = 'trigger', position
