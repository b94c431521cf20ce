-- What was the stack of one sample, from the outermost frame in?
-- :sample is its id; by default the last.
SELECT depth, function, dso
FROM sample_frames
WHERE sample_id = coalesce(:sample, (SELECT max(id) FROM samples))
ORDER BY depth;
