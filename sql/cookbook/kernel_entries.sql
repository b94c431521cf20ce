-- Which user functions lead into the kernel, by a system call, a fault or an interrupt?
SELECT events.name AS event, symbols.name AS function, sum(total_samples) AS kernel_samples,
       round(100.0 * sum(total_period) / event_info.period, 2) AS percent
FROM call_path_info AS entry
JOIN call_paths AS callee ON callee.id = entry.id
JOIN call_path_info AS outside ON outside.id = callee.parent_id
JOIN call_paths AS caller ON caller.id = outside.id
JOIN symbols ON symbols.id = caller.symbol_id
JOIN call_path_totals ON call_path_id = entry.id
JOIN event_info ON event_info.id = evsel_id
JOIN selected_events AS events ON events.id = evsel_id
WHERE entry.in_kernel AND NOT outside.in_kernel
  AND outside.depth > 0 AND symbols.name <> '[truncated]'
GROUP BY evsel_id, symbols.id
ORDER BY evsel_id, percent DESC, function;
