-- Run when all rows are in.

-- perf's viewer lists only these names in its call graph.
UPDATE comms SET has_calls = 1 WHERE id IN (SELECT comm_id FROM calls);
