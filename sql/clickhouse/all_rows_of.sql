-- All rows of these recordings: pushes at once may have left some that no command shows.
SELECT content, day FROM cpfleet.recordings
WHERE fingerprint GLOBAL IN (
    SELECT arrayJoin([fingerprint, substring(fingerprint, 1, 16)])
    FROM cpfleet.recordings WHERE content IN wanted)
