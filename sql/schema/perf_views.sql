-- The views of perf's own exporter, with its names, columns and values. Addresses are shown in hex.
-- Each view is driven by the table that gives it its id: outer joins keep the planner from
-- reordering, so that a page (`WHERE id > ? ORDER BY id LIMIT ?`) is a seek and needs no sort.

CREATE VIEW machines_view AS
SELECT m.id, m.pid, m.root_dir,
       CASE WHEN m.id = 0 THEN 'unknown' WHEN m.pid = -1 THEN 'host' ELSE 'guest' END
           AS host_or_guest
FROM machines AS m;

CREATE VIEW dsos_view AS
SELECT d.id, d.machine_id, m.host_or_guest, d.short_name, d.long_name, d.build_id
FROM dsos AS d
LEFT JOIN machines_view AS m ON m.id = d.machine_id;

CREATE VIEW symbols_view AS
SELECT s.id, s.name, d.short_name AS dso, s.dso_id, s.sym_start, s.sym_end,
       CASE s.binding WHEN 0 THEN 'local' WHEN 1 THEN 'global' ELSE 'weak' END AS binding
FROM symbols AS s
LEFT JOIN dsos AS d ON d.id = s.dso_id;

CREATE VIEW threads_view AS
SELECT t.id, t.machine_id, m.host_or_guest, t.process_id, t.pid, t.tid
FROM threads AS t
LEFT JOIN machines_view AS m ON m.id = t.machine_id;

CREATE VIEW comm_threads_view AS
SELECT link.comm_id, c.comm AS command, link.thread_id, t.pid, t.tid
FROM comm_threads AS link
LEFT JOIN comms AS c ON c.id = link.comm_id
LEFT JOIN threads AS t ON t.id = link.thread_id;

-- A node beside its parent.
CREATE VIEW call_paths_view AS
SELECT node.id, printf('%x', node.ip) AS ip, node.symbol_id,
       callee.name AS symbol, callee.dso_id, callee_dso.short_name AS dso_short_name,
       node.parent_id, printf('%x', parent.ip) AS parent_ip, parent.symbol_id AS parent_symbol_id,
       caller.name AS parent_symbol, caller.dso_id AS parent_dso_id,
       caller_dso.short_name AS parent_dso_short_name
FROM call_paths AS node
LEFT JOIN symbols AS callee ON callee.id = node.symbol_id
LEFT JOIN dsos AS callee_dso ON callee_dso.id = callee.dso_id
LEFT JOIN call_paths AS parent ON parent.id = node.parent_id
LEFT JOIN symbols AS caller ON caller.id = parent.symbol_id
LEFT JOIN dsos AS caller_dso ON caller_dso.id = caller.dso_id;

CREATE VIEW calls_view AS
SELECT c.id, c.thread_id, t.pid, t.tid, process.comm AS command,
       c.call_path_id, printf('%x', node.ip) AS ip, node.symbol_id, callee.name AS symbol,
       c.call_time, c.return_time, c.return_time - c.call_time AS elapsed_time,
       c.branch_count, c.insn_count, c.cyc_count,
       coalesce(round(1.0 * c.insn_count / c.cyc_count, 2), 0.0) AS IPC,
       c.call_id, c.return_id,
       CASE c.flags
           WHEN 0 THEN ''
           WHEN 1 THEN 'no call'
           WHEN 2 THEN 'no return'
           WHEN 3 THEN 'no call/return'
           WHEN 6 THEN 'jump'
           ELSE c.flags
       END AS flags,
       c.parent_call_path_id, c.parent_id
FROM calls AS c
LEFT JOIN threads AS t ON t.id = c.thread_id
LEFT JOIN comms AS process ON process.id = c.comm_id
LEFT JOIN call_paths AS node ON node.id = c.call_path_id
LEFT JOIN symbols AS callee ON callee.id = node.symbol_id;

-- `command` is the process's name. The last two columns are cpexport's: `thread_name` is the name
-- that the thread itself had at the sample's time (its last, if samples have no time). `event` is
-- perf's, but a name with terms, such as cpu-clock/freq=999/, is bare.
CREATE VIEW samples_view AS
SELECT s.id, s.time, s.cpu, t.pid, t.tid, process.comm AS command,
       coalesce((SELECT bare_name FROM event_info
                 WHERE id = e.id AND instr(e.name, bare_name || '/') = 1), e.name) AS event,
       printf('%x', s.ip) AS ip_hex, sampled.name AS symbol, s.sym_offset,
       sampled_dso.short_name AS dso_short_name,
       printf('%x', s.to_ip) AS to_ip_hex, target.name AS to_symbol, s.to_sym_offset,
       target_dso.short_name AS to_dso_short_name,
       branch.name AS branch_type_name, s.in_tx, s.insn_count, s.cyc_count,
       coalesce(round(1.0 * s.insn_count / s.cyc_count, 2), 0.0) AS IPC,
       s.flags, s.call_path_id,
       coalesce((SELECT own.comm
                 FROM comms AS own
                 WHERE own.c_thread_id = s.thread_id
                   AND own.c_time <= iif(s.time = -1, 9e999, s.time)
                 ORDER BY own.c_time DESC, own.id DESC
                 LIMIT 1),
                process.comm) AS thread_name,
       s.period
FROM samples AS s
LEFT JOIN threads AS t ON t.id = s.thread_id
LEFT JOIN comms AS process ON process.id = s.comm_id
LEFT JOIN selected_events AS e ON e.id = s.evsel_id
LEFT JOIN symbols AS sampled ON sampled.id = s.symbol_id
LEFT JOIN dsos AS sampled_dso ON sampled_dso.id = s.dso_id
LEFT JOIN symbols AS target ON target.id = s.to_symbol_id
LEFT JOIN dsos AS target_dso ON target_dso.id = s.to_dso_id
LEFT JOIN branch_types AS branch ON branch.id = s.branch_type;

CREATE VIEW context_switches_view AS
SELECT s.id, s.machine_id, s.time, s.cpu,
       leaving.pid AS pid_out, leaving.tid AS tid_out, leaving_name.comm AS comm_out,
       arriving.pid AS pid_in, arriving.tid AS tid_in, arriving_name.comm AS comm_in,
       CASE s.flags WHEN 0 THEN 'in' WHEN 1 THEN 'out' WHEN 3 THEN 'out preempt' ELSE s.flags END
           AS flags
FROM context_switches AS s
LEFT JOIN threads AS leaving ON leaving.id = s.thread_out_id
LEFT JOIN comms AS leaving_name ON leaving_name.id = s.comm_out_id
LEFT JOIN threads AS arriving ON arriving.id = s.thread_in_id
LEFT JOIN comms AS arriving_name ON arriving_name.id = s.comm_in_id;
