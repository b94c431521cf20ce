-- The names that may be one function's, each with the DSOs that had it.
SELECT DISTINCT function, dso_key FROM cpfleet.frames WHERE {similar}
