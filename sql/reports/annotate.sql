-- A function's instructions, each with its share of the function's own cost.
WITH
{items},
{names},
costs AS MATERIALIZED (
    SELECT symbol_id, sym_offset, sum(samples) AS samples, sum(period) AS period
    FROM selected WHERE +symbol_id IN {wanted} GROUP BY symbol_id, sym_offset),
sums AS MATERIALIZED (
    SELECT symbol_id, function, dso, label, dso_id, weight
    FROM (SELECT symbol_id, sum({weight}) AS weight FROM costs GROUP BY symbol_id)
    CROSS JOIN (SELECT symbol_id, function, dso, label FROM names) USING (symbol_id)
    CROSS JOIN (SELECT id AS symbol_id, dso_id FROM symbols) USING (symbol_id)),
-- Any sample's branch stack may hold jumps of this function.
jumps AS MATERIALIZED (
    SELECT from_symbol_id AS symbol_id, from_sym_offset AS sym_offset, count(*) AS taken,
           sum(mispredicted) AS mispredicted
    FROM branch_entries
    WHERE from_symbol_id IN {wanted} AND EXISTS (SELECT 1 FROM selected WHERE id = sample_id)
    GROUP BY from_symbol_id, from_sym_offset)
SELECT round(100.0 * coalesce(costs.{weight}, 0) / max(weight, 1), 2) AS percent, sym_offset,
       coalesce(samples, 0) AS samples, coalesce(period, 0) AS period, instruction, file, line,
       address, size, flow, target_offset, inlined_function, call_file, call_line,
       taken, mispredicted, function, dso, label, symbol_id, dso_id
FROM sums CROSS JOIN instructions USING (symbol_id)
LEFT JOIN costs USING (symbol_id, sym_offset) LEFT JOIN jumps USING (symbol_id, sym_offset)
ORDER BY weight DESC, symbol_id, sym_offset;
