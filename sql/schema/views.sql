-- cpexport's own views. Names stand beside ids for convenience; only ids tell apart two functions
-- of one name. Symbol 0 stands for all addresses at which nothing was mapped.
--
-- CROSS JOIN fixes the order of a join, so that a look-up or a page by `id` reads only its rows.
-- `event` is the bare name, and `full_event` has the PMU, the terms and the modifiers too.

-- Every real sample, with its names. `function` is the leaf of its stack. Each name is a subquery,
-- which costs nothing unless it is used: SQLite keeps an unused join in a query that sums.
CREATE VIEW sampled AS
SELECT s.id,
       (SELECT recording_id FROM machine_info WHERE id = s.machine_id) AS recording_id,
       (SELECT hostname FROM machine_info AS m CROSS JOIN recordings AS r ON r.id = m.recording_id
        WHERE m.id = s.machine_id) AS host,
       (SELECT bare_name FROM event_info WHERE id = s.evsel_id) AS event,
       s.time,
       (nullif(s.time, -1) -
        (SELECT start_time FROM machine_info AS m CROSS JOIN recordings AS r ON r.id = m.recording_id
         WHERE m.id = s.machine_id)) / 1e9 AS seconds,
       (SELECT pid FROM threads WHERE id = s.thread_id) AS pid,
       (SELECT tid FROM threads WHERE id = s.thread_id) AS tid,
       (SELECT comm FROM comms WHERE id = s.comm_id) AS process,
       coalesce((SELECT own.comm
                 FROM comms AS own
                 WHERE own.c_thread_id = s.thread_id
                   AND own.c_time <= iif(s.time = -1, 9e999, s.time)
                 ORDER BY own.c_time DESC, own.id DESC
                 LIMIT 1),
                (SELECT comm FROM comms WHERE id = s.comm_id)) AS thread,
       s.cpu, s.period, s.call_path_id,
       (SELECT name FROM call_paths AS leaf CROSS JOIN symbols
        WHERE leaf.id = s.call_path_id
          AND symbols.id = iif(leaf.id, leaf.symbol_id, s.symbol_id)) AS function,
       (SELECT short_name FROM call_paths AS leaf CROSS JOIN symbols CROSS JOIN dsos
        WHERE leaf.id = s.call_path_id AND symbols.id = iif(leaf.id, leaf.symbol_id, s.symbol_id)
          AND dsos.id = symbols.dso_id) AS dso,
       (SELECT name FROM selected_events WHERE id = s.evsel_id) AS full_event
FROM samples AS s
WHERE s.id > 0;

-- Each path that has a function on it, once for the function, however often that recurs. For
-- `call_path_id IN (SELECT call_path_id FROM paths_under WHERE function = ...)`.
CREATE VIEW paths_under AS
SELECT symbols.name AS function, symbols.id AS symbol_id, below.id AS call_path_id
FROM symbols
CROSS JOIN call_paths AS node ON node.symbol_id = symbols.id AND node.parent_id <> 0
CROSS JOIN call_path_info AS top ON top.id = node.id AND NOT top.recursive
CROSS JOIN call_path_info AS below ON below.preorder BETWEEN top.preorder AND top.preorder_end;

-- What each function cost, for each event. `self` is the samples in the function itself, and
-- `total` those with it anywhere on the stack. A recursive function counts once a sample.
CREATE VIEW functions AS
SELECT totals.id, totals.evsel_id, info.bare_name AS event, dsos.short_name AS dso,
       symbols.name AS function, totals.symbol_id,
       totals.self_samples, totals.self_period, totals.total_samples, totals.total_period,
       events.name AS full_event
FROM function_totals AS totals
CROSS JOIN selected_events AS events ON events.id = totals.evsel_id
CROSS JOIN event_info AS info ON info.id = totals.evsel_id
CROSS JOIN symbols ON symbols.id = totals.symbol_id
CROSS JOIN dsos ON dsos.id = symbols.dso_id;

