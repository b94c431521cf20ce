-- Run when all rows are in.

-- perf's viewer lists only these names in its call graph.
UPDATE comms SET has_calls = 1 WHERE id IN (SELECT comm_id FROM calls);

-- For samples_view's `thread_name`. The bulk loader builds no index of two columns.
CREATE INDEX comms_by_thread ON comms (c_thread_id, c_time);
