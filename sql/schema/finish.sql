-- Run when all rows are in.

-- perf's viewer lists only these names in its call graph. A call has the name of its caller, so
-- the outermost ones tell, and an index finds those.
UPDATE comms SET has_calls = 1 WHERE id IN (SELECT comm_id FROM calls WHERE parent_id = 0);

-- The bulk loader builds no index of two columns. These serve samples_view's `thread_name`, and a
-- join to samples, which would else read a whole function for each.
CREATE INDEX comms_by_thread ON comms (c_thread_id, c_time);
CREATE INDEX instructions_by_place ON instructions (symbol_id, sym_offset);

-- Nor one with NULLs in it.
CREATE INDEX processes_by_parent ON processes (parent_id);
CREATE INDEX processes_by_thread ON processes (thread_id);

-- A recording has each key once: the last that was written.
DELETE FROM recording_labels
WHERE id NOT IN (SELECT max(id) FROM recording_labels GROUP BY recording_id, key);
CREATE UNIQUE INDEX recording_labels_by_key ON recording_labels (recording_id, key);
