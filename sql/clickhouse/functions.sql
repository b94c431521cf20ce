-- How many frames have a function's very name, and how many match it as a glob.
SELECT countIf({exact}), countIf({glob}) FROM cpfleet.frames