-- The samples in which one function calls another, for each event. An edge counts once a sample.
CREATE VIEW call_edges AS
SELECT edges.id, edges.evsel_id, info.bare_name AS event, callers.name AS caller,
       callees.name AS callee, edges.caller_symbol_id, edges.callee_symbol_id,
       edges.samples, edges.period, events.name AS full_event
FROM edge_totals AS edges
CROSS JOIN selected_events AS events ON events.id = edges.evsel_id
CROSS JOIN event_info AS info ON info.id = edges.evsel_id
CROSS JOIN symbols AS callers ON callers.id = edges.caller_symbol_id
CROSS JOIN symbols AS callees ON callees.id = edges.callee_symbol_id;

-- `thread_name` is the name that the thread had as the wait began.
CREATE VIEW waits_view AS
SELECT waits.id, thread_id, start_time, ready_time, end_time, state, open, call_path_id, sample_id,
       waker_sample_id, comm_id, cpu, threads.pid, threads.tid,
       coalesce((SELECT own.comm
                 FROM comms AS own
                 WHERE own.c_thread_id = waits.thread_id AND own.c_time <= waits.start_time
                 ORDER BY own.c_time DESC, own.id DESC
                 LIMIT 1),
                (SELECT comm FROM comms WHERE id = waits.comm_id)) AS thread_name,
       waits.end_time - waits.start_time AS duration, by_interrupt
FROM waits
CROSS JOIN threads ON threads.id = waits.thread_id;

CREATE VIEW spans_view AS
SELECT spans.*, threads.pid, threads.tid,
       (SELECT thread FROM sampled WHERE id = spans.start_sample_id) AS thread_name,
       spans.end_time - spans.start_time AS duration
FROM spans
CROSS JOIN threads ON threads.id = spans.thread_id;

-- The next two views climb from one node to the root in a correlated subquery, because SQLite
-- pushes no filter into a view that is itself recursive. A parent's id is less than its child's:
-- that orders the frames, and ends the climb even in a damaged file.

-- Each call path as outer;inner;leaf. A ; in a name becomes a colon. The root's stack is empty.
CREATE VIEW stacks AS
SELECT leaf.id, (
    WITH RECURSIVE frames (id, parent_id, symbol_id) AS (
        SELECT leaf.id, leaf.parent_id, leaf.symbol_id
        UNION ALL
        SELECT parent.id, parent.parent_id, parent.symbol_id
        FROM frames JOIN call_paths AS parent ON parent.id = frames.parent_id
        WHERE parent.id < frames.id
    )
    SELECT coalesce(group_concat(replace(name, ';', ':'), ';'), '')
    FROM (SELECT symbols.name
          FROM frames CROSS JOIN symbols ON symbols.id = frames.symbol_id
          WHERE frames.id > 1
          ORDER BY frames.id)
) AS stack
FROM call_paths AS leaf
WHERE leaf.id <> 0;

-- Every frame of every sample; depth 1 is the outermost. A sample with no chain has one frame,
-- its own function. Reading it whole costs a row for each frame: prefer the roll-ups for sums.
-- The array is spelled out because SQLite 3.40 bars json_array() where the schema is not trusted.
CREATE VIEW sample_frames AS
SELECT samples.id AS sample_id, frame.key + 1 AS depth, symbols.id AS symbol_id,
       dsos.short_name AS dso, symbols.name AS function
FROM samples
CROSS JOIN json_each('[' || CASE samples.call_path_id WHEN 0 THEN samples.symbol_id ELSE (
    WITH RECURSIVE frames (id, parent_id, symbol_id) AS (
        SELECT id, parent_id, symbol_id FROM call_paths WHERE id = samples.call_path_id
        UNION ALL
        SELECT parent.id, parent.parent_id, parent.symbol_id
        FROM frames JOIN call_paths AS parent ON parent.id = frames.parent_id
        WHERE parent.id < frames.id
    )
    SELECT group_concat(symbol_id) FROM (SELECT symbol_id FROM frames WHERE id > 1 ORDER BY id)
) END || ']') AS frame
CROSS JOIN symbols ON symbols.id = frame.value
CROSS JOIN dsos ON dsos.id = symbols.dso_id
WHERE samples.id <> 0;
