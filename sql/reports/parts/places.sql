-- What the paths in `wanted_paths` are called. All follows from one walk down the part of the tree
-- that leads to them, so shared frames are shared work.
reached (id) AS MATERIALIZED (
    SELECT path FROM wanted_paths WHERE path > 1
    UNION
    SELECT parent_id FROM reached CROSS JOIN call_paths USING (id)
    WHERE parent_id BETWEEN 2 AND id - 1),
hidden_symbols AS MATERIALIZED (
    SELECT symbol_id FROM symbol_facts
    WHERE symbol_id IN {hidden} OR ({hides_kernel} AND code = 'kernel')),
frames AS NOT MATERIALIZED (
    SELECT id, parent_id, symbol_id,
           symbol_id NOT IN hidden_symbols AND NOT ({hides_kernel} AND symbol_id = 0
               AND (SELECT in_kernel FROM call_path_info WHERE id = call_paths.id)) AS is_shown
    FROM call_paths),
reached_frames AS MATERIALIZED (SELECT * FROM reached CROSS JOIN frames USING (id)),
-- How far a function is from being the program's own: a runtime's, the kernel's, the scheduler's.
remoteness AS MATERIALIZED (
    SELECT symbol_id, kind, dense_rank() OVER (ORDER BY replace(name, ';', ':')) AS name_number, CASE
        WHEN symbol_id = 0 OR kind IN ('truncated', 'skipped') THEN 4
        WHEN code = 'kernel' THEN 2 + (name GLOB '*schedule*' OR name GLOB '*_switch*'
                                       OR name GLOB '*perf_*' OR name GLOB '*wake_up*')
        ELSE EXISTS (
            SELECT 1 FROM (VALUES ('libc[.-]*'), ('libpthread[.-]*'), ('librt[.-]*'), ('ld-*'),
                                  ('libstdc++*'), ('libc++*'), ('libgcc_s*'), ('[[]vdso*'))
            WHERE dso GLOB column1) OR EXISTS (
            -- The same, and Go's and Rust's, where they are linked into the program.
            SELECT 1 FROM (VALUES ('__*'), ('_start'), ('pthread_*'), ('*@plt'), ('std::*'),
                                  ('runtime.*'), ('syscall.*'), ('sync.*'), ('internal/*'))
            WHERE name GLOB column1)
            OR name IN ('syscall', 'sleep', 'usleep', 'nanosleep', 'clock_nanosleep', 'read', 'write',
                        'poll', 'select', 'epoll_wait', 'accept', 'recv', 'fsync', 'time.Sleep')
        END AS remoteness
    -- Without the +, SQLite expects a few rows here, and scans them for each frame.
    FROM symbol_facts WHERE +symbol_id IN (SELECT symbol_id FROM reached_frames)),
steps AS MATERIALIZED (
    SELECT id, parent_id, symbol_id, is_shown, name_number, iif(is_shown, remoteness, 9) AS remoteness,
           iif(kind = 'unnamed', '', printf('%10d', symbol_id)) AS if_named
    FROM reached_frames CROSS JOIN remoteness USING (symbol_id)),
-- Of a path's least remote frames, `own` is the innermost one's path, and `named` has the innermost five with
-- names, as symbols of ten digits. The two halves of the hash are of all the names shown.
down (path, least, own, named, high, low) AS (
    SELECT 1, 8, NULL, '', 1, 1
    UNION ALL
    SELECT id, min(least, remoteness), iif(remoteness <= least, id, own),
           CASE WHEN remoteness < least THEN if_named
                WHEN remoteness = least THEN substr(if_named || named, 1, 50) ELSE named END,
           iif(is_shown, (high * 1583458089 + name_number) % 2147483647, high),
           iif(is_shown, (low * 1754050460 + name_number) % 2147483629, low)
    FROM down JOIN steps ON parent_id = path),
-- A path that shows no frame has no row.
places AS MATERIALIZED (
    SELECT path, name AS function, dso, high << 31 | low AS hash, symbol_id,
           (SELECT file FROM call_path_lines WHERE id = own) AS file,
           (SELECT group_concat(word, ' < ')
            FROM (SELECT iif(own_symbol.sym_start, printf('%s@0x%x', own_symbol.name, own_symbol.sym_start),
                             own_symbol.name) AS word
                  WHERE own_symbol.kind = 'unnamed'
                  UNION ALL
                  SELECT name FROM (VALUES (1), (11), (21), (31), (41))
                  CROSS JOIN symbols ON id = CAST(nullif(substr(named, column1, 10), '') AS INTEGER)))
               AS place
    FROM down CROSS JOIN call_paths ON call_paths.id = own
    CROSS JOIN symbol_facts AS own_symbol USING (symbol_id)
    WHERE +path IN (SELECT path FROM wanted_paths)){key_tables}
