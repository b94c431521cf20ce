-- Which places without a name cost most? `functions` calls them all unknown, but each is a symbol,
-- whose start is an offset in its file: the one in cpquery's label unknown@0x33610.
SELECT event, dso, printf('0x%x', sym_start) AS place, self_samples, total_samples
FROM functions
JOIN symbols ON symbols.id = symbol_id
WHERE function = 'unknown' AND symbol_id > 0
ORDER BY evsel_id, self_period DESC, total_period DESC, symbol_id
LIMIT 20;
