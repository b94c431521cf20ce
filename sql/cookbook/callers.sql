-- Who calls a function, and for how much of its cost?
-- :function is its name; by default the one with the most samples of its own.
SELECT edge.event, callee, caller, edge.samples,
       round(100.0 * edge.period / total_period, 2) AS percent_of_callee
FROM call_edges AS edge
JOIN function_totals AS totals
    ON totals.evsel_id = edge.evsel_id AND totals.symbol_id = callee_symbol_id
WHERE callee = coalesce(:function,
                        (SELECT function FROM functions ORDER BY self_samples DESC LIMIT 1))
ORDER BY edge.evsel_id, callee_symbol_id, edge.period DESC, caller;
