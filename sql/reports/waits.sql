-- Where threads waited, by state and stack. Waits that have no stack are told apart by thread.
WITH RECURSIVE
{items},
sums AS MATERIALIZED (
    SELECT item.state, item.call_path_id AS path, item.thread_id,
           iif({wakers}, waker.call_path_id, NULL) AS waker_path,
           iif({wakers}, waker.thread_id, NULL) AS waker_thread_id,
           {wakers} AND ready_time NOT NULL AND waker_sample_id IS NULL AS by_interrupt,
           count(*) AS samples, sum(item.period) AS period, max(item.period) AS longest,
           total(open) AS open, max(item.time) AS time, max(waker.time) AS waker_time
    FROM selected AS item
    LEFT JOIN waits ON waits.id = -item.id
    LEFT JOIN samples AS waker ON {wakers} AND waker.id = waker_sample_id
    GROUP BY 3, 2, 1, 4, 5, 6), -- SQLite sorts fastest if the first key is a varied integer
climb (path, height, id, parent_id, symbol_id) AS (
    SELECT id, 0, id, parent_id, symbol_id FROM call_paths
    WHERE id > 1 AND id IN (SELECT path FROM sums UNION SELECT waker_path FROM sums)
    UNION ALL
    SELECT path, height + 1, up.id, up.parent_id, up.symbol_id
    FROM climb CROSS JOIN call_paths AS up ON up.id = climb.parent_id
    WHERE up.id BETWEEN 2 AND climb.id - 1),
-- How far a function is from being the program's own: a runtime's, the kernel's, the scheduler's.
remoteness AS MATERIALIZED (
    SELECT symbol_id, name, kind, dso, sym_start, code, CASE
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
    FROM symbol_facts WHERE symbol_id IN (SELECT symbol_id FROM climb)),
frames AS MATERIALIZED (
    SELECT path, height, name, kind, dso, sym_start, remoteness
    FROM climb CROSS JOIN remoteness USING (symbol_id)
    WHERE symbol_id NOT IN {hidden}
      AND NOT ({hides_kernel} AND iif(symbol_id, code IS 'kernel',
                                      (SELECT in_kernel FROM call_path_info WHERE id = climb.id)))),
-- A place is the innermost of a stack's least remote frames, and the next few that have names.
places AS (
    SELECT path, name AS function, dso, position,
           group_concat(iif(kind = 'unnamed' AND sym_start, printf('%s@0x%x', name, sym_start), name),
                        ' < ') OVER (PARTITION BY path ORDER BY position
                                     ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS place
    FROM (SELECT *, row_number() OVER inwards AS position,
                 sum(kind <> 'unnamed') OVER inwards AS named,
                 first_value(remoteness) OVER inwards AS least
          FROM frames WINDOW inwards AS (PARTITION BY path ORDER BY remoteness, height))
    WHERE position = 1 OR (remoteness = least AND kind <> 'unnamed' AND named <= 5)),
texts AS MATERIALIZED (
    SELECT path, function, dso, place, stack
    FROM (SELECT path, group_concat(replace(name, ';', ':'), ';') OVER downwards AS stack,
                 lead(height) OVER downwards AS next
          FROM frames WINDOW downwards AS (PARTITION BY path ORDER BY height DESC))
    JOIN places USING (path)
    WHERE position = 1 AND next IS NULL),
described AS (
    SELECT sums.*, own.dso, iif(sums.path, '[hidden]', '[no stack]') AS nothing_shown,
           own.function AS own_function, own.place AS own_place, own.stack AS own_stack,
           waker.function AS waker_function, waker.place AS waker_place, waker.stack AS woken_from,
           CASE WHEN by_interrupt THEN '[interrupt]' WHEN waker_path THEN '[hidden]'
                WHEN waker_path = 0 THEN '[no stack]' END AS no_waker_shown,
           (SELECT comm FROM comms WHERE c_thread_id = thread_id AND c_time <= iif(time < 0, 9e999, time)
            ORDER BY c_time DESC, id DESC LIMIT 1) AS thread,
           (SELECT comm FROM comms WHERE c_thread_id = waker_thread_id AND c_time <= waker_time
            ORDER BY c_time DESC, id DESC LIMIT 1) AS waker_thread
    FROM sums LEFT JOIN texts AS own USING (path) LEFT JOIN texts AS waker ON waker.path = waker_path),
kinds AS (
    SELECT state, coalesce(own_function, nothing_shown) AS function, dso,
           coalesce(own_place, nothing_shown) AS place, coalesce(own_stack, nothing_shown) AS stack,
           sum(samples) AS samples, sum(period) AS period, max(longest) AS longest,
           CAST(total(open) AS INTEGER) AS open, count(DISTINCT thread_id) AS threads,
           iif(min(thread_id) = max(thread_id), thread_id, NULL) AS only_thread_id,
           iif(min(thread) = max(thread), thread, NULL) AS thread,
           iif(min(waker_thread) = max(waker_thread), waker_thread, NULL) AS waker_thread,
           waker_function, coalesce(waker_place, no_waker_shown) AS waker_place,
           coalesce(woken_from, no_waker_shown) AS waker_stack
    FROM described
    GROUP BY state, {alike}, iif(path, 0, thread_id), no_waker_shown,
             iif(waker_path = 0, waker_thread_id, 0))
SELECT round(100.0 * {weight} / max(1, sum({weight}) OVER ()), 2) AS percent,
       state, function, dso, samples AS count, period AS total_ns, longest AS max_ns, open,
       threads, tid, thread, stack{more_columns}
FROM kinds LEFT JOIN threads ON threads.id = only_thread_id
ORDER BY {weight} DESC, period DESC, state, stack, waker_stack, only_thread_id
LIMIT {limit};
