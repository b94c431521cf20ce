-- Whether a row of `sums` has a function among some of its frames.
stack GLOBAL IN (
    SELECT key FROM cpfleet.stacks ARRAY JOIN {frames} AS frame
    WHERE frame GLOBAL IN (SELECT key FROM cpfleet.frames WHERE {function}))
