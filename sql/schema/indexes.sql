-- Each is on one integer column, which is what the bulk loader can build. None is on samples.

CREATE INDEX call_paths_by_parent ON call_paths (parent_id);
CREATE INDEX call_paths_by_symbol ON call_paths (symbol_id);
CREATE INDEX call_path_info_by_preorder ON call_path_info (preorder);
CREATE INDEX call_path_totals_by_path ON call_path_totals (call_path_id);
CREATE INDEX sample_fields_by_sample ON sample_fields (sample_id);
CREATE INDEX branch_entries_by_sample ON branch_entries (sample_id);

-- perf's names for the two that its viewer needs.
CREATE INDEX pcpid_idx ON calls (parent_call_path_id);
CREATE INDEX pid_idx ON calls (parent_id);
