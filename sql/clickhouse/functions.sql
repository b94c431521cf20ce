-- How many frames have a function's very name, how many match it as a glob, and how many rows
-- function_names.sql has.
SELECT countIf({exact}), countIf({glob}), uniqExactIf((function, dso_key), {similar})
FROM cpfleet.frames
