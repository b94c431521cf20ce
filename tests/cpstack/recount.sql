-- Every frame of every path, the slow way. `one` is the symbol that stands for a JIT's copies.
CREATE TEMP TABLE facts AS
SELECT symbols.id AS symbol_id, name AS function, short_name AS dso,
       iif(code = 'jit' AND symbol_kinds.kind = 'function',
           min(symbols.id) OVER (PARTITION BY name, code, symbol_kinds.kind), symbols.id) AS one
FROM symbols JOIN dsos ON dsos.id = dso_id
LEFT JOIN dso_info ON dso_info.id = dso_id LEFT JOIN symbol_kinds ON symbol_kinds.id = symbols.id;

CREATE TEMP TABLE frames AS
WITH RECURSIVE climb (path, at) AS (
    SELECT id, id FROM call_paths WHERE id > 1
    UNION ALL
    SELECT path, parent_id FROM climb JOIN call_paths ON id = at WHERE parent_id > 1)
SELECT path, row_number() OVER (PARTITION BY path ORDER BY at) AS depth, at, symbol_id, function,
       dso, file, line, one
FROM climb JOIN call_paths ON call_paths.id = at JOIN facts USING (symbol_id)
LEFT JOIN call_path_lines ON call_path_lines.id = at;
CREATE INDEX temp.frames_by_path ON frames (path, depth);

CREATE TEMP TABLE paths AS SELECT id AS path FROM call_paths WHERE id > 1;

-- The most common names, and globs, with what each means.
CREATE TEMP TABLE patterns AS
SELECT * FROM (SELECT function AS pattern FROM frames WHERE function NOT GLOB '*[][*?]*'
               GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 5)
UNION ALL VALUES ('*'), ('*a*'), ('no such function');

-- Each stack as the reports see it. A sample with no chain is one frame.
CREATE TEMP TABLE keyed AS
SELECT at, depth, one,
       group_concat(one || '@' || ifnull(file, '') || ':' || ifnull(line, ''), ' ')
           OVER (PARTITION BY path ORDER BY depth) AS key, path
FROM frames;
CREATE INDEX temp.keyed_by_path ON keyed (path);
