-- The diagnostics of some recordings, gravest first, and those of one message together.
SELECT kind, message, subject, recording_id, count,
       row_number() OVER (PARTITION BY kind, message ORDER BY id) = 1
FROM diagnostics
WHERE recording_id IN ({recordings})
ORDER BY kind IN ('incomplete', 'lost') DESC,
         kind IN ('throttled', 'broken_stack', 'truncated_stack', 'skipped_frames') DESC, kind,
         total(count) OVER (PARTITION BY kind, message) DESC, message, id;
