-- The {other}s of a function. Each counts once a sample, however often the call is on the stack.
WITH RECURSIVE
{costs},
{names}
SELECT round(100.0 * edge.{weight} / max(whole.{weight}, 1), 2) AS percent,
       round(100.0 * edge.{weight} / max(this.total_{weight}, 1), 2) AS percent_of_{this},
       edge.samples, edge.period,
       caller.function AS caller, caller.dso AS caller_dso, caller.label AS caller_label,
       callee.function AS callee, callee.dso AS callee_dso, callee.label AS callee_label,
       caller_symbol_id, callee_symbol_id
FROM whole
CROSS JOIN edge_costs AS edge
CROSS JOIN (SELECT * FROM function_costs WHERE symbol_id IN {wanted} GROUP BY symbol_id) AS this
    ON this.symbol_id = {this}_symbol_id
CROSS JOIN names AS caller ON caller.symbol_id = caller_symbol_id
CROSS JOIN names AS callee ON callee.symbol_id = callee_symbol_id
WHERE {this}_symbol_id IN {wanted}
  AND NOT EXISTS (SELECT 1 FROM symbol_kinds -- [skipped] is no function, and calls none
                  WHERE id IN (caller_symbol_id, callee_symbol_id) AND kind = 'skipped')
ORDER BY this.total_{weight} DESC, this.symbol_id, edge.{weight} DESC, {other}, {other}_symbol_id
LIMIT {limit};
